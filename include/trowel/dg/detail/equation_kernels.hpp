// The border between the compiled classes and the kernels that depend on the equations. For Advection and
// Euler these are in the library; for other equations they are compiled where they are named.
#pragma once
#include <trowel/dg/detail/element_task.hpp>
#include <trowel/dg/detail/indicator_task.hpp>
#include <trowel/dg/detail/limiter_kernel.hpp>
#include <trowel/dg/detail/mortar_flux_kernel.hpp>

#include <memory>

namespace trowel::dg::detail {
class EquationKernels {
 public:
  struct Traits {
    int dimension, variables;
    int lanes, record_size;  ///< of ElementTask
    unsigned fluxes;
    bool has_entropy;
  };

  virtual ~EquationKernels() = default;
  virtual Traits traits() const = 0;
  virtual void elements(Queue const& queue, Crew const& crew, ElementArguments const& in) const = 0;
  virtual void indicator(Queue const& queue, Crew const& crew, IndicatorArguments const& in) const = 0;
  virtual void mortar_flux(Queue const& queue, MortarFluxArguments const& in) const = 0;
  virtual void keep_physical(Queue const& queue, LimiterArguments const& in) const = 0;
  /// For each element, the sum over the axes of its fastest wave, over its edge.
  virtual void crossing_rates(Queue const& queue, Grid const& grid, double const* u,
                              FaultRecorder const& record_fault, double* rates) const = 0;
  virtual void entropies(Queue const& queue, Grid const& grid, double const* u, double* integrals) const = 0;
};

template <class E>
struct CrossingRateKernel {
  static constexpr char const* label = "trowel::dg::crossing_rate";
  E equations;
  Grid grid;
  double const* u;
  FaultRecorder record_fault;
  double* rates;

  KOKKOS_FUNCTION void operator()(std::int64_t element) const {
    double fastest[E::dimension] = {};
    rates[element] = 0;
    for (int node = 0; node < grid.nodes; ++node) {
      auto const state = load<E::variables>(u, element * grid.nodes + node);
      if (!is_physical(equations, state)) return record_fault(static_cast<int>(element));
      TROWEL_UNROLL
      for (int axis = 0; axis < E::dimension; ++axis) {
        WaveSpeeds const waves = equations.wave_speeds(state, axis);
        fastest[axis] = math::max(fastest[axis], math::abs(waves.velocity) + waves.sound);
      }
    }
    double sum = 0;
    for (double speed : fastest) sum += speed;
    rates[element] = sum / grid.tree.edge(static_cast<int>(element));
  }
};

template <class E>
struct EntropyKernel {
  static constexpr char const* label = "trowel::dg::entropy";
  E equations;
  Grid grid;
  double const* u;
  double* integrals;

  KOKKOS_FUNCTION void operator()(std::int64_t element) const {
    integrals[element] = grid.integrate(static_cast<int>(element), [&](int node) {
      return equations.entropy(load<E::variables>(u, element * grid.nodes + node));
    });
  }
};

template <class E>
void launch_mortar_flux(Queue const& queue, E const& equations, MortarFluxArguments const& in) {
  if constexpr (E::dimension > 1) {
    MortarFluxKernel<Physics<E, Lanes>> const kernel{{equations}, in};
    launch(queue, std::int64_t{in.mortar_count} * kernel.items_per_mortar(), kernel);
  }
}

template <class E, class T>
class KernelsFor final : public EquationKernels {
 public:
  explicit KernelsFor(E const& equations) : physics_{equations} {}

  Traits traits() const override {
    return {E::dimension, E::variables,      lane_count<T>, ElementTask<P>::record_size,
            fluxes_of<E>, offers<Entropy, E>};
  }
  void elements(Queue const& queue, Crew const& crew, ElementArguments const& in) const override {
    launch_crew<T>(queue, crew, ElementTask<P>{physics_, in});
  }
  void indicator(Queue const& queue, Crew const& crew, IndicatorArguments const& in) const override {
    launch_crew<T>(queue, crew, IndicatorTask<P>{physics_, in});
  }
  void mortar_flux(Queue const& queue, MortarFluxArguments const& in) const override {
    launch_mortar_flux(queue, physics_.equations, in);
  }
  void keep_physical(Queue const& queue, LimiterArguments const& in) const override {
    launch(queue, in.block_count, LimiterKernel<E>{physics_.equations, in});
  }
  void crossing_rates(Queue const& queue, Grid const& grid, double const* u,
                      FaultRecorder const& record_fault, double* rates) const override {
    launch(queue, grid.tree.element_count(),
           CrossingRateKernel<E>{physics_.equations, grid, u, record_fault, rates});
  }
  void entropies([[maybe_unused]] Queue const& queue, [[maybe_unused]] Grid const& grid,
                 [[maybe_unused]] double const* u, [[maybe_unused]] double* integrals) const override {
    if constexpr (offers<Entropy, E>) {
      launch(queue, grid.tree.element_count(), EntropyKernel<E>{physics_.equations, grid, u, integrals});
    }
  }

 private:
  using P = Physics<E, T>;
  P physics_;
};

/// \throws InvalidArgument
void check_gamma(double gamma);
void check_velocity(Real3 const& velocity, int dimension);

/// \throws InvalidArgument unless `flux` is among `fluxes`, which the message lists.
void check_flux(char const* role, Flux flux, unsigned fluxes);

template <class E>
std::shared_ptr<EquationKernels const> make_kernels(E const& equations) {
  static_assert(1 <= E::dimension && E::dimension <= 3 && E::variables >= 1);
  if constexpr (offers<EulerMembers, E>) check_gamma(equations.gamma);
  if constexpr (std::is_same_v<E, Advection<E::dimension>>) check_velocity(equations.velocity, E::dimension);
  return std::make_shared<KernelsFor<E, Lanes>>(equations);
}

#define TROWEL_DG_KERNELS(linkage, E)                                             \
  linkage template std::shared_ptr<EquationKernels const> make_kernels(E const&); \
  linkage template void launch_mortar_flux(Queue const&, E const&, MortarFluxArguments const&)

TROWEL_DG_KERNELS(extern, Advection<1>);
TROWEL_DG_KERNELS(extern, Advection<2>);
TROWEL_DG_KERNELS(extern, Advection<3>);
TROWEL_DG_KERNELS(extern, Euler<1>);
TROWEL_DG_KERNELS(extern, Euler<2>);
TROWEL_DG_KERNELS(extern, Euler<3>);
}  // namespace trowel::dg::detail
