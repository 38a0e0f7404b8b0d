# The orderings and the BLAS of the module qr. Without them it is left out, so that the rest still builds.

set(trowel_missing "")
if(NOT TROWEL_HAS_METIS)
  list(APPEND trowel_missing metis)
endif()
foreach(name amd colamd)
  string(TOUPPER "TROWEL_${name}" prefix)
  find_path(${prefix}_INCLUDE_DIR ${name}.h PATH_SUFFIXES suitesparse)
  find_library(${prefix}_LIBRARY ${name})
  if(NOT ${prefix}_INCLUDE_DIR OR NOT ${prefix}_LIBRARY)
    list(APPEND trowel_missing ${name})
  endif()
endforeach()

if(NOT TROWEL_BACKEND STREQUAL CUDA)
  # In a function, since Kokkos Kernels reads BLAS_LIBRARIES as the user's choice.
  function(trowel_require_blas)
    find_package(LAPACK QUIET)
    set(TROWEL_LAPACK_LIBRARIES ${LAPACK_LIBRARIES} PARENT_SCOPE)
    if(NOT LAPACK_FOUND)
      set(trowel_missing ${trowel_missing} "a BLAS with LAPACK" PARENT_SCOPE)
    endif()
  endfunction()
  trowel_require_blas()
endif()

if(trowel_missing)
  list(JOIN trowel_missing ", " trowel_missing)
  message(WARNING "Trowel leaves out qr, which needs ${trowel_missing} (Debian: libsuitesparse-dev, libmetis-dev, "
                  "libopenblas-dev). Add their prefix to CMAKE_PREFIX_PATH, or set TROWEL_ENABLE_QR=OFF.")
  list(REMOVE_ITEM TROWEL_MODULES qr)
  set(TROWEL_LACKS_DEPENDENCY ON CACHE INTERNAL "")
endif()
