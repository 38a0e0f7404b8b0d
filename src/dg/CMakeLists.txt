trowel_add_module(dg adaptation.cpp advection.cpp border.cpp column_sums.cpp diagnostics.cpp discretization.cpp euler.cpp
                  mortar_plan.cpp partition.cpp read_checkpoint.cpp right_hand_side.cpp tree.cpp volume_plan.cpp
                  write_checkpoint.cpp)
# Reading Kokkos once is most of the time that the small sources take to compile.
set_target_properties(trowel_dg PROPERTIES UNITY_BUILD ON)
set_source_files_properties(euler.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
