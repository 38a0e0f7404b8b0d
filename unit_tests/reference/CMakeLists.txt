# Plain sequential versions of the kernels, for the tests, the benchmarks and the tour. They use no Kokkos.
add_library(trowel_reference STATIC ad.cpp data.cpp dg_mortar.cpp dg_operators.cpp dg_tree.cpp materials.cpp
                                    materials_model.cpp qr.cpp)
trowel_configure_target(trowel_reference)
target_include_directories(trowel_reference PUBLIC "${PROJECT_SOURCE_DIR}/unit_tests")
