#include <scatter/execute.hpp>

#include <algorithm>
#include <utility>

namespace trowel::detail::scatter {
namespace {
using Flow = Executor::Flow;

std::int64_t value_bytes(Flow const& flow) { return std::int64_t{flow.type.scalar_bytes} * flow.type.width; }

ArrayLayout from_entry(ArrayLayout layout, std::int64_t entry) {
  layout.data += entry * layout.stride;
  return layout;
}

/// Whether the first `span` entries of two arrays may share memory. Columns that lie apart are compared one
/// by one.
bool may_overlap(Flow const& reader, std::int64_t read_span, Flow const& writer, std::int64_t written_span) {
  auto const address = [](ArrayLayout const& layout) { return reinterpret_cast<std::intptr_t>(layout.data); };
  ArrayLayout const &read = reader.source, &written = writer.destination;
  std::int64_t const read_column = (read_span - 1) * read.stride + value_bytes(reader);
  std::int64_t const written_column = (written_span - 1) * written.stride + value_bytes(writer);
  std::int64_t const distance = address(written) - address(read);
  if (distance >= read_column + (reader.columns - 1) * read.column_stride ||
      -distance >= written_column + (writer.columns - 1) * written.column_stride) {
    return false;
  }
  if (read.column_stride != written.column_stride || read.column_stride <= 0) return true;
  std::int64_t const period = read.column_stride, shift = (distance % period + period) % period;
  return shift < read_column || shift + written_column > period;
}

/// Merges into one width the columns, and then the entries of a block, that are adjacent in both arrays.
Route make_route(Flow const& flow, ArrayLayout source, ArrayLayout destination, int block) {
  Route route{source, destination, flow.type.width,        flow.columns,  block,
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
      : queue_(queue), launcher_(launcher), batch_{pairs, combine, 0, 0, {}} {}

  void add(Route const& route) {
    if (batch_.route_count == Batch::capacity) flush();
    batch_.routes[batch_.route_count++] = route;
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
    batch_.workers = on_gpu ? assign_tiles() * block_size
                            : std::min<std::int64_t>(queue_.space().concurrency(), pairs.rows);
    launcher_(queue_, batch_);
    batch_.route_count = 0;
    is_dense_ = true;
  }

 private:
  std::int64_t assign_tiles() {
    Form const form = batch_.pairs.form;
    int const unroll = form == Form::adjacent   ? ScatterShape::adjacent_unroll
                       : form == Form::distinct ? ScatterShape::unroll
                                                : 1;
    int tiles = 0;
    for (int i = 0; i < batch_.route_count; ++i) {
      Route& route = batch_.routes[i];
      route.tiles_per_plane =
          static_cast<int>(ceil_div(batch_.pairs.rows * route.width, block_size * unroll));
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
}  // namespace

void Executor::lay_out_workspace(Queue const& queue, Course const& course) {
  std::int64_t partial_rows[2] = {};
  for (Step const& step : course.schedule)
    if (step.form == Form::partial && step.level < 2) partial_rows[step.level] = step.rows;

  auto const place_all = [&](char* base) {
    std::size_t used = 0;
    auto const place = [&](Flow const& flow, std::int64_t entries) {
      constexpr std::size_t alignment = 64;
      ArrayLayout const layout{base ? base + used : nullptr, value_bytes(flow) * flow.columns,
                               value_bytes(flow)};
      used += ceil_div<std::size_t>(entries * layout.stride, alignment) * alignment;
      return layout;
    };
    for (Flow& flow : flows_) {
      flow.snapshot = place(flow, flow.needs_snapshot ? course.read.span : 0);
      for (int i = 0; i < 2; ++i) flow.partials[i] = place(flow, partial_rows[i] * course.block);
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

void Executor::run(Queue const& queue, Course const& course, TransferList arrays, Combine combine,
                   BatchLauncher const& launcher) {
  if (course.schedule.empty()) return;
  flows_.clear();
  for (Transfer const& transfer : arrays) {
    auto const& [type, source, destination] = transfer.arrays();
    if (source.columns == 0) continue;
    flows_.push_back({type, static_cast<int>(source.columns), from_entry(source.layout, course.read.first),
                      from_entry(destination.layout, course.written.first)});
  }
  bool any_snapshot = false;
  for (Flow& reader : flows_) {
    for (Flow const& writer : flows_)
      reader.needs_snapshot |= may_overlap(reader, course.read.span, writer, course.written.span);
    any_snapshot |= reader.needs_snapshot;
  }
  lay_out_workspace(queue, course);

  if (any_snapshot) {
    BatchBuilder copies(queue, launcher, {Form::distinct, course.read.span, course.read.span, {}, {}, {}},
                        Combine::insert);
    for (Flow& flow : flows_)
      if (flow.needs_snapshot)
        copies.add(make_route(flow, std::exchange(flow.source, flow.snapshot), flow.snapshot, 1));
    copies.flush();
  }
  for (Step const& step : course.schedule) {
    BatchBuilder moves(queue, launcher, step.pairs(), combine);
    for (Flow const& flow : flows_) {
      moves.add(make_route(flow, step.level == 0 ? flow.source : flow.partials[(step.level - 1) % 2],
                           step.form == Form::partial ? flow.partials[step.level % 2] : flow.destination,
                           course.block));
    }
    moves.flush();
  }
}
}  // namespace trowel::detail::scatter
