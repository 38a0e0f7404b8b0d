trowel_add_module(ad advection.cpp array_footprint.cpp layout.cpp schedule.cpp transfer.cpp)
