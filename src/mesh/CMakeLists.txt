trowel_add_module(mesh box.cpp callers_partition.cpp directory.cpp distributed_mesh.cpp distributed_refine.cpp
                       elements.cpp geometry.cpp ghost_layer.cpp mesh.cpp ownership.cpp part.cpp partition.cpp
                       piece.cpp refine.cpp selector.cpp subdivision.cpp topology.cpp validity.cpp)
if(TROWEL_HAS_METIS)
  target_sources(trowel_mesh PRIVATE with_metis.cpp)
  target_include_directories(trowel_mesh SYSTEM PRIVATE "${TROWEL_METIS_INCLUDE_DIR}")
  target_link_libraries(trowel_mesh PRIVATE "${TROWEL_METIS_LIBRARY}")
else()
  target_sources(trowel_mesh PRIVATE without_metis.cpp)
endif()
