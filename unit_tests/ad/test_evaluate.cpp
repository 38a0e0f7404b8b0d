#include <support/support.hpp>
#include <trowel/ad/evaluate.hpp>
#include <trowel/ad/transfer.hpp>

namespace trowel::test {
/// y(c, r) += scale · weight(r) · sin x(c, r) · exp k(c)
struct NonlinearKernel {
  template <class X, class K, class Weights, class Y>
  KOKKOS_FUNCTION void operator()(int c, int r, X const& x, K const& k, Weights const& weight, double scale,
                                  Y const& y) const {
    y(c, r) += scale * weight(r) * math::sin(x(c, r)) * math::exp(k(c));
  }
};

struct TwiceKernel {
  template <class X, class Y>
  KOKKOS_FUNCTION void operator()(int c, int /*row*/, X const& x, Y const& y) const {
    typename Y::value_type const two = 2;
    y(c) = two * x(c);
  }
};

/// y = k x, plus 100 if k is a plain number.
struct ScaleKernel {
  template <class K, class X, class Y>
  KOKKOS_FUNCTION void operator()(int c, int /*row*/, K const& k, X const& x, Y const& y) const {
    y(c) = k(c) * x(c) + (ad::is_dual<typename K::value_type> ? 0 : 100);
  }
};

struct SeedKernel {
  static constexpr char const* label = "trowel::test::seed";
  DualArray<double, 2> x;

  KOKKOS_FUNCTION void operator()(std::int64_t c) const {
    for (int r = 0; r < x.extent(1); ++r) {
      x.value(c, r) = 10.0 * c + r;
      for (int k = 0; k < x.derivative_count(); ++k) x.derivatives(c, r)[k] = k == r ? 1 : 0;
    }
  }
};

namespace {
using Array2 = DualArray<double, 2>;

/// Runs NonlinearKernel on `x` and `y`, whatever their layout, and compares with the chain rule by hand.
template <class T>
void expect_nonlinear(Queue const& queue, DualArray<T, 2> const& x, DualArray<T, 2> const& y) {
  int const cells = x.extent(0), rows = x.extent(1), n = x.derivative_count();
  reference::Random random(n);
  std::size_t const width = n + 1;
  auto const xs = random.reals(x.size() * width), ks = random.reals(cells * width),
             weights = random.reals(rows);
  auto ys = random.reals(xs.size());
  DualArray<T, 1> const k(queue, "k", {cells}, n);
  upload(queue, std::vector<T>(xs.begin(), xs.end()), x);
  upload(queue, std::vector<T>(ks.begin(), ks.end()), k);
  upload(queue, std::vector<T>(ys.begin(), ys.end()), y);
  auto const weight = to_device(queue, "weight", weights);
  ad::evaluate(queue, "nonlinear", {cells, rows}, NonlinearKernel{}, x, in_scratch(k), weight, 3.0,
               output(y));

  for (std::int64_t element = 0; element < x.size(); ++element) {
    double const *a = &xs[element * width], *b = &ks[element / rows * width];
    double const factor = 3 * weights[element % rows] * std::exp(b[n]);
    for (int i = 0; i < n; ++i)
      ys[element * width + i] += factor * (std::cos(a[n]) * a[i] + std::sin(a[n]) * b[i]);
    ys[element * width + n] += factor * std::sin(a[n]);
  }
  std::vector<T> const found = download(queue, y);
  EXPECT_LE(reference::relative_error(std::vector<double>(found.begin(), found.end()), ys),
            40 * std::numeric_limits<T>::epsilon())
      << n << " derivatives";
}

TEST(Evaluate, adds_each_derivative_of_a_nonlinear_kernel_once) {
  Queue const queue;
  for (int n : {0, 1, 2, 3, 5, 8, 13, 50, 131, 1000})
    expect_nonlinear(queue, Array2(queue, "x", {41, 3}, n), Array2(queue, "y", {41, 3}, n));
}

TEST(Evaluate, does_so_for_floats_with_any_remainder_of_their_wider_chunks) {
  Queue const queue;
  using Floats = DualArray<float, 2>;
  for (int n : {15, 16, 17, 18, 19, 131, 1000})
    expect_nonlinear(queue, Floats(queue, "x", {41, 3}, n), Floats(queue, "y", {41, 3}, n));
}

TEST(Evaluate, works_in_the_callers_memory) {
  Queue const queue;
  for (int n : {0, 1, 11, 70}) {
    Kokkos::View<double***, Kokkos::LayoutLeft> const left("left", 41, 3, n + 1);
    Kokkos::View<double***, Kokkos::LayoutRight> const right("right", 41, 3, n + 1),
        other("other", 41, 3, n + 1);
    expect_nonlinear(queue, Array2(left, ad::ValueAt::last), Array2(right, ad::ValueAt::first));
    expect_nonlinear(queue, Array2(right, ad::ValueAt::last), Array2(left, ad::ValueAt::first));
    expect_nonlinear(queue, Array2(right, ad::ValueAt::first), Array2(other, ad::ValueAt::last));

    // Two arrays interleaved in padded records.
    int const record = 2 * n + 5;
    auto const records = allocate<double>(queue, "records", 41 * 3 * record);
    expect_nonlinear(queue, Array2(records.data(), {41, 3}, n, {record, 41 * record}, 0, 4, 2),
                     Array2(records.data(), {41, 3}, n, {record, 41 * record}, 1, 5, 2));
  }
}

TEST(Evaluate, a_constant_in_a_dual_scales_every_derivative) {
  Queue const queue;
  for (int n = 0; n <= 70; ++n) {
    DualArray<float, 1> const x(queue, "x", {300}, n), y(queue, "y", {300}, n);
    upload(queue, std::vector<float>(300 * (n + 1), 1), x);
    ad::evaluate(queue, "twice", {300}, TwiceKernel{}, x, output(y));
    EXPECT_EQ(download(queue, y), std::vector<float>(300 * (n + 1), 2)) << n << " derivatives";
  }
}

TEST(Evaluate, an_input_that_may_be_constant_is_plain_numbers_when_it_is) {
  Queue const queue;
  DualArray<double, 1> const x(queue, "x", {2}, 2), y(queue, "y", {2}, 2),
      variable(queue, "variable", {2}, 2), constant(queue, "constant", {2}, 0), other(queue, "other", {2}, 1);
  upload(queue, {1, 0, 3, 0, 1, 4}, x);
  upload(queue, {0, 1, 2, 0, 1, 5}, variable);
  upload(queue, {2, 5}, constant);
  auto const scale = [&](DualArray<double, 1> const& k) {
    ad::evaluate(queue, "scale", {2}, ScaleKernel{}, maybe_constant(k), x, output(y));
  };
  expect_warm_call(queue, 1, [&] { scale(constant); });
  EXPECT_EQ(download(queue, y), (std::vector<double>{2, 0, 106, 0, 5, 120}));
  scale(variable);
  EXPECT_EQ(download(queue, y), (std::vector<double>{2, 3, 6, 0, 9, 20}));
  expect_refusal([&] { scale(other); }, {"argument 1 'other'"});
}

TEST(Evaluate, refuses_what_would_be_silently_wrong) {
  Queue const queue;
  DualArray<float, 1> const three(queue, "three", {4}, 3), two(queue, "two", {4}, 2),
      none(queue, "none", {4}, 0);
  auto const twice = [&](int cells, auto const& x, auto const& y) {
    return [=] { ad::evaluate(queue, "twice", {cells}, TwiceKernel{}, x, output(y)); };
  };
  expect_refusal(twice(4, three, two),
                 {"twice", "argument 1 'three' (4, 3 derivatives)", "argument 2 'two'"});
  expect_refusal(twice(4, two, three), {"'three'", "'two'"});
  expect_refusal(twice(4, three, none), {"'none' (4, 0 derivatives)"});
  expect_refusal(twice(4, two, two), {"overlaps argument 1"});
  auto const memory = allocate<float>(queue, "memory", 15);
  auto const starting_at = [&](int first) {
    return DualArray<float, 1>(memory.data() + first, {4}, 2, {3}, 2, 0);
  };
  expect_refusal(twice(4, starting_at(0), starting_at(3)), {"overlaps argument 1"});
  expect_refusal(twice(4, starting_at(3), starting_at(0)), {"overlaps argument 1"});
  // The stride forgets the value, or is missing.
  expect_refusal(twice(4, two, DualArray<float, 1>(memory.data(), {4}, 2, {2}, 2, 0)),
                 {"argument 2", "in one place"});
  expect_refusal(twice(4, two, DualArray<float, 1>(memory.data(), {4}, 2, {0}, 2, 0)),
                 {"argument 2", "in one place"});
  expect_refusal([&] { copy(queue, starting_at(0), starting_at(3)); }, {"overlaps"});
  expect_refusal([&] { copy(queue, two, DualArray<float, 1>(memory.data(), {4}, 2, {2}, 2, 0)); },
                 {"in one place"});
  expect_refusal(twice(5, none, two), {"'two'", "5 cells"});
  expect_refusal([&] { ad::evaluate(queue, "twice", {4}, TwiceKernel{}, ad::values(two), output(two)); },
                 {"overlaps argument 1 (a View)"});
  expect_refusal(twice(-1, none, two), {"-1 cells"});

  Array2 const x(queue, "x", {5, 1}, 1), y(queue, "y", {5, 1}, 1);
  DualArray<double, 1> const k(queue, "k", {4}, 1);
  expect_refusal(
      [&] {
        ad::evaluate(queue, "short", {5}, NonlinearKernel{}, x, in_scratch(k), Span<double>(), 1.0,
                     output(y));
      },
      {"'k'", "5 cells"});
}

TEST(DualArray, kernels_reach_values_and_derivatives) {
  Queue const queue;
  for (int n : {2, 9}) {
    Array2 const x(queue, "x", {2, 3}, n);
    detail::launch(queue, 2, SeedKernel{x});
    std::vector<double> expected(6 * (n + 1));
    std::vector<double> const values{0, 1, 2, 10, 11, 12};
    for (int element = 0; element < 6; ++element) {
      if (element % 3 < n) expected[element * (n + 1) + element % 3] = 1;
      expected[element * (n + 1) + n] = values[element];
    }
    EXPECT_EQ(download(queue, x), expected);

    auto const flat = allocate<double>(queue, "flat", 6);
    expect_warm_call(queue, 1, [&] { copy_values(queue, x, flat); });
    EXPECT_EQ(to_host(queue, flat), values);
    EXPECT_EQ(download(queue, DualArray<double const, 2>(ad::values(x))), values);
  }
}

TEST(DualArray, wraps_with_the_value_first_or_last) {
  Queue const queue;
  auto const memory = to_device<double>(queue, "memory", {1, 2, 3, 4, 5, 6});
  using Numbers = std::vector<double>;
  using Array1 = DualArray<double, 1>;
  Kokkos::View<double**, Kokkos::LayoutRight> const right(memory.data(), 2, 3);
  Kokkos::View<double**, Kokkos::LayoutLeft> const left(memory.data(), 2, 3);
  EXPECT_EQ(download(queue, Array1(right, ad::ValueAt::last)), (Numbers{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(download(queue, Array1(right, ad::ValueAt::first)), (Numbers{2, 3, 1, 5, 6, 4}));
  EXPECT_EQ(download(queue, Array1(left, ad::ValueAt::last)), (Numbers{1, 3, 5, 2, 4, 6}));
  EXPECT_EQ(download(queue, Array1(memory.data(), {2}, 2, {1}, 0, 4, -2)), (Numbers{5, 3, 1, 6, 4, 2}));

  using D = Dual<double, 2>;
  auto const duals = to_device<D>(queue, "duals", {D::variable(7, 1), 2 * D::variable(4, 0)});
  EXPECT_EQ(download(queue, Array1(duals)), (Numbers{0, 1, 7, 2, 0, 8}));
  EXPECT_EQ(download(queue, DualArray<double const, 1>(Span<D const>(duals))), (Numbers{0, 1, 7, 2, 0, 8}));

  Array1 const copied(queue, "copied", {6}, 1);
  copy(queue, Array1(memory), copied);
  EXPECT_EQ(download(queue, copied), (Numbers{0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6}));
}

TEST(DualArray, refuses_bad_shapes_and_changes_nothing) {
  Queue const queue;
  DualArray<double, 1> const three(queue, "three", {1}, 3), two(queue, "two", {1}, 2),
      longer(queue, "longer", {2}, 2);
  upload(queue, {1, 2, 3}, two);
  expect_refusal([&] { copy(queue, three, two); },
                 {"'three' (1, 3 derivatives)", "'two' (1, 2 derivatives)"});
  expect_refusal([&] { copy(queue, longer, two); }, {"'longer' (2, "});
  expect_refusal([&] { upload(queue, {1, 2}, two); }, {"got 2 numbers, need 3"});
  expect_refusal([&] { copy_values(queue, two, Span<double>()); }, {"0 entries, need 1"});
  EXPECT_EQ(download(queue, two), (std::vector<double>{1, 2, 3}));

  expect_refusal([&] { Array2(queue, "bad", {2, -3}, 1); }, {"'bad'", "-3"});
  expect_refusal([&] { Array2(queue, "bad", {2, 3}, -1); }, {"derivative count", "-1"});
  expect_refusal<OutOfMemory>([&] { Array2(queue, "huge", {2'000'000'000, 2'000'000'000}, 1000); }, {"huge"});
}
}  // namespace
}  // namespace trowel::test
