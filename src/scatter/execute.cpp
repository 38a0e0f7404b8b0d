#include <scatter/execute.hpp>
#include <scatter/fetch.hpp>

#include <algorithm>
#include <utility>

namespace trowel::detail::scatter {
namespace {
ArrayLayout from_entry(ArrayLayout layout, std::int64_t entry) {
  layout.data += entry * layout.stride;
  return layout;
}

/// What a level reads: the source, or the partial results of the level below.
ArrayLayout input_of(Flow const& flow, Course const& course, int level) {
  if (level == 0) return flow.source;
  std::int64_t rows_before = 0;
  for (Step const& step : course.schedule)
    if (step.form == Form::partial && step.level + 1 < level) rows_before += step.rows;
  return from_entry(flow.partials, rows_before * course.block);
}

/// Merges into one width the columns, and then the entries of a block, that are adjacent in both arrays.
Route make_route(Flow const& flow, ArrayLayout source, ArrayLayout destination, int block) {
  Route route{source, destination, flow.type.width,        flow.columns,  block, 0,
              0,      0,           flow.type.scalar_bytes, flow.type.kind};
  auto const width_bytes = [&] { return std::int64_t{route.width} * flow.type.scalar_bytes; };
  if (source.column_stride == width_bytes() && destination.column_stride == width_bytes()) {
    route.width *= std::exchange(route.columns, 1);
  }
  if (source.stride == width_bytes() && destination.stride == width_bytes()) {
    route.width *= std::exchange(route.block_planes, 1);
    route.source.stride = route.destination.stride = width_bytes();
  }
  return route;
}

/// Collects the routes of one step, and launches them in as few batches as it can.
class BatchBuilder {
 public:
  BatchBuilder(Queue const& queue, BatchLauncher const& launcher, Pairs const& pairs, Combine combine)
      : queue_(queue), launcher_(launcher), batch_{pairs, combine, 0, 0, 0, {}} {}

  void add(Route const& route) {
    if (batch_.route_count == Batch::capacity) flush();
    batch_.routes[batch_.route_count] = route;
    batch_.routes[batch_.route_count++].lead = lead_for(route);
    std::int64_t const entry_bytes = std::int64_t{route.width} * route.scalar_bytes;
    is_dense_ &= route.block_planes == 1 && route.source.stride == entry_bytes &&
                 route.destination.stride == entry_bytes;
  }

  void flush() {
    if (batch_.route_count == 0) return;
    Pairs& pairs = batch_.pairs;
    bool const is_adjacent = form_ == Form::distinct && is_dense_ && pairs.sources.is_contiguous() &&
                             pairs.targets.is_contiguous();
    pairs.form = is_adjacent ? Form::adjacent : form_;
    batch_.workers = on_gpu ? assign_tiles() * block_size : assign_shares();
    launcher_(queue_, batch_);
    batch_.route_count = 0;
    is_dense_ = true;
  }

 private:
  /// Few single scalars are likely in the cache. In groups, many pairs share a line.
  int lead_for(Route const& route) const {
    constexpr std::int64_t few_pairs = 1 << 15;
    if (route.width > 1) return 16;
    if (batch_.pairs.count < few_pairs) return 0;
    return form_ == Form::grouped ? 256 : 64;
  }

  /// Planes that are interleaved in memory go through short shares together, which the cache holds.
  std::int64_t assign_shares() {
    constexpr std::int64_t interleaved_rows = 128;
    Route const& first = batch_.routes[0];
    bool const interleaves = !is_dense_ && (batch_.route_count > 1 || first.columns * first.block_planes > 1);
    std::int64_t const even_share = ceil_div(batch_.pairs.rows, queue_.space().concurrency());
    batch_.rows_per_share = interleaves ? std::min(even_share, interleaved_rows) : even_share;
    return ceil_div(batch_.pairs.rows, batch_.rows_per_share);
  }

  std::int64_t assign_tiles() {
    int const tile_items = block_size * ScatterShape::items_per_thread(batch_.pairs.form);
    int tiles = 0;
    for (int i = 0; i < batch_.route_count; ++i) {
      Route& route = batch_.routes[i];
      route.tiles_per_plane = static_cast<int>(ceil_div(batch_.pairs.rows * route.width, tile_items));
      route.first_tile = tiles;
      tiles += route.columns * route.block_planes * route.tiles_per_plane;
    }
    return tiles;
  }

  Queue const& queue_;
  BatchLauncher const& launcher_;
  Batch batch_;
  Form form_ = batch_.pairs.form;
  bool is_dense_ = true;
};

bool is_same_array(Flow const& reader, Flow const& writer, Course const& course) {
  ArrayLayout const &read = reader.source, &written = writer.destination;
  return read.data - course.read.first * read.stride ==
             written.data - course.written.first * written.stride &&
         read.stride == written.stride && read.column_stride == written.column_stride &&
         reader.columns == writer.columns && reader.type.bytes() == writer.type.bytes();
}
}  // namespace

Flow flow_of(ArrayPair const& arrays, IndexWindow read, IndexWindow written) {
  return {arrays.type, static_cast<int>(arrays.source.columns), from_entry(arrays.source.layout, read.first),
          from_entry(arrays.destination.layout, written.first)};
}

void Executor::lay_out_workspace(Queue const& queue, Course const& course) {
  std::int64_t partial_rows = 0;
  for (Step const& step : course.schedule)
    if (step.form == Form::partial) partial_rows += step.rows;

  auto const place_all = [&](char* base) {
    std::size_t used = 0;
    auto const place = [&](Flow const& flow, std::int64_t entries) {
      ArrayLayout const layout{base ? base + used : nullptr, flow.type.bytes() * flow.columns,
                               flow.type.bytes()};
      used += ceil_div<std::size_t>(entries * layout.stride, workspace_alignment) * workspace_alignment;
      return layout;
    };
    for (Flow& flow : flows_) {
      flow.snapshot = place(flow, flow.needs_snapshot ? course.read.span : 0);
      flow.partials = place(flow, partial_rows * course.block);
    }
    return used;
  };
  std::size_t const bytes = place_all(nullptr);
  if (bytes == 0) return;
  if (bytes > workspace_.size()) {
    queue.fence("trowel::scatter::grow_workspace");
    workspace_ = {};
    workspace_ = allocate<char>(queue, "trowel::scatter::workspace", bytes);
  }
  place_all(workspace_.data());
}

void Executor::prepare(Queue const& queue, Course const& course, BatchLauncher const& launcher) {
  for (Flow& reader : flows_) {
    for (Flow const& writer : flows_) {
      if (reader.needs_snapshot || !share_memory(reader.read(course.read), writer.written(course.written)))
        continue;
      reader.needs_snapshot = !is_same_array(reader, writer, course) || course.sets_intersect();
    }
  }
  lay_out_workspace(queue, course);
  if (std::none_of(flows_.begin(), flows_.end(), [](Flow const& flow) { return flow.needs_snapshot; }))
    return;

  BatchBuilder copies(queue, launcher, {Form::distinct, course.read.span, course.read.span}, Combine::insert);
  for (Flow& flow : flows_) {
    if (flow.needs_snapshot)
      copies.add(make_route(flow, std::exchange(flow.source, flow.snapshot), flow.snapshot, 1));
  }
  copies.flush();
}

void Executor::move(Queue const& queue, Course const& course, Step const& step, Method const& method) const {
  BatchBuilder moves(queue, method.launcher, step.pairs(), method.combine);
  for (Flow const& flow : flows_) {
    ArrayLayout const output =
        step.form == Form::partial ? input_of(flow, course, step.level + 1) : flow.destination;
    moves.add(make_route(flow, input_of(flow, course, step.level), output, course.block));
  }
  moves.flush();
}

void Executor::run(Queue const& queue, Course const& course, TransferList arrays, Method const& method) {
  if (course.schedule.empty()) return;
  flows_.clear();
  for (Transfer const& transfer : arrays)
    if (transfer.arrays().source.columns > 0)
      flows_.push_back(flow_of(transfer.arrays(), course.read, course.written));
  prepare(queue, course, method.launcher);
  for (Step const& step : course.schedule) move(queue, course, step, method);
}

// The partial sums go up the tree as for an add. Coming down, each is replaced by the sum before it.
void Executor::fetch_and_add(Queue const& queue, Course const& course, ArrayPair const& arrays,
                             Array const& fetched) {
  if (course.schedule.empty() || arrays.source.columns == 0) return;
  flows_ = {flow_of(arrays, course.read, course.written)};
  Flow& flow = flows_[0];
  flow.needs_snapshot = share_memory(flow.read(course.read), whole(fetched, flow.type));
  Method const add{Combine::add};
  prepare(queue, course, add.launcher);

  for (Step const& step : course.schedule)
    if (step.form == Form::partial) move(queue, course, step, add);
  for (auto step = course.schedule.rbegin(); step != course.schedule.rend(); ++step) {
    ArrayLayout const input = input_of(flow, course, step->level);
    launch_fetch(queue,
                 {step->pairs(), step->level == 0 ? step->positions.at : step->sources.at, input,
                  step->form == Form::partial ? input_of(flow, course, step->level + 1) : flow.destination,
                  step->level == 0 ? fetched.layout : input, flow.type, flow.columns, course.block});
  }
}
}  // namespace trowel::detail::scatter
