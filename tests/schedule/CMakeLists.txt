add_executable(planning_tests
  chains_test.cpp
  job_test.cpp
  placement_test.cpp
  plan_test.cpp
  role_table_test.cpp
  scheduler_test.cpp
  simulation.cpp
  stages_test.cpp)
target_link_libraries(planning_tests PRIVATE modqcd_schedule GTest::gmock_main)
modqcd_test(planning COMMAND planning_tests)
