trowel_add_module(materials catalogue.cpp exchanger.cpp field.cpp ghost_cells.cpp material_map.cpp outdated_views.cpp rebuild.cpp
                  traversal.cpp update.cpp)
