# GoogleTest on several ranks. Its main is used unless the test program has one.
add_library(modqcd_parallel_test STATIC parallel_main.cpp parallel_test.cpp)
target_link_libraries(modqcd_parallel_test PUBLIC modqcd_comm GTest::gmock GTest::gtest)

# The physics written plainly. It links nothing from src/.
find_package(Eigen3 REQUIRED NO_MODULE)
add_library(modqcd_reference STATIC
  reference_clover.cpp reference_fields.cpp reference_measurements.cpp reference_operator.cpp
  reference_smearing.cpp)
target_link_libraries(modqcd_reference PUBLIC Eigen3::Eigen)
target_compile_definitions(modqcd_reference PUBLIC EIGEN_DONT_VECTORIZE)

add_library(modqcd_field_test STATIC test_fields.cpp)
target_link_libraries(modqcd_field_test PUBLIC modqcd_fields modqcd_parallel_test)
