trowel_add_module(fem assembler.cpp conditions.cpp contract.cpp element.cpp gather.cpp graph.cpp numbering.cpp plan.cpp
                  space.cpp)
target_link_libraries(trowel_fem PUBLIC Kokkos::kokkoskernels)
# Most of each source's compile time is Kokkos's headers.
set_target_properties(trowel_fem PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
