#include "known_derivatives.hpp"

#include <support/support.hpp>
#include <trowel/ad/dual_limits.hpp>
#include <trowel/ad/dual_math.hpp>
#include <trowel/core/detail/launch.hpp>

#include <cfenv>

namespace trowel::test {
template <class S>
KOKKOS_FUNCTION S apply_function(Function function, S const& x, S const& y) {
#define UNARY(name)    \
  case Function::name: \
    return math::name(x);
#define BINARY(name)   \
  case Function::name: \
    return math::name(x, y);
  // clang-format off
  switch (function) {
    UNARY(sqrt) UNARY(cbrt) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
    UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
    UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
    UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma)
    UNARY(abs) UNARY(fabs) UNARY(floor) UNARY(ceil) UNARY(round) UNARY(trunc)
    BINARY(pow) BINARY(hypot) BINARY(atan2) BINARY(fmod) BINARY(fmin) BINARY(fmax) BINARY(copysign)
    case Function::fma: return math::fma(x, y, x);
    case Function::hypot3: return math::hypot(x, y, 2);
    case Function::divide: return x / y;
    default: return (2 - x) * (y + 1) * 3.0 - x / 4 + 5.0F / y - (x - y) * (x + y);
  }
    // clang-format on
#undef UNARY
#undef BINARY
}

template <class S>
struct Call {
  Function function;
  S x, y, result = {};
};

template <class S>
struct CallKernel {
  static constexpr char const* label = "trowel::test::call";
  Span<Call<S>> calls;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    calls(i).result = apply_function(calls(i).function, calls(i).x, calls(i).y);
  }
};

namespace {
using First = Dual<double, 2>;
using Second = Dual<First, 2>;
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class S>
S seeded(double value, int index) {
  if constexpr (ad::is_dual<S>) {
    return S::variable(seeded<typename S::value_type>(value, index), index);
  } else {
    return static_cast<S>(value);
  }
}

template <class S>
std::vector<Call<S>> run_in_kernel(std::vector<Call<S>> const& calls) {
  Queue const queue;
  CallKernel<S> const kernel{to_device(queue, "calls", calls)};
  detail::launch(queue, calls.size(), kernel);
  return to_host(queue, kernel.calls);
}

/// Calls `check(result, known)` for each known point, computed in a kernel and on the host.
template <class S, class Check>
void check_known_points(Check const& check) {
  std::vector<Call<S>> calls;
  for (auto const& known : known_derivatives)
    calls.push_back({known.function, seeded<S>(known.x, 0), seeded<S>(known.y, 1)});
  calls = run_in_kernel(calls);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    SCOPED_TRACE(testing::Message() << "row " << i << ", x = " << known_derivatives[i].x);
    check(calls[i].result, known_derivatives[i]);
    check(apply_function(calls[i].function, calls[i].x, calls[i].y), known_derivatives[i]);
  }
}

void expect_close(double actual, double expected, double tolerance) {
  EXPECT_NEAR(actual, expected, tolerance * std::abs(expected) + 1e-322);
}

First at(Function function, First const& x, First const& y = 0) {
  return run_in_kernel<First>({{function, x, y}})[0].result;
}

#define EXPECT_DUAL(dual, f, f_0, f_1) EXPECT_EQ(numbers_of(dual), (std::vector<double>{f, f_0, f_1}))

std::vector<double> numbers_of(First const& x) { return {x.value(), x.derivative(0), x.derivative(1)}; }

TEST(DualMath, plain_scalars_have_the_same_names) {
  check_known_points<double>([](double f, auto const& known) { expect_close(f, known.f, 3e-15); });
}

TEST(DualMath, first_derivatives_match_high_precision) {
  check_known_points<First>([](First const& f, auto const& known) {
    expect_close(f.value(), known.f, 3e-15);
    expect_close(f.derivative(0), known.f_x, 4e-15);
    expect_close(f.derivative(1), known.f_y, 4e-15);
  });
}

TEST(DualMath, first_derivatives_match_in_single_precision) {
  check_known_points<Dual<float, 2>>([](Dual<float, 2> const& f, auto const& known) {
    auto const fits = [](double x) { return std::abs(x) < 10 && static_cast<float>(x) == x; };
    if (!fits(known.x) || !fits(known.y)) return;
    expect_close(f.value(), known.f, 2e-6);
    expect_close(f.derivative(0), known.f_x, 2e-6);
    expect_close(f.derivative(1), known.f_y, 2e-6);
  });
}

TEST(DualMath, second_derivatives_match_high_precision) {
  check_known_points<Second>([](Second const& f, auto const& known) {
    expect_close(f.value().derivative(0), known.f_x, 4e-15);
    expect_close(f.derivative(0).value(), known.f_x, 4e-15);
    expect_close(f.derivative(1).value(), known.f_y, 4e-15);
    expect_close(f.derivative(0).derivative(0), known.f_xx, 2e-14);
    expect_close(f.derivative(0).derivative(1), known.f_xy, 2e-14);
    expect_close(f.derivative(1).derivative(0), known.f_xy, 2e-14);
    expect_close(f.derivative(1).derivative(1), known.f_yy, 2e-14);
  });
}

TEST(DualMath, pow_of_a_negative_base_takes_no_logarithm) {
  double const volatile base = -1;
  std::feclearexcept(FE_INVALID);
  EXPECT_DUAL(math::pow(First::variable(+base, 0), 2), 1, -2, 0);
  EXPECT_DUAL(math::pow(First::variable(+base, 0), 3.0), -1, 3, 0);
  EXPECT_DUAL(math::pow(First::variable(+base, 0), First(2)), 1, -2, 0);
  EXPECT_FALSE(std::fetestexcept(FE_INVALID));
  EXPECT_DUAL(at(Function::pow, First::variable(-1, 0), 2), 1, -2, 0);
}

TEST(DualMath, pow_at_zero) {
  First const x = First::variable(0, 0);
  EXPECT_DUAL(at(Function::pow, x, 1.875), 0, 0, 0);
  EXPECT_DUAL(at(Function::pow, x, 2), 0, 0, 0);
  EXPECT_DUAL(at(Function::pow, x, 1), 0, 1, 0);
  EXPECT_DUAL(at(Function::pow, x, 0), 1, 0, 0);
  EXPECT_DUAL(at(Function::pow, x, 0.5), 0, infinity, 0);
  EXPECT_DUAL(at(Function::pow, x, First::variable(2, 1)), 0, 0, 0);
  EXPECT_DUAL(math::pow(x, 2), 0, 0, 0);
  EXPECT_DUAL(math::pow(0, First::variable(2, 1)), 0, 0, 0);
  for (int n : {0, 1, 2, 3}) {
    EXPECT_EQ(math::pow(seeded<Second>(0, 0), n).derivative(0).derivative(0), n == 2 ? 2 : 0);
    EXPECT_EQ(math::pow(seeded<Second>(0, 0), Second(n)).derivative(0).derivative(0), n == 2 ? 2 : 0);
  }
}

TEST(DualMath, a_zero_seed_stays_zero_in_every_function) {
  EXPECT_DUAL(at(Function::sqrt, First::variable(0, 1)), 0, 0, infinity);
  EXPECT_DUAL(at(Function::sqrt, First::variable(-0.0, 1)), 0, 0, infinity);

  std::vector<Call<First>> calls;
  for (int function = 0; function < static_cast<int>(Function::fma); ++function) {
    for (double x : {0.0, 1.0, -1.0, 1e-320, 1e308, -1e308, infinity}) {
      for (double y : {0.0, -0.5, 1e308}) {
        for (auto f : {static_cast<Function>(function), Function::divide, Function::hypot3})
          calls.push_back({f, First::variable(x, 1), First::variable(y, 1)});
      }
    }
  }
  for (auto const& call : run_in_kernel(calls)) {
    EXPECT_EQ(call.result.derivative(0), 0) << "function " << static_cast<int>(call.function) << " at "
                                            << call.x.value() << ", " << call.y.value();
  }

  Second const root = math::sqrt(seeded<Second>(0, 1));
  EXPECT_DUAL(root.derivative(0), 0, 0, 0);
  EXPECT_DUAL(root.derivative(1), infinity, 0, -infinity);
}

TEST(DualMath, kinks_follow_the_documented_convention) {
  First const x = First::variable(0, 0), y = First::variable(0, 1);
  EXPECT_DUAL(at(Function::hypot, x, y), 0, 0, 0);
  EXPECT_DUAL(at(Function::atan2, y, x), 0, 0, 0);
  EXPECT_DUAL(at(Function::abs, x), 0, 1, 0);
  EXPECT_DUAL(at(Function::floor, x), 0, 0, 0);
  EXPECT_DUAL(at(Function::fmax, x, y), 0, 1, 0);
  EXPECT_DUAL(at(Function::fmin, y, x), 0, 0, 1);
  EXPECT_DUAL(math::max(x, y), 0, 1, 0);
  EXPECT_DUAL(math::min(y, x), 0, 0, 1);
  EXPECT_DUAL(math::max(0, x), 0, 0, 0);
  EXPECT_DUAL(math::clamp(x, -1, 1.0), 0, 1, 0);
  EXPECT_DUAL(math::clamp(x + 2, -1, 1.0), 1, 0, 0);
  EXPECT_DUAL(math::fmax(std::numeric_limits<First>::quiet_NaN(), y), 0, 0, 1);
}

TEST(DualMath, intermediates_do_not_overflow) {
  EXPECT_DUAL(at(Function::divide, 0, First::variable(1e-320, 0)), 0, 0, 0);
  EXPECT_DUAL(at(Function::divide, First::variable(1, 0) * 0x1p-1060, 0x1p-1059), 0.5, 0.5, 0);
  EXPECT_DUAL(at(Function::tanh, First::variable(-1e308, 0)), -1, 0, 0);
  EXPECT_DUAL(at(Function::erf, First::variable(1e308, 0)), 1, 0, 0);
  // The power underflows, but its slope does not; then x to the y - 1 overflows, but the slope does not.
  expect_close(at(Function::pow, First::variable(0x1p-600, 0), 2).derivative(0), 0x1p-599, 1e-15);
  expect_close(at(Function::pow, First::variable(0x1p-1030, 0), 0x1p-10).derivative(0),
               0x1p1020 * std::exp2(-1030.0 / 1024), 1e-15);
  expect_close(at(Function::hypot, First::variable(0x3p-1074, 0), 0x4p-1074).derivative(0), 0.6, 1e-15);
  expect_close(at(Function::hypot, First::variable(0x1p-1074, 0), 0x1p-1074).derivative(0), std::sqrt(0.5),
               1e-15);
}

TEST(DualMath, classification_looks_at_the_value) {
  First const steep = math::sqrt(First::variable(0, 0));
  EXPECT_TRUE(math::isfinite(steep));
  EXPECT_TRUE(math::isinf(1 / steep));
  EXPECT_TRUE(math::isnan(math::sqrt(steep - 1)));
  EXPECT_TRUE(math::signbit(-steep));
}
}  // namespace
}  // namespace trowel::test
