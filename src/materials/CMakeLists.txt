trowel_add_module(materials catalogue.cpp field.cpp material_map.cpp rebuild.cpp update.cpp)
