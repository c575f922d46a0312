if(NOT TARGET modqcd_library)
  return()
endif()

# These see only the installed headers, and start MPI themselves, as a host code does.
add_executable(api_tests host_main.cpp
  compatibility_test.cpp narrow_world_test.cpp session_test.cpp solver_test.cpp)
target_link_libraries(api_tests PRIVATE modqcd_library GTest::gmock GTest::gtest)
modqcd_test(api COMMAND $<TARGET_FILE:api_tests> RANKS 4)
modqcd_test(api_without_threads COMMAND $<TARGET_FILE:api_tests> single --gtest_filter=Session.* RANKS 4)

add_executable(careless_host careless_host.cpp)
target_link_libraries(careless_host PRIVATE modqcd_library)
modqcd_test(api_forgets_to_finish COMMAND $<TARGET_FILE:careless_host> forgets RANKS 2 TIMEOUT 60)
modqcd_test(api_leaves_by_exception TIMEOUT 60 COMMAND
  sh "${PROJECT_SOURCE_DIR}/tests/comm/launch/expect_failure.sh" 1
  "group 1 has left its session through an exception" abort
  "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:careless_host> throws)

add_executable(acknowledging_host acknowledging_host.cpp)
target_link_libraries(acknowledging_host PRIVATE modqcd_library)

add_executable(api_long_tests host_main.cpp long_test.cpp)
target_link_libraries(api_long_tests PRIVATE modqcd_library GTest::gmock GTest::gtest)
modqcd_test(api_soak COMMAND $<TARGET_FILE:api_long_tests> --gtest_filter=Soak.* RANKS 9 FULL)
modqcd_test(api_large_field COMMAND $<TARGET_FILE:api_long_tests> --gtest_filter=Large.* RANKS 3 FULL)
