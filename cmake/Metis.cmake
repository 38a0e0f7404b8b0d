# METIS orders the columns in qr, and partitions a mesh for several ranks.

find_path(TROWEL_METIS_INCLUDE_DIR metis.h)
find_library(TROWEL_METIS_LIBRARY metis)
if(TROWEL_METIS_INCLUDE_DIR AND TROWEL_METIS_LIBRARY)
  set(TROWEL_HAS_METIS ON)
else()
  set(TROWEL_HAS_METIS OFF)
  set(TROWEL_LACKS_DEPENDENCY ON CACHE INTERNAL "")
  message(STATUS "Trowel: building without METIS (Debian: libmetis-dev), so partition() needs a single rank")
endif()
