# GoogleTest on several ranks. Its main is used unless the test program has one.
add_library(modqcd_parallel_test STATIC parallel_main.cpp parallel_test.cpp)
target_link_libraries(modqcd_parallel_test PUBLIC modqcd_comm GTest::gmock GTest::gtest)
