set(environment "TROWEL_SHARED_DIR=${TROWEL_SHARED_DIR}")
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=" OR TROWEL_BACKEND MATCHES "CUDA|HIP|SYCL")
  list(APPEND environment TROWEL_RESERVES_ADDRESSES=1)
endif()
if(TROWEL_ENABLE_MPI)
  string(JOIN " " launcher env ${TROWEL_RANKS_ENVIRONMENT} "'${MPIEXEC_EXECUTABLE}'" ${MPIEXEC_PREFLAGS}
         ${MPIEXEC_NUMPROC_FLAG})
  list(APPEND environment "TROWEL_MPIEXEC=${launcher}")
endif()

# Each program is tested as its users run it, by test_<name>.py.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "trowel-\\1" program "${script}")
  if(TARGET ${program})
    add_test(NAME ${program} COMMAND Python3::Interpreter -B "${script}")
    set_tests_properties(${program} PROPERTIES ENVIRONMENT "TROWEL_PROGRAM=$<TARGET_FILE:${program}>;${environment}")
  endif()
endforeach()

set(TROWEL_VTK_PYTHON "" CACHE FILEPATH "A Python with VTK and meshio, for a test in which they read the programs' files")
if(TROWEL_VTK_PYTHON AND TARGET trowel-hydro AND TARGET trowel-dg AND TARGET trowel-fem)
  add_test(NAME vtk_readers COMMAND "${TROWEL_VTK_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/vtk_readers.py")
  set_tests_properties(vtk_readers PROPERTIES ENVIRONMENT
                       "TROWEL_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};${environment}")
endif()
