trowel_add_module(fields fill.cpp footprint.cpp)
