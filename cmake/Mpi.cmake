# MPI is used where it is found, unless TROWEL_ENABLE_MPI says otherwise.

# Only MPI's C interface is called.
set(MPI_CXX_SKIP_MPICXX ON)
if(NOT DEFINED TROWEL_ENABLE_MPI)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()
option(TROWEL_ENABLE_MPI "Let the module distributed work across MPI ranks" ${MPI_CXX_FOUND})
if(TROWEL_ENABLE_MPI)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
else()
  message(STATUS "Trowel: building without MPI, so a Communicator is one rank")
endif()
