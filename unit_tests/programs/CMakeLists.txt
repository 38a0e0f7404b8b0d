# Each program is tested as its users run it, by test_<name>.py.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "trowel-\\1" program "${script}")
  if(TARGET ${program})
    add_test(NAME ${program} COMMAND Python3::Interpreter -B "${script}")
    set(environment "TROWEL_PROGRAM=$<TARGET_FILE:${program}>" "TROWEL_SHARED_DIR=${TROWEL_SHARED_DIR}")
    set_tests_properties(${program} PROPERTIES ENVIRONMENT "${environment}")
  endif()
endforeach()
