// Counts the cells around each node of a line, with Trowel's calls and a kernel of its own on one queue.
#include <trowel/fields.hpp>
#include <trowel/scatter.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  int const cells = 1000;
  Kokkos::View<int*> const node_of_corner("node_of_corner", 2 * cells);
  Kokkos::View<double*> const at_corners("at_corners", 2 * cells), at_nodes("at_nodes", cells + 1);

  trowel::Queue const queue;
  Kokkos::parallel_for(
      "number_corners", Kokkos::RangePolicy<>(queue.space(), 0, 2 * cells),
      KOKKOS_LAMBDA(int corner) { node_of_corner(corner) = (corner + 1) / 2; });
  trowel::ScatterPlan plan(queue, trowel::IndexSet(at_corners.size(), trowel::Stride(0, 1, 2 * cells)),
                           trowel::IndexSet(at_nodes.size(), node_of_corner));

  trowel::fill(queue, {{at_corners, 1}, {at_nodes, 0}});
  plan.forward(queue, at_corners, at_nodes, trowel::Combine::add);

  auto const counts = trowel::to_host(queue, at_nodes);
  std::printf("on %s: %g cell at an end, %g inside\n", trowel::backend_name().c_str(), counts[0], counts[1]);
  return counts[0] == 1 && counts[1] == 2 && counts[cells] == 1 ? 0 : 1;
}
