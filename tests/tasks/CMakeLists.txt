add_executable(task_tests registry_test.cpp)
target_link_libraries(task_tests PRIVATE modqcd_input GTest::gmock_main)
modqcd_test(tasks COMMAND task_tests)
