trowel_add_program(fem MODULES fem io SOURCES krylov.cpp main.cpp newton.cpp output.cpp problems.cpp)
if(TARGET trowel-fem)
  set_target_properties(trowel-fem PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
