# MPI is used where it is found, unless TROWEL_ENABLE_MPI says otherwise.

# Open MPI's runtime package has mpicxx but no mpi.h, and on that FindMPI stops the whole configuration.
function(trowel_mpi_lacks_header result)
  set(${result} OFF PARENT_SCOPE)
  find_program(mpi_wrapper mpicxx HINTS ${MPI_HOME} ENV MPI_HOME PATH_SUFFIXES bin NO_CACHE)
  if(mpi_wrapper AND NOT MPI_CXX_COMPILER AND NOT MPIEXEC_EXECUTABLE)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E env LC_ALL=C "${mpi_wrapper}" -E -x c++ -include mpi.h /dev/null
                    OUTPUT_QUIET ERROR_VARIABLE error)
    # Other errors do no harm: FindMPI only asks the wrapper for its flags.
    if(error MATCHES "error.*mpi\\.h")
      message(NOTICE "Trowel: ${mpi_wrapper} finds no mpi.h. For several ranks, install MPI's headers.")
      set(${result} ON PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Only MPI's C interface is called.
set(MPI_CXX_SKIP_MPICXX ON)
if(NOT DEFINED TROWEL_ENABLE_MPI)
  trowel_mpi_lacks_header(mpi_lacks_header)
  if(NOT mpi_lacks_header)
    find_package(MPI 3 QUIET COMPONENTS CXX)
  endif()
  if(NOT MPI_CXX_FOUND)
    # Not in the cache, so that the next configuration looks again.
    set(TROWEL_ENABLE_MPI OFF)
    set(TROWEL_LACKS_DEPENDENCY ON CACHE INTERNAL "")
  endif()
endif()
option(TROWEL_ENABLE_MPI "Let the module distributed work across MPI ranks" ON)
if(TROWEL_ENABLE_MPI)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
else()
  message(STATUS "Trowel: building without MPI, so a Communicator is one rank")
endif()
