# Kokkos fixes its threads when it starts, so each count needs a process of its own.
foreach(threads 1 2 3 5)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env OMP_NUM_THREADS=${threads} OMP_PROC_BIND=false OMP_WAIT_POLICY=passive
                          "${PROGRAM}" --gtest_filter=FemResources.results_have_the_same_bits_every_time
                  OUTPUT_VARIABLE output RESULT_VARIABLE status)
  string(REGEX MATCH "digest [0-9a-f]+" digest "${output}")
  if(threads EQUAL 1)
    set(expected "${digest}")
  endif()
  if(NOT status EQUAL 0 OR NOT digest OR NOT digest STREQUAL expected)
    message(FATAL_ERROR "One thread gave '${expected}', and ${threads} gave:\n${output}")
  endif()
endforeach()
