trowel_add_module(io gmsh.cpp gmsh_builder.cpp gmsh_sections.cpp scanner.cpp vtu.cpp)
