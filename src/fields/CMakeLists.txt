trowel_add_module(fields copy.cpp fill.cpp)
