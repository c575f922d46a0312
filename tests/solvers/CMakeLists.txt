add_executable(solver_tests
  clover_test.cpp dense_test.cpp fallback_test.cpp multigrid_test.cpp operator_test.cpp problem.cpp
  solve_test.cpp)
target_link_libraries(solver_tests PRIVATE modqcd_solvers modqcd_field_test modqcd_reference)
foreach(ranks IN ITEMS 1 2)
  modqcd_test(solvers_on_${ranks} COMMAND $<TARGET_FILE:solver_tests> RANKS ${ranks})
endforeach()
# Three ranks tell the two neighbours apart; four split two directions at once.
foreach(ranks IN ITEMS 3 4)
  modqcd_test(solvers_on_${ranks}
    COMMAND $<TARGET_FILE:solver_tests> --gtest_filter=*OnEverySplit* RANKS ${ranks})
endforeach()

add_executable(light_quark_test light_quark_test.cpp)
target_link_libraries(light_quark_test PRIVATE modqcd_solvers modqcd_io modqcd_field_test)
target_compile_definitions(light_quark_test PRIVATE
  MODQCD_THERMALISED_FIELD="${PROJECT_SOURCE_DIR}/tests/data/gauge/8x8x8x16.nersc")
modqcd_test(solvers_light_quark COMMAND $<TARGET_FILE:light_quark_test> RANKS 1 TIMEOUT 1800 FULL)

add_executable(deflation_test deflation_test.cpp)
target_link_libraries(deflation_test PRIVATE modqcd_solvers modqcd_io modqcd_field_test)
target_compile_definitions(deflation_test PRIVATE
  MODQCD_THERMALISED_FIELD="${PROJECT_SOURCE_DIR}/tests/data/gauge/8x8x8x16.nersc")
modqcd_test(solvers_deflation COMMAND $<TARGET_FILE:deflation_test> RANKS 1 TIMEOUT 1800 FULL)
