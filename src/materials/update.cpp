// The calls that change a map: each checks its input and hands it to a rebuild.
#include <materials/detail/check_kernels.hpp>
#include <trowel/fields/fill.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace trowel {
namespace detail {
namespace {
template <class T>
std::vector<T> read_back(Queue const& queue, T const* values, std::int64_t count) {
  return to_host(queue, Span<T const>(values, count));
}

/// The least position below `count` that `kernel` finds bad, if any.
template <class Kernel>
std::optional<std::int64_t> find_first_bad(Queue const& queue, std::int64_t count, Kernel const& kernel) {
  std::int64_t first_bad = count;
  if (count > 0) launch_reduce(queue, count, kernel, Kokkos::Min<std::int64_t>(first_bad));
  return first_bad < count ? std::optional(first_bad) : std::nullopt;
}

std::string row_fault(Queue const& queue, CsrArrays const& rows, std::int64_t cell, int materials) {
  auto const bounds = read_back(queue, rows.offsets.data() + cell, 2);
  if (bounds[0] < 0 || bounds[1] < bounds[0] || bounds[1] > static_cast<std::int64_t>(rows.entries.size())) {
    return fmt::format("has the entries [{}, {}) of {}", bounds[0], bounds[1], rows.entries.size());
  }
  auto row =
      read_back(queue, rows.entries.data() + bounds[0], math::min(bounds[1] - bounds[0], materials + 1));
  std::sort(row.begin(), row.end());
  if (row.front() < 0 || row.back() >= materials) {
    return fmt::format("lists material {}, outside [0, {})", row.front() < 0 ? row.front() : row.back(),
                       materials);
  }
  return fmt::format("lists material {} twice", *std::adjacent_find(row.begin(), row.end()));
}

[[noreturn]] void refuse_change(Queue const& queue, MapState const& map, MaterialChanges const& changes,
                                std::uint64_t code) {
  bool const enters = code / change_faults < changes.entering.size();
  std::size_t const position = code / change_faults - (enters ? 0 : changes.entering.size());
  auto const [cell, material] =
      read_back(queue, (enters ? changes.entering : changes.leaving).data() + position, 1)[0];
  std::string fault;
  if (code % change_faults == unknown_cell) {
    fault = fmt::format("cell {} is outside [0, {})", cell, map.layout.cells);
  } else if (code % change_faults == unknown_material) {
    fault = fmt::format("material {} is outside [0, {})", material, map.catalogue.material_count());
  } else {
    char const* const verb = code % change_faults == repetition ? "is listed twice with"
                             : enters                           ? "already holds"
                                                                : "does not hold";
    fault = fmt::format("cell {} {} material {} ('{}')", cell, verb, material,
                        map.catalogue.material_name(material));
  }
  throw InvalidArgument(fmt::format("trowel::MaterialMap::update: {}({}): {}",
                                    enters ? "entering" : "leaving", position, fault));
}

void require_cell_numbers(Queue const& queue, char const* name, Span<int const> const& numbers, int cells,
                          int* inverse) {
  auto const count = static_cast<std::int64_t>(numbers.size());
  if (auto const bad = find_first_bad(queue, count, FindBadNumberKernel{numbers.data(), cells, inverse})) {
    int const number = read_back(queue, numbers.data() + *bad, 1)[0];
    std::string const fault =
        number < -1 || number >= cells ? fmt::format("outside [-1, {})", cells) : "repeated";
    throw InvalidArgument(
        fmt::format("trowel::MaterialMap: {}({}) is {}, which is {}", name, *bad, number, fault));
  }
}
}  // namespace

void require_within_slot_limit(char const* what, std::int64_t count, char const* call) {
  if (count < 0 || count > max_slot_count) {
    throw InvalidArgument(fmt::format("{}: {} {} are outside [0, {}]", call, count, what, max_slot_count));
  }
}

void require_valid_rows(Queue const& queue, CsrArrays const& rows, int materials) {
  require_within_slot_limit("cells", rows.rows());
  require_within_slot_limit("entries", static_cast<std::int64_t>(rows.entries.size()));
  if (auto const cell = find_first_bad(queue, rows.rows(), FindBadRowKernel{rows, materials})) {
    throw InvalidArgument(fmt::format("trowel::MaterialMap: in the composition, cell {} {}", *cell,
                                      row_fault(queue, rows, *cell, materials)));
  }
}
}  // namespace detail

void MaterialMap::update(Queue const& queue, MaterialChanges const& changes) {
  detail::Region const region("trowel::materials::update");
  auto const entering = static_cast<std::int64_t>(changes.entering.size());
  auto const count = entering + static_cast<std::int64_t>(changes.leaving.size());
  detail::require_within_slot_limit("changes", count);
  detail::MapRebuild rebuild(queue, state(), cell_count(), true);
  if (count == 0) return rebuild.commit_unchanged();

  detail::ChangeLists const lists{
      changes.entering.data(),      changes.leaving.data(),        entering, count,
      rebuild.start_changes(count), rebuild.bad_change_on_device()};
  detail::launch(queue, count, detail::LinkChangesKernel{lists, state().index(), material_count()});
  detail::launch(queue, count, detail::FindRepeatedChangeKernel{lists});
  rebuild.plan({{}, nullptr, lists.chains}, detail::most_partials_after(state(), entering));
  if (rebuild.bad_change() != detail::no_bad_change)
    detail::refuse_change(queue, state(), changes, rebuild.bad_change());
  rebuild.commit();
}

std::int64_t MaterialMap::update_by(Queue const& queue,
                                    std::function<void(detail::ChangeLinks const&)> const& propose) {
  detail::Region const region("trowel::materials::update");
  detail::MapRebuild rebuild(queue, state(), cell_count(), true);
  for (std::int64_t capacity = cell_count() / 64;; capacity = rebuild.proposed_changes()) {
    detail::require_within_slot_limit("changes", capacity);
    detail::ChangeLinks const chains = rebuild.start_changes(capacity);
    propose(chains);
    // A CPU knows at once that nothing changes. A GPU would have to wait twice.
    if (!detail::on_gpu && *chains.proposed == 0) break;
    rebuild.plan({{}, nullptr, chains}, detail::most_partials_after(state(), chains.capacity));
    if (rebuild.proposed_changes() <= static_cast<std::int64_t>(chains.capacity)) break;
  }
  if (rebuild.proposed_changes() == 0) {
    rebuild.commit_unchanged();
  } else {
    rebuild.commit();
  }
  return rebuild.proposed_changes();
}

void MaterialMap::assign(Queue const& queue, CsrArrays const& composition) {
  if (composition.rows() != cell_count()) {
    throw InvalidArgument(
        fmt::format("trowel::MaterialMap::assign: the composition has {} rows, and the map {} cells",
                    composition.rows(), cell_count()));
  }
  detail::require_valid_rows(queue, composition, material_count());
  detail::rebuild_anew(queue, state(), cell_count(), {composition});
}

void MaterialMap::renumber(Queue const& queue, Span<int const> const& old_to_new, std::int64_t new_cells) {
  if (static_cast<std::int64_t>(old_to_new.size()) != cell_count()) {
    throw InvalidArgument(
        fmt::format("trowel::MaterialMap::renumber: old_to_new has {} numbers, and the map {} cells",
                    old_to_new.size(), cell_count()));
  }
  detail::require_within_slot_limit("cells", new_cells);
  auto const new_to_old = allocate<int>(queue, "trowel::materials::new_to_old", new_cells);
  fill(queue, {{new_to_old, -1}});
  detail::require_cell_numbers(queue, "old_to_new", old_to_new, static_cast<int>(new_cells),
                               new_to_old.data());
  detail::rebuild_anew(queue, state(), static_cast<int>(new_cells), {{}, new_to_old.data()});
}

void MaterialMap::remesh(Queue const& queue, Span<int const> const& new_to_old) {
  auto const new_cells = static_cast<std::int64_t>(new_to_old.size());
  detail::require_within_slot_limit("cells", new_cells);
  detail::require_cell_numbers(queue, "new_to_old", new_to_old, cell_count(), nullptr);
  std::int64_t slots = 0;
  detail::launch_reduce(queue, new_cells, detail::CountCopiedSlotsKernel{state().index(), new_to_old.data()},
                        slots);
  detail::require_within_slot_limit("slots", slots);
  detail::rebuild_anew(queue, state(), static_cast<int>(new_cells), {{}, new_to_old.data()});
}
}  // namespace trowel
