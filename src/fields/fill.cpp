#include <fields/detail/batch.hpp>
#include <fields/detail/fill_kernel.hpp>
#include <fields/detail/group_fill_kernel.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/fields/fill.hpp>

#include <fmt/format.h>

namespace trowel {
namespace detail {
void refuse_value(std::string const& label, long double value, bool integral, std::size_t bytes) {
  throw InvalidArgument(fmt::format("trowel: '{}' holds {} of {} bytes, which cannot have the value {}",
                                    label, integral ? "integers" : "floating-point numbers", bytes,
                                    static_cast<double>(value)));
}

struct FindStrayMemberKernel {
  static constexpr char const* label = "trowel::fields::check_group";
  int const* members;
  std::int64_t extent;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& first_stray) const {
    if ((members[i] < 0 || members[i] >= extent) && i < first_stray) first_stray = i;
  }
};

class FillBatch {
 public:
  template <class Items>
  static void fill_all(Queue const& queue, Items const& items) {
    ItemBatch<FusedFillKernel> batch(queue);
    for (FillItem const& item : items) {
      ArrayBytes const array = item.target_.array();
      Footprint const target(array);
      if (target.empty()) continue;
      FillRecord const record{{0, target.rank}, static_cast<int>(array.element_bytes)};
      std::uint64_t* const words = batch.start(target, record.pattern_end(), record.details());
      record.write(words, 0, target);
      record.write_pattern(words, item.value_);
      batch.finish(FusedFillKernel<1>::tiles(record, words), record.bytes(words));
    }
    batch.launch();
  }

  template <class Items>
  static void fill_group(Queue const& queue, Group const& group, Items const& items) {
    int position = 0;
    for (FillItem const& item : items) {
      if (std::int64_t const count = item.target_.entities().count; count != group.extent()) {
        throw InvalidArgument(fmt::format("trowel::fill: item {} has {} entities, but the group is one of {}",
                                          position, count, group.extent()));
      }
      ++position;
    }
    if (group.size() == 0) return;

    GroupMembers const members{group.indices().data(), group.size()};
    ItemBatch<GroupFillKernel> batch(queue);
    for (FillItem const& item : items) {
      ArrayBytes array = item.target_.array();
      Footprint const target(array);
      if (target.empty()) continue;
      array.axes[0].extent = 1;
      Footprint const row(array);
      GroupFillRecord const record{{{0, row.rank}, static_cast<int>(array.element_bytes)}};
      std::uint64_t* const words = batch.start(target, record.group_end(), record.details(), members);
      record.write(words, 0, row);
      record.write_pattern(words, item.value_);
      record.write_rows(words, array.axes[0].stride, item.target_.entities());
      std::int64_t const bytes = group.size() * record.bytes(words);
      batch.finish(ceil_div(bytes / record.row_unit(words), words_per_tile), bytes);
    }
    batch.launch(members);
  }
};
}  // namespace detail

Group::Group(Queue const& queue, std::int64_t extent, Span<int const> indices)
    : extent_(extent), indices_(std::move(indices)) {
  if (extent < 0) throw InvalidArgument(fmt::format("trowel::Group: the extent {} is negative", extent));
  if (size() == 0) return;
  std::int64_t stray = 0;
  detail::launch_reduce(queue, size(), detail::FindStrayMemberKernel{indices_.data(), extent},
                        Kokkos::Min<std::int64_t>(stray));
  if (stray < size()) {
    throw InvalidArgument(
        fmt::format("trowel::Group: index {} of '{}' is {}, outside [0, {})", stray, indices_.label(),
                    to_host(queue, Span<int const>(indices_.data() + stray, 1))[0], extent));
  }
}

void fill(Queue const& queue, std::initializer_list<FillItem> items) {
  detail::FillBatch::fill_all(queue, items);
}
void fill(Queue const& queue, std::vector<FillItem> const& items) {
  detail::FillBatch::fill_all(queue, items);
}

void fill(Queue const& queue, Group const& group, std::initializer_list<FillItem> items) {
  detail::FillBatch::fill_group(queue, group, items);
}

void fill(Queue const& queue, Group const& group, std::vector<FillItem> const& items) {
  detail::FillBatch::fill_group(queue, group, items);
}
}  // namespace trowel
