trowel_add_module(fem across_ranks.cpp arrange.cpp assembler.cpp binding.cpp conditions.cpp contract.cpp element.cpp
                  evaluation.cpp gather.cpp gather_matrix.cpp graph.cpp numbering.cpp plan.cpp regions.cpp space.cpp
                  triplets.cpp)
target_link_libraries(trowel_fem PUBLIC Kokkos::kokkoskernels)
# Most of each source's compile time is Kokkos's headers.
set_target_properties(trowel_fem PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
