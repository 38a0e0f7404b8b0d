# Tells apart the two families of MPI, whose binary interfaces differ. It is installed with the package.

# Sets `result` to "Open MPI" or "MPICH" for the MPI that was found or one derived from these, and else to nothing.
function(trowel_identify_mpi result)
  set(header "")
  if(EXISTS "${MPI_CXX_HEADER_DIR}/mpi.h")
    file(READ "${MPI_CXX_HEADER_DIR}/mpi.h" header)
  endif()
  if(header MATCHES "define OPEN_MPI ")
    set(${result} "Open MPI" PARENT_SCOPE)
  elseif(header MATCHES "define MPICH ")
    set(${result} MPICH PARENT_SCOPE)
  else()
    set(${result} "" PARENT_SCOPE)
  endif()
endfunction()
