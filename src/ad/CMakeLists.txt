trowel_add_module(ad advection.cpp layout.cpp schedule.cpp transfer.cpp)
