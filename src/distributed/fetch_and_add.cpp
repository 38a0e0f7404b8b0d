// Each target's owner collects a value for each of its pairs, adds them in order, and returns what each pair
// saw.
#include <distributed/engine.hpp>
#include <distributed/routing.hpp>
#include <scatter/checks.hpp>
#include <scatter/state.hpp>
#include <trowel/distributed/fetch_and_add.hpp>

namespace trowel {
struct DistributedFetchAndAdd::Plans {
  std::size_t destination_extent;
  DistributedScatter collect, hand_back;
  std::unique_ptr<ScatterPlan> add = {};
  Span<char> workspace = {};
};

DistributedFetchAndAdd::DistributedFetchAndAdd(Queue const& queue, Communicator const& communicator,
                                               DistributedSet const& from, DistributedSet const& to) {
  auto const transport = detail::distributed::make_transport(communicator);
  std::vector<std::int64_t> source_ranks, sources, targets, listers, positions;
  for (auto const& pair : route_pairs(queue, *transport, from.description(), to.description())) {
    if (pair.to.rank != communicator.rank()) continue;
    source_ranks.push_back(pair.from.rank);
    sources.push_back(pair.from.index);
    targets.push_back(pair.to.index);
    listers.push_back(pair.listed.rank);
    positions.push_back(pair.listed.index);
  }
  IndexSet const slots(targets.size());
  std::size_t const extent = to.description().extent, listed = to.description().indices.size();
  plans_ = std::make_unique<Plans>(
      Plans{extent,
            {queue, communicator, DistributedSet::on_ranks(from.description().extent, source_ranks, sources),
             slots},
            {queue, communicator, slots, DistributedSet::on_ranks(listed, listers, positions)}});
  transport->all_or_none(
      [&] { plans_->add = std::make_unique<ScatterPlan>(queue, slots, IndexSet(extent, targets)); });
}

DistributedFetchAndAdd::DistributedFetchAndAdd(DistributedFetchAndAdd&&) noexcept = default;
DistributedFetchAndAdd& DistributedFetchAndAdd::operator=(DistributedFetchAndAdd&&) noexcept = default;
DistributedFetchAndAdd::~DistributedFetchAndAdd() = default;

void DistributedFetchAndAdd::fetch(Queue const& queue, Transfer const& transfer,
                                   detail::scatter::Array const& fetched) {
  using namespace detail::scatter;
  if (!plans_) throw InvalidArgument("trowel::DistributedFetchAndAdd: the plan has been moved from");
  char const* const call = "DistributedFetchAndAdd::run";
  check_arrays(call, {&transfer, 1}, plans_->collect.from_extent(), plans_->destination_extent, Combine::add);
  check_fetched(call, transfer, fetched, plans_->hand_back.to_extent());

  auto const& [type, source, destination] = transfer.arrays();
  std::size_t const slots = plans_->collect.to_extent();
  std::int64_t const stride = type.bytes() * static_cast<std::int64_t>(source.columns);
  if (plans_->workspace.size() < 2 * slots * stride) {
    queue.fence("trowel::distributed::grow_workspace");
    plans_->workspace = allocate<char>(queue, "trowel::distributed::fetch_workspace", 2 * slots * stride);
  }
  Array const values{{plans_->workspace.data(), stride, type.bytes()}, slots, source.columns, {}};
  Array before = values;
  before.layout.data += slots * stride;

  // Once the destination has changed, a call that failed could not be repeated.
  Transfer const answer(ArrayPair{type, before, fetched});
  plans_->hand_back.engine().reserve(queue, detail::scatter::Direction::forward, {&answer, 1});

  plans_->collect.forward(queue, {Transfer(ArrayPair{type, source, values})});
  PlanAccess::fetch(*plans_->add, queue, Transfer(ArrayPair{type, values, destination}), before);
  plans_->hand_back.forward(queue, {answer});
}
}  // namespace trowel
