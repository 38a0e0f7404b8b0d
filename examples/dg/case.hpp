// A problem for trowel-dg, and the file that describes it.
#pragma once
#include <trowel/dg/scheme.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace trowel::dg_program {
enum class Boundary : std::uint8_t { periodic, dirichlet, wall };
enum class Start : std::uint8_t {
  sine_wave,
  manufactured,
  weak_blast_wave,
  blast_wave,
  vortex,
  blob,
  taylor_green
};

using Point = std::array<double, 3>;

/// By the blending factor, before every `interval`-th step.
struct Adaptation {
  int interval, min_level, max_level;
  double refine_above, coarsen_below;
};

struct Case {
  std::string id;
  /// The keys that shape the solution, as JSON. A checkpoint keeps them.
  std::string definition;

  int dimension = 0;
  bool is_euler = false, has_source = false;
  double gamma = 0;
  Point velocity = {}, lower = {};
  double edge = 0;
  Boundary boundary = {};
  int initial_level = 0;
  std::vector<std::array<Point, 2>> boxes;
  std::optional<Adaptation> adaptation;
  Start start = {};
  dg::Scheme scheme;
  double cfl = 0, end_time = 0;
  std::optional<int> max_steps;

  std::vector<std::string> variables;
  std::vector<double> expected_l2, expected_linf;  ///< empty if not known
  double atol = 0, rtol = 0;
};

/// \throws Error that names a key, unless `problem` may go on from the checkpoint `path` with this
/// `definition`.
void check_restart(Case const& problem, std::string const& path, std::string const& definition);

/// The cases of the file, or only that of `id` if it is not empty. Without a path, the built-in case.
/// \throws Error that names the file, the case, the key and what is valid there.
std::vector<Case> read_cases(std::string const& path, std::string const& id, int ranks);
}  // namespace trowel::dg_program
