trowel_add_module(qr analysis.cpp arena.cpp blas.cpp conditioning.cpp device.cpp engine.cpp engine_moves.cpp
                  engine_panels.cpp factor_store.cpp factors.cpp front_tree.cpp interface.cpp matrix.cpp
                  ordering.cpp repair.cpp scheduler.cpp solve.cpp solver.cpp)
target_link_libraries(trowel_qr PUBLIC Kokkos::kokkoskernels PRIVATE ${CMAKE_DL_LIBS})

foreach(name AMD COLAMD METIS)
  target_include_directories(trowel_qr SYSTEM PRIVATE "${TROWEL_${name}_INCLUDE_DIR}")
  target_link_libraries(trowel_qr PRIVATE "${TROWEL_${name}_LIBRARY}")
endforeach()
