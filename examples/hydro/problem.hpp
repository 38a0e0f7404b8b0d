// What a problem file says. docs/hydro.md describes the format.
#pragma once
#include <hydro/gas.hpp>
#include <hydro/grid.hpp>

#include <limits>
#include <string>
#include <vector>

namespace trowel::hydro {
inline constexpr double unbounded = std::numeric_limits<double>::infinity();

struct Material {
  std::string name;
  double gamma;
};

/// One material in the part of the domain that lies in both a box and a ball.
struct Region {
  int material = 0;
  Primitive state;
  Real3 min{-unbounded, -unbounded, -unbounded}, max{unbounded, unbounded, unbounded};
  Real3 center;
  double radius = unbounded;
  Real3 wave_vector;
  Primitive wave_amplitude;

  KOKKOS_FUNCTION bool contains(Real3 const& point) const {
    for (int d = 0; d < 3; ++d) {
      if (point[d] < min[d] || point[d] > max[d]) return false;
    }
    return dot(point - center, point - center) <= radius * radius;
  }

  KOKKOS_FUNCTION Primitive state_at(Real3 const& point) const {
    return state.plus(math::sin(dot(wave_vector, point)), wave_amplitude);
  }
};

struct Problem {
  std::string source;  ///< the file's name, for messages
  int dimension = 1;   ///< of the regions; the grid may have more
  Grid grid;           ///< the whole; only blocks of it have their cells numbered
  double end_time = 0, cfl = 0.6;
  std::vector<Material> materials;
  std::vector<Region> regions;  ///< a later one covers an earlier one
};

/// Reads a problem file, or without a `path` takes the built-in problem. Any `cells` replace the file's:
/// with fewer than its dimension the cells keep their shape, and with more the problem is extruded.
/// \throws ParseError with the file, the key and the cause; InvalidArgument for bad `cells`.
Problem read_problem(std::string const& path, std::vector<int> const& cells, int ranks);
}  // namespace trowel::hydro
