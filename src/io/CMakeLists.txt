trowel_add_module(io gmsh.cpp gmsh_builder.cpp gmsh_sections.cpp matrix_market_reader.cpp
                  matrix_market_writer.cpp pvtu.cpp scanner.cpp vtk_cells.cpp vtu.cpp)
