trowel_add_module(materials catalogue.cpp material_map.cpp rebuild.cpp)
