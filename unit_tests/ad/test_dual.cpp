#include <support/support.hpp>
#include <trowel/ad/dual_format.hpp>
#include <trowel/ad/dual_limits.hpp>
#include <trowel/ad/dual_math.hpp>
#include <trowel/core/detail/launch.hpp>

#include <sstream>

namespace trowel::test {
using Pair = Dual<double, 2>;

static_assert(std::is_trivially_copyable_v<Pair> && std::is_trivially_copyable_v<Dual<Dual<float, 3>, 2>>);
static_assert(sizeof(Dual<float, 3>) == 16 && sizeof(Dual<Pair, 2>) == 72);
static_assert(std::is_same_v<decltype(2.0 * Dual<float, 1>() + 1), Dual<float, 1>>);
static_assert(std::is_same_v<decltype(Pair() * Dual<Pair, 3>()), Dual<Pair, 3>>);
static_assert(!std::is_convertible_v<Pair, double>, "derivatives are never dropped silently");
static_assert(!std::is_constructible_v<Pair, Dual<double, 3>> &&
              !std::is_assignable_v<Pair&, Dual<double, 3>>);
static_assert((Pair::variable(3, 1) * Pair::variable(3, 1) - 1).derivative(1) == 6);

/// Term i is (i + x) y at x = 0, y = 2.
template <class S>
struct TermsKernel {
  static constexpr char const* label = "trowel::test::terms";
  Span<S> terms;
  S x, y;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { terms(i) += (i + x) * y; }
};

template <class S>
struct SumTermsKernel {
  static constexpr char const* label = "trowel::test::sum_terms";
  Span<S> terms;

  KOKKOS_FUNCTION void operator()(std::int64_t i, S& sum) const { sum += terms(i); }
};

struct LargestTermKernel {
  static constexpr char const* label = "trowel::test::largest_term";
  Span<Pair> terms;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Pair& largest) const {
    largest = math::max(largest, math::max(-terms(i) - 1, std::numeric_limits<Pair>::lowest()));
  }
};

struct PowerKernel {
  static constexpr char const* label = "trowel::test::power";

  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/, Pair& product) const {
    product *= Pair::variable(1, 1);
  }
};

namespace {
template <class S>
std::string text_of(S const& x) {
  std::ostringstream stream;
  stream << x;
  return stream.str();
}

template <class S>
Span<S> make_terms(Queue const& queue, S const& x, S const& y) {
  Span<S> const terms("terms", 1001);
  detail::launch(queue, terms.size(), TermsKernel<S>{terms, x, y});
  return terms;
}

TEST(Dual, arithmetic_mixes_with_integers_and_plain_scalars) {
  Pair const x = Pair::variable(3, 0), y = Pair::variable(4, 1);
  EXPECT_EQ(text_of(Pair()), "0 [0, 0]");
  EXPECT_EQ(text_of(+x - -y), "7 [1, 1]");
  EXPECT_EQ(text_of(x * y), "12 [4, 3]");
  EXPECT_EQ(text_of(x / y), "0.75 [0.25, -0.1875]");
  EXPECT_EQ(text_of(1U - x * y + 0.5F), "-10.5 [-4, -3]");
  EXPECT_EQ(text_of(std::size_t{2} * x / 4 - 1L), "0.5 [0.5, 0]");
  EXPECT_EQ(text_of(2 / y), "0.5 [0, -0.125]");
  EXPECT_EQ(text_of(Dual<float, 2>(x * y)), "12 [4, 3]");
  EXPECT_EQ(text_of(math::sqrt(Dual<double, 0>(9)) * 2), "6 []");
}

TEST(Dual, compound_assignment_may_alias) {
  Pair x = Pair::variable(3, 0);
  EXPECT_EQ(text_of(x *= x), "9 [6, 0]");
  EXPECT_EQ(text_of(x += x), "18 [12, 0]");
  EXPECT_EQ(text_of(x /= 6), "3 [2, 0]");
  EXPECT_EQ(text_of(x *= x.value()), "9 [6, 0]");
  EXPECT_EQ(text_of(x /= x.derivative(0)), "1.5 [1, 0]");
  EXPECT_EQ(text_of(x -= 0.5), "1 [1, 0]");
  EXPECT_EQ(text_of(x = x - 2 * x), "-1 [-1, 0]");
  Pair const& same = x;
  EXPECT_EQ(text_of((x /= same) + Pair()), "1 [0, 0]");
  EXPECT_EQ(text_of(x = 5), "5 [0, 0]");
}

#if defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK) && !defined(KOKKOS_ENABLE_CUDA) && \
    !defined(KOKKOS_ENABLE_OPENMP)
TEST(DualDeathTest, a_variable_past_the_last_derivative_fails_the_bounds_check) {
  EXPECT_DEATH(Pair::variable(3, 2), "outside");
}
#endif

TEST(Dual, a_result_of_type_auto_is_a_value) {
  auto const square = [](auto x) { return x * x; };
  EXPECT_EQ(text_of(square(Pair::variable(2, 0))), "4 [4, 0]");
}

TEST(Dual, comparisons_look_at_the_value) {
  Pair const x = Pair::variable(3, 0), y = Pair::variable(3, 1);
  EXPECT_TRUE(x == y && x <= y && x >= y && !(x != y) && !(x < y) && !(x > y));
  EXPECT_TRUE(x == 3 && 2.5 < x && x < 4U && -x < 0U && 3.5F >= x && x != 2);
  EXPECT_TRUE((Dual<Pair, 1>(4) > x));
  EXPECT_TRUE((Dual<float, 1>(0.1F) > 0.1));  // As for a float, so generic code takes the same branch.
}

TEST(Dual, nests_for_higher_derivatives) {
  using First = Dual<double, 1>;
  using Second = Dual<First, 1>;
  auto const x = Dual<Second, 1>::variable(Second::variable(First::variable(2, 0), 0), 0);
  auto const y = math::pow(x, 4) + 16 / x;
  EXPECT_EQ(ad::value_of(y), 24);
  EXPECT_EQ(y.derivative(0).value().value(), 28);
  EXPECT_EQ(y.derivative(0).derivative(0).value(), 52);
  EXPECT_EQ(y.derivative(0).derivative(0).derivative(0), 42);
  // An inner Dual is a constant to the outer one.
  EXPECT_EQ(text_of(First::variable(3, 0) * Second::variable(5, 0)), "15 [5] [3 [1]]");
}

TEST(Dual, has_the_limits_of_its_plain_type) {
  using Limits = std::numeric_limits<Dual<Dual<float, 1>, 2>>;
  static_assert(Limits::is_specialized && Limits::digits == 24);
  EXPECT_EQ(ad::value_of(Limits::epsilon()), 0x1p-23F);
  EXPECT_EQ(ad::value_of(Limits::min()), 0x1p-126F);
  EXPECT_EQ(ad::value_of(Limits::lowest()), -0x1.fffffep127F);
  EXPECT_EQ(text_of(std::numeric_limits<Pair>::infinity()), "inf [0, 0]");
}

TEST(Dual, formats_each_number) {
  EXPECT_EQ(fmt::format("{}", Pair::variable(1.5, 1)), "1.5 [0, 1]");
  EXPECT_EQ(fmt::format("{:.1f}!", Dual<Dual<float, 1>, 1>::variable(2, 0)), "2.0 [0.0] [1.0 [0.0]]!");
}

TEST(Dual, lives_in_views_and_reductions) {
  Queue const queue;
  auto const terms = make_terms(queue, Pair::variable(0, 0), Pair::variable(2, 1));
  Pair sum, largest;
  detail::launch_reduce(queue, terms.size(), SumTermsKernel<Pair>{terms}, sum);
  EXPECT_EQ(text_of(sum / 1001), "1000 [2, 500]");
  detail::launch_reduce(queue, terms.size(), LargestTermKernel{terms}, Kokkos::Max<Pair>(largest));
  EXPECT_EQ(text_of(largest), "-1 [-2, -0]");
  Pair product;
  detail::launch_reduce(queue, 1001, PowerKernel{}, Kokkos::Prod<Pair>(product));
  EXPECT_EQ(text_of(product), "1 [0, 1001]");

  using Nested = Dual<Dual<float, 1>, 1>;
  auto const nested_terms = make_terms(queue, Nested(Dual<float, 1>::variable(0, 0)), Nested::variable(2, 0));
  Nested nested_sum;
  detail::launch_reduce(queue, terms.size(), SumTermsKernel<Nested>{nested_terms},
                        Kokkos::Sum<Nested>(nested_sum));
  EXPECT_EQ(text_of(nested_sum / 1001), "1000 [2] [500 [1]]");
}
}  // namespace
}  // namespace trowel::test
