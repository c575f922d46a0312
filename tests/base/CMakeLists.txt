add_executable(base_tests decomposition_test.cpp)
target_link_libraries(base_tests PRIVATE modqcd_base GTest::gmock_main)
modqcd_test(base COMMAND base_tests)
