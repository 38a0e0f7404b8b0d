trowel_add_module(scatter checks.cpp compose.cpp execute.cpp fetch.cpp indices.cpp kernels.cpp runs.cpp scatter_plan.cpp schedule.cpp)
