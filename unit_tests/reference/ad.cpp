#include <reference/ad.hpp>
#include <reference/data.hpp>

namespace trowel::reference {
Advection random_advection(Advection shape, unsigned seed) {
  Random random(seed);
  std::size_t const per_point = std::size_t{1} * shape.cells * shape.points * (shape.derivatives + 1);
  shape.flux = random.reals(per_point * shape.dimensions);
  shape.wgb = random.reals(per_point * shape.basis * shape.dimensions);
  shape.src = random.reals(per_point);
  shape.wbs = random.reals(per_point * shape.basis);
  return shape;
}

std::vector<double> advection_residual(Advection const& input) {
  std::size_t const n = input.derivatives, width = n + 1;
  std::size_t const cells = input.cells, basis = input.basis, points = input.points,
                    dimensions = input.dimensions;
  std::vector<double> residual(cells * basis * width);
  auto const add_product = [n](double const* a, double const* b, double* sum) {
    for (std::size_t k = 0; k < n; ++k) sum[k] += a[k] * b[n] + a[n] * b[k];
    sum[n] += a[n] * b[n];
  };
  for (std::size_t row = 0; row < cells * basis; ++row) {
    double* const sum = &residual[row * width];
    for (std::size_t q = 0; q < points; ++q) {
      std::size_t const point = row / basis * points + q, weight = row * points + q;
      for (std::size_t d = 0; d < dimensions; ++d) {
        add_product(&input.flux[(point * dimensions + d) * width],
                    &input.wgb[(weight * dimensions + d) * width], sum);
      }
      add_product(&input.src[point * width], &input.wbs[weight * width], sum);
    }
  }
  return residual;
}
}  // namespace trowel::reference
