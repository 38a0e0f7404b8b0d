#include <dg/border.hpp>
#include <dg/border_kernels.hpp>
#include <trowel/core/detail/sort.hpp>
#include <trowel/distributed/detail/collectives.hpp>

namespace trowel::dg::detail {
Border::Border(Queue const& queue, Tree const& tree, int degree, int variables, Crew const& crew)
    : dimension_(tree.dimension()),
      degree_(degree),
      variables_(variables),
      elements_(
          DistributedScatter::for_ghosts(queue, tree.communicator(), tree.element_count(), tree.ghosts())) {
  Sides const sides{tree};
  std::int64_t const ghost_sides = std::int64_t{sides.faces()} * tree.ghosts().extent_int(0);
  sent_ = select(queue, "trowel::dg::sent_faces", sides.own_count(), IsSent{sides});
  std::int64_t const sent_count = sent_.extent_int(0);
  auto const numbers = tabulate<std::int64_t>(queue, "trowel::dg::face_numbers",
                                              sides.own_count() + ghost_sides, Constant<int>{-1});
  auto const is_received = tabulate<bool>(queue, "trowel::dg::is_received", ghost_sides, Constant<int>{0});
  launch(queue, sent_count,
         NoteSentKernel{sides, sent_, distributed::sum_before(tree.communicator(), sent_count), numbers,
                        is_received});
  Kokkos::View<std::int64_t**, Kokkos::LayoutRight> const by_element(numbers.data(), elements_.to_extent(),
                                                                     sides.faces());
  elements_.forward(queue, by_element, by_element);

  // In the order of the ghosts, so each neighbour's message fills one stretch.
  auto const received = positions_of(queue, "trowel::dg::received_faces", is_received);
  auto const sources = allocate<std::int64_t>(queue, "trowel::dg::face_sources", received.extent(0));
  auto const slots = allocate<int>(queue, "trowel::dg::face_slots", ghost_sides);
  launch(queue, received.extent_int(0),
         NoteReceivedKernel{received, numbers.data() + sides.own_count(), sources, slots});
  faces_.emplace(queue, tree.communicator(), DistributedSet::global(sent_count, sources),
                 IndexSet(sources.extent(0)));
  outgoing_ = allocate_view<Rows>(queue, "trowel::dg::outgoing_faces", sent_count,
                                  node_count(dimension_ - 1, degree) * variables);

  neighbors_ =
      tabulate<Neighbor>(queue, "trowel::dg::neighbors", sides.own_count(), RedirectedNeighbor{sides, slots});
  shared_mortars_ = tabulate<Mortar>(queue, "trowel::dg::shared_mortars",
                                     tree.mortar_count() - TreeAccess::inner_mortar_count(tree),
                                     RedirectedMortar{sides, slots});
  inner_sets_ = select(queue, "trowel::dg::inner_sets", crew.set_count,
                       SetWaits{sides, crew.set_size, crew.shift, false});
  outer_sets_ = select(queue, "trowel::dg::outer_sets", crew.set_count,
                       SetWaits{sides, crew.set_size, crew.shift, true});
}

PendingScatter Border::begin_faces(Queue const& queue, double const* u, double* received) {
  GatherFacesKernel const gather_faces{
      sent_.data(),    2 * dimension_, degree_ + 1, node_count(dimension_ - 1, degree_), variables_, u,
      outgoing_.data()};
  launch(queue, std::int64_t{sent_.extent_int(0)} * gather_faces.items_per_side(), gather_faces);
  return faces_->begin(queue, outgoing_, Rows(received, received_count(), outgoing_.extent(1)));
}

PendingScatter Border::begin_elements(Queue const& queue, Span<double> const& values) {
  return elements_.begin(queue, values, values);
}
}  // namespace trowel::dg::detail
