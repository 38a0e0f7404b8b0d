trowel_add_module(distributed collectives.cpp directory.cpp distributed_scatter.cpp engine.cpp exchange.cpp
                              fetch_and_add.cpp message_buffer.cpp routing.cpp)
target_compile_definitions(trowel_distributed PUBLIC TROWEL_HAS_MPI=$<BOOL:${TROWEL_ENABLE_MPI}>)
if(TROWEL_ENABLE_MPI)
  target_sources(trowel_distributed PRIVATE with_mpi.cpp)
  target_link_libraries(trowel_distributed PUBLIC MPI::MPI_CXX)
else()
  target_sources(trowel_distributed PRIVATE without_mpi.cpp)
endif()
