#include <reference/ad.hpp>
#include <support/support.hpp>
#include <trowel/ad/advection.hpp>
#include <trowel/ad/transfer.hpp>

#include <limits>

namespace trowel::ad {
namespace {
using reference::Advection;

struct AdvectionArrays {
  Queue queue;
  DualArray<double, 3> flux;
  DualArray<double, 4> wgb;
  DualArray<double, 2> src;
  DualArray<double, 3> wbs;
  DualArray<double, 2> residual;

  explicit AdvectionArrays(Advection const& in)
      : flux(queue, "flux", {in.cells, in.points, in.dimensions}, in.derivatives),
        wgb(queue, "wgb", {in.cells, in.basis, in.points, in.dimensions}, in.derivatives),
        src(queue, "src", {in.cells, in.points}, in.derivatives),
        wbs(queue, "wbs", {in.cells, in.basis, in.points}, in.derivatives),
        residual(queue, "result", {in.cells, in.basis}, in.derivatives) {
    upload(queue, in.flux, flux);
    upload(queue, in.wgb, wgb);
    upload(queue, in.src, src);
    upload(queue, in.wbs, wbs);
  }

  void run(AdvectionVariant variant) const {
    advection_residual(queue, flux, wgb, src, wbs, residual, variant);
  }

  void expect_residual_of(Advection const& in) const {
    std::vector<double> const expected = reference::advection_residual(in);
    for (AdvectionVariant const variant : {AdvectionVariant::team, AdvectionVariant::team_scratch}) {
      upload(queue, std::vector<double>(expected.size(), std::numeric_limits<double>::quiet_NaN()), residual);
      run(variant);
      EXPECT_LE(reference::relative_error(download(queue, residual), expected), 1e-13)
          << "variant " << static_cast<int>(variant) << ", wgb " << describe(wgb.info());
    }
  }
};

void expect_advection(Advection const& shape) {
  Advection const input = reference::random_advection(shape, 1);
  AdvectionArrays(input).expect_residual_of(input);
}

/// Replaces `array` by its values alone, and zeroes the derivatives in `numbers`.
template <int Rank>
void drop_derivatives(Queue const& queue, std::vector<double>& numbers, DualArray<double, Rank>& array,
                      typename DualArray<double, Rank>::PerIndex const& extents) {
  std::size_t const width = array.derivative_count() + 1;
  std::vector<double> constants;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i % width == width - 1) {
      constants.push_back(numbers[i]);
    } else {
      numbers[i] = 0;
    }
  }
  array = DualArray<double, Rank>(queue, "constants", extents, 0);
  upload(queue, constants, array);
}

TEST(Advection, matches_the_reference_for_any_derivative_count) {
  for (int derivatives : {0, 1, 2, 3, 4, 5, 7, 8, 9, 16, 31, 32, 33, 50, 64, 65, 129, 200, 1000, 1031})
    expect_advection({3, 8, 8, 3, derivatives});
}

TEST(Advection, matches_the_reference_for_any_extents) {
  for (int derivatives : {1, 6, 19, 37}) {
    for (int cells : {0, 1, 77}) expect_advection({cells, 3, 4, 2, derivatives});
    expect_advection({5, 27, 27, 3, derivatives});
    expect_advection({9, 1, 1, 1, derivatives});
    expect_advection({2, 300, 2, 5, derivatives});
    expect_advection({4, 0, 3, 3, derivatives});
    expect_advection({4, 3, 0, 3, derivatives});
    expect_advection({4, 3, 3, 0, derivatives});
  }
}

TEST(Advection, matches_the_reference_on_a_large_mesh) { expect_advection({20011, 4, 2, 3, 5}); }

TEST(Advection, works_when_a_cell_crowds_or_exceeds_scratch) {
  for (int points : {125, 400, 3000}) expect_advection({2, 3, points, 3, 21});
}

TEST(Advection, inputs_without_derivatives_are_constants) {
  for (int derivatives : {1, 5, 50}) {
    for (int basis : {1, 4, 7}) {
      Advection input = reference::random_advection({37, basis, 5, 3, derivatives}, 2);
      AdvectionArrays arrays(input);
      drop_derivatives(arrays.queue, input.wgb, arrays.wgb, {37, basis, 5, 3});
      arrays.expect_residual_of(input);
      drop_derivatives(arrays.queue, input.wbs, arrays.wbs, {37, basis, 5});
      arrays.expect_residual_of(input);
      drop_derivatives(arrays.queue, input.src, arrays.src, {37, 5});
      arrays.expect_residual_of(input);
    }
  }
}

TEST(Advection, takes_the_basis_as_plain_views) {
  for (int dimensions : {2, 3}) {
    Advection input = reference::random_advection({37, 4, 5, dimensions, 9}, 2);
    AdvectionArrays arrays(input);
    drop_derivatives(arrays.queue, input.wgb, arrays.wgb, {37, 4, 5, dimensions});
    drop_derivatives(arrays.queue, input.wbs, arrays.wbs, {37, 4, 5});
    auto const wgb = allocate_view<Kokkos::View<double****, Kokkos::LayoutLeft>>(arrays.queue, "wgb", 37, 4,
                                                                                 5, dimensions);
    copy(arrays.queue, arrays.wgb, DualArray<double, 4>(wgb));
    auto const run = [&] {
      advection_residual(arrays.queue, arrays.flux, wgb, arrays.src, values(arrays.wbs), arrays.residual);
    };
    test::expect_warm_call(arrays.queue, 1, run);
    EXPECT_LE(reference::relative_error(download(arrays.queue, arrays.residual),
                                        reference::advection_residual(input)),
              1e-13);
  }
}

TEST(Advection, mismatches_are_refused_and_change_nothing) {
  Advection const input = reference::random_advection({2, 3, 4, 2, 3}, 3);
  AdvectionArrays const good(input);
  good.run(AdvectionVariant::team);
  std::vector<double> const before = download(good.queue, good.residual);

  AdvectionArrays bad = good;
  bad.wgb = DualArray<double, 4>(good.queue, "wide", {2, 3, 4, 3}, 3);
  test::expect_refusal([&] { bad.run(AdvectionVariant::team); },
                       {"wgb 'wide' (2 x 3 x 4 x 3", "need (2 x 3 x 4 x 2"});
  bad = good;
  bad.src = DualArray<double, 2>(good.queue, "short", {2, 4}, 2);
  test::expect_refusal([&] { bad.run(AdvectionVariant::team_scratch); },
                       {"src 'short'", "2 derivatives", "3 derivatives"});
  EXPECT_EQ(download(good.queue, good.residual), before);
}

TEST(Advection, warm_call_is_one_launch) {
  AdvectionArrays const arrays(reference::random_advection({5, 8, 8, 3, 50}, 4));
  for (AdvectionVariant const variant : {AdvectionVariant::team, AdvectionVariant::team_scratch})
    test::expect_warm_call(arrays.queue, 1, [&] { arrays.run(variant); });
}
}  // namespace
}  // namespace trowel::ad
