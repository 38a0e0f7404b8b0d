trowel_add_program(tour MODULES ad dg io materials scatter
                   SOURCES composition.cpp main.cpp materials.cpp mortars.cpp residual.cpp scatter.cpp)
if(TARGET trowel-tour)
  target_link_libraries(trowel-tour PRIVATE trowel_reference trowel_timing)
endif()
