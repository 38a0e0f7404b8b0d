trowel_add_program(lsq MODULES io qr SOURCES main.cpp)
if(TARGET trowel-lsq)
  target_link_libraries(trowel-lsq PRIVATE trowel_reference)
endif()
