#include <ad/detail/array_footprint.hpp>
#include <trowel/ad/transfer.hpp>
#include <trowel/core/detail/launch.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace trowel::ad::detail {
/// One thread per number of `to`, in the order of a packed array.
template <class T>
struct CopyNumbersKernel {
  static constexpr char const* label = "trowel::ad::copy";
  T const* from_values;
  T* to_values;
  Layout from, to;

  KOKKOS_FUNCTION void operator()(std::int64_t number) const {
    std::int64_t const k = number % (to.derivatives + 1);
    std::int64_t element = number / (to.derivatives + 1), source = 0, target = 0;
    for (int axis = max_rank - 1; axis >= 0; --axis) {
      if (axis >= to.rank) continue;
      std::int64_t const index = element % to.extents[axis];
      element /= to.extents[axis];
      source += index * from.strides[axis];
      target += index * to.strides[axis];
    }
    if (k == to.derivatives) {
      to_values[target] = from_values[source];
    } else {
      to_values[target + to.first_derivative + k * to.derivative_stride] =
          from.derivatives == 0 ? 0
                                : from_values[source + from.first_derivative + k * from.derivative_stride];
    }
  }
};

namespace {
template <class T>
void launch_copy(Queue const& queue, ArrayInfo const& from, ArrayInfo const& to) {
  ArrayFootprint const written(to, sizeof(T));
  if (written.overlaps_itself()) {
    throw InvalidArgument(
        fmt::format("trowel::ad::copy: the strides of {} put several numbers in one place", describe(to)));
  }
  if (written.overlaps(ArrayFootprint(from, sizeof(T)))) {
    throw InvalidArgument(
        fmt::format("trowel::ad::copy: from {} overlaps to {}", describe(from), describe(to)));
  }
  CopyNumbersKernel<T> const kernel{static_cast<T const*>(from.values),
                                    static_cast<T*>(const_cast<void*>(to.values)), from.layout, to.layout};
  trowel::detail::launch(queue, to.layout.numbers(), kernel);
}

template <class T>
ArrayInfo packed_in(Span<T> const& numbers, Layout const& shape) {
  return {numbers.size() == 0 ? nullptr : numbers.data() + shape.derivatives, packed(shape)};
}
}  // namespace

template <class T>
void Transfer<T>::copy(Queue const& queue, ArrayInfo const& from, ArrayInfo const& to) {
  if (!std::equal(from.layout.extents, from.layout.extents + max_rank, to.layout.extents) ||
      (from.layout.derivatives != 0 && from.layout.derivatives != to.layout.derivatives)) {
    throw InvalidArgument(
        fmt::format("trowel::ad::copy: from {} does not match to {}", describe(from), describe(to)));
  }
  launch_copy<T>(queue, from, to);
}

template <class T>
void Transfer<T>::copy_values(Queue const& queue, ArrayInfo const& from, Span<T> const& to) {
  if (static_cast<std::int64_t>(to.size()) != from.layout.elements()) {
    throw InvalidArgument(
        fmt::format("trowel::ad::copy_values: got to '{}' of {} entries, need {} for from {}", to.label(),
                    to.size(), from.layout.elements(), describe(from)));
  }
  Layout constants = from.layout;
  constants.derivatives = 0;
  launch_copy<T>(queue, from, packed_in(to, constants));
}

template <class T>
void Transfer<T>::upload(Queue const& queue, std::vector<T> const& numbers, ArrayInfo const& to) {
  std::size_t const needed = to.layout.numbers();
  if (numbers.size() != needed) {
    throw InvalidArgument(fmt::format("trowel::ad::upload: got {} numbers, need {} for {}", numbers.size(),
                                      needed, describe(to)));
  }
  Span<T> const buffer = to_device(queue, "trowel::ad::upload", numbers);
  launch_copy<T>(queue, packed_in(buffer, to.layout), to);
  queue.fence("trowel::ad::upload");
}

template <class T>
std::vector<T> Transfer<T>::download(Queue const& queue, ArrayInfo const& from) {
  auto const buffer = allocate<T>(queue, "trowel::ad::download", from.layout.numbers());
  launch_copy<T>(queue, from, packed_in(buffer, from.layout));
  return to_host(queue, buffer);
}

template struct Transfer<float>;
template struct Transfer<double>;
}  // namespace trowel::ad::detail
