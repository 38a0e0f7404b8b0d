// The choices of a discretisation. All are made at run time.
#pragma once
#include <array>
#include <cstdint>

namespace trowel::dg {
/// A numerical flux between two states.
enum class Flux : std::uint8_t {
  central,
  llf,        ///< local Lax-Friedrichs
  llf_naive,  ///< the same, with the largest velocity and the largest speed of sound taken apart
  hll,
  // Symmetric, for the Euler equations only.
  ranocha,
  shima,
  kennedy_gruber,
  chandrashekar,
  own,            ///< the equations' member `own_flux`
  own_symmetric,  ///< the equations' member `own_symmetric_flux`
};

enum class VolumeIntegral : std::uint8_t { weak_form, flux_differencing, shock_capturing };

enum class IndicatorVariable : std::uint8_t { density_pressure, pressure, density };

// The enumerators' names, in their order.
inline constexpr std::array flux_names{"central", "llf",          "llf_naive",      "hll",
                                       "ranocha", "shima",        "kennedy_gruber", "chandrashekar",
                                       "own",     "own_symmetric"};
inline constexpr std::array volume_integral_names{"weak_form", "flux_differencing", "shock_capturing"};
inline constexpr std::array indicator_variable_names{"density_pressure", "pressure", "density"};

/// Hennemann and Gassner's blending factor alpha: the share of subcell finite volumes in an element.
struct Indicator {
  /// For the Euler equations. Others use their member `indicator`, or else their first variable.
  IndicatorVariable variable = IndicatorVariable::density_pressure;
  double alpha_max = 0.5;
  double alpha_min = 0.001;  ///< A factor this close to 0 or 1 is rounded to it.
  bool smooth = true;        ///< whether an element takes at least half of each face neighbour's factor
};

struct Scheme {
  static constexpr int max_degree = 7;

  int degree = 3;
  Flux surface_flux = Flux::llf;
  VolumeIntegral volume_integral = VolumeIntegral::weak_form;
  Flux volume_flux = Flux::central;  ///< central or symmetric; not read by the weak form
  Flux subcell_flux = Flux::llf;     ///< read by shock capturing only
  Indicator indicator = {};
  /// Whether an element or a mortar with a node that is not physical is drawn towards its mean until it has
  /// none: after each stage, prolongation and adaptation. Nothing else changes, and the integrals are kept.
  bool keep_physical = false;
};
}  // namespace trowel::dg
