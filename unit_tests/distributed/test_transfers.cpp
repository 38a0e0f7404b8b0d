// Handles, the order of messages, and what a transfer costs.
#include <distributed/ranks.hpp>

#include <algorithm>
#include <chrono>
#include <thread>

#if TROWEL_HAS_MPI
namespace {
int messages_sent = 0;
}

// MPI's profiling interface lets a program stand in for any of its functions.
extern "C" int MPI_Isend(void const* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                         MPI_Request* request) {
  ++messages_sent;
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
#endif

namespace trowel::test {
struct AppendDigit {
  KOKKOS_FUNCTION short operator()(short old, short digit) const {
    return static_cast<short>(10 * old + digit);
  }
};

namespace {
using DistributedTransfer = OnRanks;

void delay_if(bool is_late) {
  if (is_late) std::this_thread::sleep_for(std::chrono::microseconds(200));
}

TEST_F(DistributedTransfer, several_in_flight_end_in_any_order) {
  // Long enough that MPI does not buffer the messages, and that a CPU keeps them in huge pages.
  int const count = 40'000;
  DistributedScatter plan(queue, comm, DistributedSet::global(count, Stride(next * count, 1, count)),
                          IndexSet(count));
  for (int round = 0; round < 2; ++round) {
    auto const x = upload(List(count, rank)), a = upload(List(count)), b = upload(List(count, 7)),
               c = upload(List(count));
    auto const later = upload(List(count, 100 + rank));
    PendingScatter first = plan.begin(queue, x, a);
    detail::copy_bytes_on_device(queue, later.data(), x.data(), count * sizeof(int));
    PendingScatter second = plan.begin(queue, x, b, Combine::add), third = plan.begin_reverse(queue, x, c);
    ((rank + round) % 2 == 0 ? third : first).end();
    for (PendingScatter* pending : {&second, &first, &third}) pending->end();
    EXPECT_TRUE(download(a) == List(count, next));
    EXPECT_TRUE(download(b) == List(count, 107 + next));
    EXPECT_TRUE(download(c) == List(count, 100 + previous));
  }
}

TEST_F(DistributedTransfer, a_dropped_handle_completes_even_after_its_plan) {
  auto const x = upload(List{rank}), a = upload(List{-1}), b = upload(List{-1});
  {
    PendingScatter pending = ring().begin(queue, x, a);
    pending = ring().begin_reverse(queue, x, b);
    EXPECT_EQ(download(a), List{next});
  }
  EXPECT_EQ(download(b), List{previous});
}

TEST_F(DistributedTransfer, many_arrays_travel_in_one_message) {
  DistributedScatter plan(queue, comm, DistributedSet::global(2, List{2 * next + 1, 2 * next}), IndexSet(2));
  auto const values = [](int r) {
    return std::vector<double>{r + 0.1, r + 0.2, r + 0.3, r + 0.4, r + 0.5, r + 0.6};
  };
  auto const reals = upload(values(rank)), vectors = upload(values(-1)), columns = upload(values(-1));
  auto const kinds = upload(List{rank, -rank}), new_kinds = upload(List{9, 9});
  auto const as_vectors = [](Span<double> const& view) {
    return Span<Real3>(reinterpret_cast<Real3*>(view.data()), 2);
  };
  using Columns = Kokkos::View<double**, Kokkos::LayoutLeft>;
#if TROWEL_HAS_MPI
  messages_sent = 0;
#endif
  plan.forward(queue, {{kinds, new_kinds},
                       {as_vectors(reals), as_vectors(vectors)},
                       {Columns(reals.data(), 2, 3), Columns(columns.data(), 2, 3)}});
#if TROWEL_HAS_MPI
  EXPECT_EQ(messages_sent, size > 1 ? 1 : 0);
#endif
  auto const v = values(next);
  EXPECT_EQ(download(new_kinds), (List{-next, next}));
  EXPECT_EQ(download(vectors), (std::vector{v[3], v[4], v[5], v[0], v[1], v[2]}));
  EXPECT_EQ(download(columns), (std::vector{v[1], v[0], v[3], v[2], v[5], v[4]}));
}

TEST_F(DistributedTransfer, bytes_travel_beside_wider_values) {
  using Bytes = std::vector<std::uint8_t>;
  auto plan = DistributedScatter::for_ghosts(queue, comm, 1, List{previous, next});
  auto const flags = upload(Bytes(3, rank));
  auto const reals = upload(std::vector(3, rank + 0.5));
  plan.forward(queue, {{flags, flags}, {reals, reals}});
  List const expected{rank, previous, next};
  EXPECT_EQ(download(flags), Bytes(expected.begin(), expected.end()));
  EXPECT_EQ(download(reals), (std::vector{rank + 0.5, previous + 0.5, next + 0.5}));
}

TEST_F(DistributedTransfer, strided_sets_store_nothing_and_lists_little) {
  int const count = 3000;
  auto const bytes_from = [&](DistributedSet const& from) {
    return DistributedScatter(queue, comm, from, IndexSet(count)).index_bytes();
  };
  EXPECT_EQ(bytes_from(DistributedSet::global(2 * count, Stride(2 * count * next, 2, count))), 0U);
  List list = reference::Random(2).indices(count, 2 * count);
  for (int& index : list) index += 2 * count * next;
  std::size_t const bytes = bytes_from(DistributedSet::global(2 * count, list));
  EXPECT_GE(bytes, 4U * count);
  EXPECT_LE(bytes, 2U * 12 * count);

  // The most: lists on both sides, in which few indices repeat.
  reference::Random random(3 + rank);
  int const owned = 8 * count;
  DistributedScatter const sparse(queue, comm,
                                  DistributedSet::global(owned, random.indices(count, owned * size)),
                                  DistributedSet::global(owned, random.indices(count, owned * size)));
  EXPECT_LE(comm.sum(sparse.index_bytes()), 2 * 12 * count * size);
}

TEST_F(DistributedTransfer, reads_see_the_old_values_beside_a_busy_target) {
  // Entry 0 takes 200 entries, and entry 1 takes entry 0: only that pair reads what another writes.
  List from = spelled_out(Stride(2, 1, 200)), to(200, 0);
  from.insert(from.begin() + 77, 0);
  to.insert(to.begin() + 77, 1);
  List const x = spelled_out(Stride(5, 3, 202));
  for (bool is_reverse : {false, true}) {
    auto const same = upload(x);
    DistributedScatter plan(queue, comm, IndexSet(202, from), IndexSet(202, to));
    (is_reverse ? plan.begin_reverse(queue, same, same, Combine::add)
                : plan.begin(queue, same, same, Combine::add))
        .end();
    EXPECT_EQ(download(same),
              expected_scatter(is_reverse ? to : from, is_reverse ? from : to, x, x, Combine::add));
  }
}

TEST_F(DistributedTransfer, results_do_not_depend_on_the_order_of_arrival) {
  // All ranks write to one entry of rank 1, so that its own pair is among the others.
  int const owner = 1 % size;
  DistributedScatter plan(queue, comm, IndexSet(1), DistributedSet::global(1, List{owner}));
  double const terms[] = {1e16, 1, -1e16, 1};
  double sum = 0;
  short digits = 0;
  for (int r = 0; r < size; ++r) sum += terms[r % 4];
  for (int r = 0; r < size; ++r) digits = AppendDigit{}(digits, static_cast<short>(r + 1));
  // All 24 orders of four ranks. They start together, as a sender would otherwise run rounds ahead.
  List turns = spelled_out(Stride(0, 1, size));
  for (int round = 0; round < 24; ++round) {
    auto const term = upload<double>({terms[rank % 4]}), y = upload<double>({0});
    auto const number = upload<short>({0});
    std::next_permutation(turns.begin(), turns.end());
    comm.sum(0);
    for (int turn = 0; turn < size; ++turn) delay_if(turn < turns[rank]);
    plan.forward(queue, term, y, Combine::add);
    plan.forward(queue, upload<short>({static_cast<short>(rank + 1)}), number, AppendDigit{});
    EXPECT_EQ(download(y)[0], rank == owner ? sum : 0);
    EXPECT_EQ(download(number)[0], rank == owner ? digits : 0);
  }
}

TEST_F(DistributedTransfer, local_and_remote_pairs_act_alike) {
  int const count = rank == 0 ? size : 0;
  auto const y = upload(List{10});
  DistributedScatter(queue, comm, IndexSet(1, Stride(0, 0, count)),
                     DistributedSet::global(1, Stride(0, 1, count)))
      .forward(queue, upload(List{1}), y, Combine::add);
  EXPECT_EQ(download(y), List{11});
}

TEST_F(DistributedTransfer, a_rank_that_only_receives_always_gets_the_maximum) {
  int const count = rank == 0 ? 0 : 1;
  DistributedScatter plan(queue, comm, IndexSet(count), DistributedSet::global(1 - count, List(count, 0)));
  auto const x = upload(List(count, rank));
  for (int round = 0; round < 1000; ++round) {
    auto const y = upload(List(1 - count, 0));
    plan.forward(queue, x, y, Combine::max);
    EXPECT_EQ(download(y), List(1 - count, size - 1));
  }
}

TEST_F(DistributedTransfer, a_one_way_ring_is_built_with_a_late_rank) {
  auto const x = upload(List{rank});
  for (int round = 0; round < (size == 3 ? 1000 : 25); ++round) {
    auto const y = upload(List{-1});
    delay_if(round % size == rank);
    DistributedScatter(queue, comm, IndexSet(1), DistributedSet::global(1, List{next})).forward(queue, x, y);
    EXPECT_EQ(download(y), List{previous});
  }
}

TEST_F(DistributedTransfer, a_bad_array_is_refused_before_anything_is_sent) {
  DistributedScatter plan = ring();
  auto const y = upload(List{-1});
  if (rank == 0)
    expect_refusal(
        [&] {
          plan.forward(queue, upload(List{8, 8}, "long"), y);
        },
        {"'long'", "2 entries", "needs 1"});
  plan.forward(queue, upload(List{rank}), y);
  EXPECT_EQ(download(y), List{next});
}

TEST_F(DistributedTransfer, a_refusal_names_the_call_that_was_made) {
  DistributedScatter plan = ring();
  auto const x = upload(List{8, 8}), y = upload(List{-1});
  expect_refusal([&] { plan.forward(queue, x, y); }, {"DistributedScatter::forward:"});
  expect_refusal([&] { plan.forward(queue, {{x, y}}); }, {"DistributedScatter::forward:"});
  expect_refusal([&] { plan.reverse(queue, x, y); }, {"DistributedScatter::reverse:"});
  expect_refusal([&] { plan.reverse(queue, {{x, y}}); }, {"DistributedScatter::reverse:"});
  expect_refusal([&] { plan.begin(queue, x, y); }, {"DistributedScatter::begin:"});
  expect_refusal([&] { plan.begin_reverse(queue, x, y); }, {"DistributedScatter::begin_reverse:"});
}

TEST_F(DistributedTransfer, a_warm_transfer_allocates_nothing) {
  DistributedScatter plan = ring();
  auto const x = upload(List{rank}), y = upload(List{0});
  auto const call = [&] { plan.forward(queue, x, y, Combine::add); };
  call();
  Cost const cost = cost_of(call);
  EXPECT_EQ(cost.allocations, 0);
  EXPECT_EQ(cost.launches, size == 1 ? 1 : 2);
  EXPECT_EQ(download(y), List{2 * next});
}

#if TROWEL_HAS_MPI
TEST_F(DistributedTransfer, arrays_of_another_type_on_a_neighbour_are_an_error) {
  if (size != 2) GTEST_SKIP();
  DistributedScatter plan = ring();
  auto const mismatched = [&] {
    if (rank == 0) return plan.forward(queue, upload<int>({1}), upload<int>({0}));
    plan.forward(queue, upload<double>({1}), upload<double>({0}));
  };
  expect_refusal<Error>(mismatched, {"from rank " + std::to_string(next), "wrong size"});
}

TEST_F(DistributedTransfer, a_plan_outlives_its_communicator_and_keeps_off_it) {
  if (size == 1) GTEST_SKIP();
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(comm.mpi(), 0, -rank, &reversed);
  auto plan = DistributedScatter::to_all(queue, reversed, 1);
  auto const x = upload(List{rank}), y = upload(List(size));
  PendingScatter pending = plan.begin(queue, x, y);
  MPI_Barrier(reversed);
  int has_message = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &has_message, MPI_STATUS_IGNORE);
  EXPECT_FALSE(has_message);
  pending.end();
  MPI_Comm_free(&reversed);
  plan.forward(queue, x, y, Combine::add);
  EXPECT_EQ(download(y), spelled_out(Stride(2 * (size - 1), -2, size)));
  expect_refusal([] { static_cast<void>(Communicator(MPI_COMM_NULL)); }, {"MPI_COMM_NULL"});
}
#endif
}  // namespace
}  // namespace trowel::test
