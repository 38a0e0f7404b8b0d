trowel_add_module(qr analysis.cpp arena.cpp blas.cpp conditioning.cpp device.cpp engine.cpp factors.cpp
                  front_tree.cpp interface.cpp matrix.cpp ordering.cpp repair.cpp scheduler.cpp solve.cpp
                  solver.cpp)
target_link_libraries(trowel_qr PUBLIC Kokkos::kokkoskernels PRIVATE ${CMAKE_DL_LIBS})

foreach(name amd colamd metis)
  string(TOUPPER "TROWEL_${name}" prefix)
  find_path(${prefix}_INCLUDE_DIR ${name}.h PATH_SUFFIXES suitesparse)
  find_library(${prefix}_LIBRARY ${name})
  if(NOT ${prefix}_INCLUDE_DIR OR NOT ${prefix}_LIBRARY)
    message(FATAL_ERROR "The module qr needs ${name} (Debian: libsuitesparse-dev, libmetis-dev). Add its prefix to "
                        "CMAKE_PREFIX_PATH, or set TROWEL_ENABLE_QR=OFF.")
  endif()
  target_include_directories(trowel_qr SYSTEM PRIVATE "${${prefix}_INCLUDE_DIR}")
  target_link_libraries(trowel_qr PRIVATE "${${prefix}_LIBRARY}")
endforeach()
