trowel_add_module(mesh box.cpp elements.cpp geometry.cpp mesh.cpp refine.cpp subdivision.cpp topology.cpp validity.cpp)
