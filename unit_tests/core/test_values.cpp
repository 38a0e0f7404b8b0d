#include <support/blocker.hpp>
#include <support/support.hpp>
#include <trowel/core/detail/launch.hpp>

namespace trowel::test {
struct PlainMathKernel {
  static constexpr char const* label = "test::plain_math";
  Span<double> results;

  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/) const {
    results(0) = math::abs(-0.5);
    results(1) = math::sqrt(9);
    results(2) = math::pow(-2.0F, 3);
    results(3) = math::hypot(3, 4.0);
    results(4) = math::fma(2, 3.0, 1);
    results(5) = math::clamp(7, 0.5, 2.5);
    results(6) = math::copysign(2, -0.0);
    results(7) = math::isnan(math::log(-1.0)) && math::isinf(math::exp(1e9)) && math::isfinite(1);
  }
};

TEST(Math, takes_mixed_plain_scalars_in_a_kernel) {
  Queue const queue;
  auto const results = allocate<double>(queue, "test::results", 8);
  detail::launch(queue, 1, PlainMathKernel{results});
  EXPECT_EQ(to_host(queue, results), (std::vector<double>{0.5, 3, -8, 5, 7, 2.5, -2, 1}));
  static_assert(std::is_same_v<decltype(math::sin(1.0F)), float>);
  static_assert(std::is_same_v<decltype(math::abs(-1)), int>);
}

TEST(Real3, is_a_vector) {
  Real3 const a{1, 2, 3}, b{4, 6, 8};
  EXPECT_EQ(2 * a - b / 2 + -a * 3, (Real3{-3, -5, -7}));
  EXPECT_EQ(dot(a, b), 40);
  EXPECT_EQ(cross(a, b), (Real3{-2, 4, -2}));
  EXPECT_EQ(a[0] + 10 * a[1] + 100 * a[2], 321);
  static_assert(std::is_trivially_copyable_v<Real3> && sizeof(Real3) == 3 * sizeof(double));
}

TEST(Memory, an_impossible_allocation_names_its_label) {
  Queue const queue;
  expect_refusal<OutOfMemory>([&] { allocate<double>(queue, "test::wraps_around", std::size_t{1} << 61); },
                              {"test::wraps_around"});
  expect_refusal([&] { allocate<double>(queue, "test::negative", static_cast<std::size_t>(-3)); },
                 {"test::negative", "-3"});
#ifndef __SANITIZE_ADDRESS__  // The sanitizer ends the program instead of failing the allocation.
  // compute-sanitizer, which runs with blocking launches, counts the refused call as an error.
  if (!detail::on_gpu || launches_are_asynchronous()) {
    expect_refusal<OutOfMemory>([&] { allocate<double>(queue, "test::huge", std::size_t{1} << 50); },
                                {"test::huge", "9007199254740992 bytes"});
  }
#endif
  EXPECT_EQ(to_host(queue, to_device(queue, "test::after", std::vector<int>{4, 2})),
            (std::vector<int>{4, 2}));
}

TEST(Memory, to_host_refuses_a_view_with_gaps) {
  Queue const queue;
  auto const table = allocate_view<Kokkos::View<int**, Kokkos::LayoutRight>>(queue, "test::table", 3, 2);
  expect_refusal([&] { to_host(queue, Kokkos::subview(table, Kokkos::ALL, 0)); },
                 {"test::table", "contiguous"});
}

TEST(Errors, a_parse_error_names_file_and_line) {
  EXPECT_STREQ(ParseError("a.msh", 7, "no nodes").what(), "a.msh:7: no nodes");
  EXPECT_STREQ(ParseError("a.msh", 0, "at byte 9").what(), "a.msh: at byte 9");
}
}  // namespace trowel::test
