// The right-hand side of the spectral element method: one loop over elements, and one over each kind of face.
// Each symmetric pair and each interface is evaluated once.
#pragma once
#include <reference/dg_equations.hpp>
#include <reference/dg_mortar.hpp>
#include <reference/dg_operators.hpp>
#include <reference/dg_tree.hpp>

#include <functional>

namespace trowel::reference::dg {
enum class Volume { weak_form, flux_differencing, shock_capturing };

struct Method {
  int degree;
  Flux surface_flux;
  Volume volume;
  Flux volume_flux, subcell_flux;
  Indicated indicated = Indicated::density_pressure;
  double alpha_max = 0.5, alpha_min = 0.001;
  bool smooth = true;
};

template <class Equations>
class Solver {
 public:
  static constexpr int dimension = Equations::dimension, variables = Equations::variables;
  using State = typename Equations::State;
  using Array = std::vector<double>;  ///< (element, node, variable)

  std::function<State(State const& inner, Point const& x, int face)> outer_state;

  Solver(Mesh mesh, Equations equations, Method method)
      : mesh_(std::move(mesh)),
        equations_(equations),
        method_(method),
        operators_(method.degree),
        n_(method.degree + 1) {
    for (int k = 1; k < dimension; ++k) lines_ *= n_;
    for (int face = 0; face < 2 * dimension; ++face) {
      for (int i = 0; i < lines_; ++i) face_nodes_[face].push_back(element_node(method.degree, face, i));
    }
  }

  Point position(int element, int node) const {
    Point x = mesh_.centers[element];
    for (int k = 0; k < dimension; ++k, node /= n_)
      x[k] += mesh_.edges[element] / 2 * operators_.nodes[node % n_];
    return x;
  }

  Array blending(Array const& u) const {
    Array alpha(mesh_.levels.size()), modes(static_cast<std::size_t>(n_) * lines_);
    std::vector<int> shells(modes.size());
    for (int i = 0; i < n_ * lines_; ++i) shells[i] = std::max({i % n_, i / n_ % n_, i / n_ / n_});
    double const threshold = 0.5 * std::pow(10, -1.8 * std::pow(n_, 0.25));
    for (int e = 0; e < static_cast<int>(alpha.size()); ++e) {
      for (int i = 0; i < n_ * lines_; ++i)
        modes[i] = equations_.indicated(state(u, e, i), method_.indicated);
      for (int stride = 1; stride <= lines_; stride *= n_)
        operators_.apply(operators_.to_modes, stride, modes);
      double sums[3] = {};  // up to degree N, N - 1 and N - 2
      for (int i = 0; i < n_ * lines_; ++i) {
        for (int k = 0; k < 3; ++k) sums[k] += shells[i] < n_ - k ? modes[i] * modes[i] : 0;
      }
      double const energy =
          std::max(sums[0] == 0 ? 0 : 1 - sums[1] / sums[0], sums[1] == 0 ? 0 : 1 - sums[2] / sums[1]);
      double const a = 1 / (1 + std::exp(-std::log(9999.0) * (energy - threshold) / threshold));
      alpha[e] = std::min(method_.alpha_max, a < method_.alpha_min * (1 - 1e-10) ? 0
                                             : a > 1 - method_.alpha_min         ? 1
                                                                                 : a);
    }
    return method_.smooth ? smoothed(alpha) : alpha;
  }

  void volume_integral(Array const& u, Array const& alpha, Array& r) const {
    r.assign(u.size(), 0);
    for (int e = 0; e < static_cast<int>(mesh_.levels.size()); ++e) {
      double const share = method_.volume == Volume::shock_capturing ? alpha[e] : 0;
      for (int axis = 0, stride = 1; axis < dimension; ++axis, stride *= n_) {
        for (int first : face_nodes_[2 * axis]) add_line(u, e, first, stride, axis, share, r);
      }
    }
  }

  void rhs(Array const& u, Array& du) const {
    volume_integral(u, method_.volume == Volume::shock_capturing ? blending(u) : Array(), du);
    for (auto const [left, right, axis] : mesh_.interfaces) {
      for (int i = 0; i < lines_; ++i) {
        State const f =
            face_flux(trace(u, left, 2 * axis + 1, i), trace(u, right, 2 * axis, i), 2 * axis + 1);
        add_face(du, left, 2 * axis + 1, i, f.data());
        add_face(du, right, 2 * axis, i, f.data());
      }
    }
    for (auto const [element, face] : mesh_.boundaries) {
      for (int i = 0; i < lines_; ++i) {
        State const inner = trace(u, element, face, i);
        State const outer = outer_state(inner, position(element, face_nodes_[face][i]), face);
        add_face(du, element, face, i, face_flux(inner, outer, face).data());
      }
    }
    add_mortars(u, du);
    for (int e = 0; e < static_cast<int>(mesh_.levels.size()); ++e) {
      double const scale = -2 / mesh_.edges[e];
      for (std::size_t i = offset(e, 0); i < offset(e + 1, 0); ++i) du[i] *= scale;
    }
  }

 private:
  std::size_t offset(int element, int node) const {
    return (static_cast<std::size_t>(element) * n_ * lines_ + node) * variables;
  }

  static State state_at(double const* values) {
    State s;
    for (int v = 0; v < variables; ++v) s[v] = values[v];
    return s;
  }
  State state(Array const& u, int element, int node) const { return state_at(&u[offset(element, node)]); }
  State trace(Array const& u, int element, int face, int i) const {
    return state(u, element, face_nodes_[face][i]);
  }

  void add(Array& r, int element, int node, double factor, double const* f) const {
    for (int v = 0; v < variables; ++v) r[offset(element, node) + v] += factor * f[v];
  }
  void add_face(Array& r, int element, int face, int i, double const* f) const {
    add(r, element, face_nodes_[face][i], (face % 2 == 1 ? 1 : -1) / operators_.weights[0], f);
  }

  State face_flux(State const& inner, State const& outer, int face) const {
    bool const is_left = face % 2 == 1;
    return two_point_flux(equations_, method_.surface_flux, is_left ? inner : outer, is_left ? outer : inner,
                          face / 2);
  }

  void add_line(Array const& u, int e, int first, int stride, int axis, double alpha, Array& r) const {
    auto const &d = operators_.derivative, &w = operators_.weights;
    for (int i = 0, a = first; i < n_; ++i, a += stride) {
      State const own = state(u, e, a);
      if (method_.volume == Volume::weak_form) {
        State const f = equations_.flux(own, axis);
        for (int j = 0; j < n_; ++j) add(r, e, first + j * stride, -w[i] / w[j] * d[i * n_ + j], f.data());
        continue;
      }
      for (int j = i + 1, b = a + stride; j < n_; ++j, b += stride) {
        State const f = two_point_flux(equations_, method_.volume_flux, own, state(u, e, b), axis);
        add(r, e, a, (1 - alpha) * 2 * d[i * n_ + j], f.data());
        add(r, e, b, (1 - alpha) * 2 * d[j * n_ + i], f.data());
      }
      if (alpha == 0 || i + 1 == n_) continue;
      State const g = two_point_flux(equations_, method_.subcell_flux, own, state(u, e, a + stride), axis);
      add(r, e, a, alpha / w[i], g.data());
      add(r, e, a + stride, -alpha / w[i + 1], g.data());
    }
  }

  void add_mortars(Array const& u, Array& r) const {
    Array values(static_cast<std::size_t>(lines_) * variables);
    auto const apply = [&](Array const* halves, int position) {
      operators_.apply(halves[position % 2], variables, values);
      if (dimension == 3) operators_.apply(halves[position / 2], n_ * variables, values);
    };
    for (auto const& [large, face, small] : mesh_.mortars) {
      for (int s = 0; s < 1 << (dimension - 1); ++s) {
        for (int i = 0; i < lines_; ++i)
          std::copy_n(trace(u, large, face, i).data(), variables, &values[i * variables]);
        apply(operators_.forward, s);
        for (int i = 0; i < lines_; ++i) {
          State const f = face_flux(state_at(&values[i * variables]), trace(u, small[s], face ^ 1, i), face);
          add_face(r, small[s], face ^ 1, i, f.data());
          std::copy_n(f.data(), variables, &values[i * variables]);
        }
        apply(operators_.reverse, s);
        for (int i = 0; i < lines_; ++i) add_face(r, large, face, i, &values[i * variables]);
      }
    }
  }

  Array smoothed(Array const& alpha) const {
    Array result = alpha;
    auto const share = [&](int a, int b) {
      result[a] = std::max(result[a], alpha[b] / 2);
      result[b] = std::max(result[b], alpha[a] / 2);
    };
    for (Interface const& interface : mesh_.interfaces) share(interface.left, interface.right);
    for (Mortar const& mortar : mesh_.mortars) {
      for (int s = 0; s < 1 << (dimension - 1); ++s) share(mortar.large, mortar.small[s]);
    }
    return result;
  }

  Mesh mesh_;
  Equations equations_;
  Method method_;
  Operators operators_;
  int n_, lines_ = 1;
  std::vector<int> face_nodes_[6];
};
}  // namespace trowel::reference::dg
