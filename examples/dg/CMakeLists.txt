trowel_add_program(dg MODULES dg io SOURCES case.cpp main.cpp output.cpp run.cpp)
trowel_add_program(shallow-water MODULES dg SOURCES shallow_water.cpp)
