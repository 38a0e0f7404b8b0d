#pragma once
#include <dg/line_halves.hpp>
#include <trowel/core/math.hpp>
#include <trowel/dg/detail/team_loops.hpp>

namespace trowel::dg::detail {
/// In 3D, joins the small faces along their second axis into team scratch, and from there along the first.
template <int N>
struct ProjectKernel {
  static constexpr char const* label = "trowel::dg::project_mortars";
  double const* small_faces;
  double* large_faces;
  int mortar_count;
  MortarShape shape;
  LineHalves<N> halves;

  /// `joined` is (mortar, half, j, i, variable of the chunk).
  KOKKOS_FORCEINLINE_FUNCTION void project_faces(Team const& team, int count, double const* small,
                                                 double* joined, double* large) const {
    int const n = halves.nodes(), variables = shape.variables, face_size = n * n * variables;
    for (int skipped = 0; skipped < variables; skipped += shape.chunk) {
      int const chunk = math::min(shape.chunk, variables - skipped), half_size = n * n * chunk;
      int const runs = chunk == variables ? 1 : n;
      if (skipped > 0) synchronize(team);
      for_each_triple(team, runs, 2 * count, n * chunk / runs, [&](int run, int half, int k) {
        halves.join(small + (half / 2 * 4 + half % 2) * face_size + run * variables + skipped + k,
                    n * variables, 2 * face_size, joined + half * half_size + run * chunk + k, n * chunk);
      });
      synchronize(team);
      for_each_triple(team, count, n, chunk, [&](int m, int j, int v) {
        halves.join(joined + 2 * m * half_size + j * n * chunk + v, chunk, half_size,
                    large + m * face_size + j * n * variables + skipped + v, variables);
      });
    }
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    std::int64_t const first = std::int64_t{team.league_rank()} * shape.batch;
    int const count = static_cast<int>(math::min(shape.batch, mortar_count - first));
    double const* const small = small_faces + first * shape.mortar_size;
    if (shape.dimension == 3) {
      return project_faces(team, count, small, team_scratch<double>(team, shape.scratch_bytes()),
                           large_faces + first * (shape.mortar_size / 4));
    }
    int const variables = shape.variables, face_size = shape.mortar_size / 2;
    for_each_triple(team, count, 1, variables, [&](int m, int, int v) {
      halves.join(small + m * shape.mortar_size + v, variables, face_size,
                  large_faces + (first + m) * face_size + v, variables);
    });
  }
};
}  // namespace trowel::dg::detail
