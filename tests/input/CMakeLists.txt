add_executable(input_tests job_file_test.cpp)
target_link_libraries(input_tests PRIVATE modqcd_input GTest::gmock_main)
modqcd_test(input COMMAND input_tests)
