trowel_add_module(dg mortar_plan.cpp tree.cpp)
