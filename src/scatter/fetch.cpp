#include <scatter/fetch.hpp>
#include <scatter/operations.hpp>

namespace trowel::detail::scatter {
struct FetchKernel {
  static constexpr char const* label = "trowel::scatter::fetch_and_add";
  FetchStep step;

  KOKKOS_FUNCTION int scalars_per_row() const { return step.block * step.columns * step.type.width; }

  template <class T>
  KOKKOS_FUNCTION void add(std::int64_t row, int scalar) const {
    int const width = step.type.width, column = scalar / width % step.columns,
              entry = scalar / width / step.columns;
    auto const at = [&](ArrayLayout const& array, std::int64_t index) -> T& {
      char* const value =
          array.data + (index * step.block + entry) * array.stride + column * array.column_stride;
      return reinterpret_cast<T*>(value)[scalar % width];
    };
    Group const group = step.pairs.group(row);
    if (group.begin == group.end) return;
    T& total = at(step.sums, step.pairs.form == Form::partial ? row : group.target);
    T sum = total;
    for (std::int64_t pair = group.begin; pair < group.end; ++pair) {
      T const value = at(step.source, step.pairs.source(pair));
      at(step.fetched, step.positions(pair)) = sum;
      sum = Add{}(sum, value);
    }
    total = sum;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    std::int64_t const row = item / scalars_per_row();
    auto const scalar = static_cast<int>(item - row * scalars_per_row());
    switch (step.type.kind) {
      case ScalarKind::int32:
        return add<std::int32_t>(row, scalar);
      case ScalarKind::int64:
        return add<std::int64_t>(row, scalar);
      case ScalarKind::float32:
        return add<float>(row, scalar);
      default:
        return add<double>(row, scalar);
    }
  }
};

void launch_fetch(Queue const& queue, FetchStep const& step) {
  FetchKernel const kernel{step};
  launch(queue, step.pairs.rows * kernel.scalars_per_row(), kernel);
}
}  // namespace trowel::detail::scatter
