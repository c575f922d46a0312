add_library(io_test_support STATIC fields/plain_gauge.cpp)
target_link_libraries(io_test_support PUBLIC modqcd_io modqcd_parallel_test)
target_compile_definitions(io_test_support PUBLIC MODQCD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(field_file_test fields/nersc_test.cpp fields/round_trip_test.cpp fields/samples_test.cpp)
target_link_libraries(field_file_test PRIVATE io_test_support nlohmann_json::nlohmann_json)
foreach(ranks IN ITEMS 1 2 3)
  modqcd_test(io.field_file.${ranks} RANKS ${ranks} COMMAND $<TARGET_FILE:field_file_test>)
endforeach()
modqcd_test(io.field_file.4 RANKS 4 FULL COMMAND $<TARGET_FILE:field_file_test>)

add_executable(mutation_test fields/mutation_test.cpp)
target_link_libraries(mutation_test PRIVATE io_test_support)
modqcd_test(io.mutation RANKS 1 COMMAND $<TARGET_FILE:mutation_test>)

add_executable(result_file_test hdf5_child_test.cpp result_file_test.cpp)
target_link_libraries(result_file_test PRIVATE modqcd_io modqcd_hdf5 GTest::gmock_main)
modqcd_test(io.result_file COMMAND result_file_test)

add_executable(read_benchmark fields/read_benchmark.cpp)
target_link_libraries(read_benchmark PRIVATE io_test_support)
