trowel_add_module(scatter execute.cpp indices.cpp kernels.cpp scatter_plan.cpp schedule.cpp)
