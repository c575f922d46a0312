add_executable(solver_tests operator_test.cpp problem.cpp solve_test.cpp)
target_link_libraries(solver_tests PRIVATE modqcd_solvers modqcd_field_test modqcd_reference)
foreach(ranks IN ITEMS 1 2)
  modqcd_test(solvers_on_${ranks} COMMAND $<TARGET_FILE:solver_tests> RANKS ${ranks})
endforeach()
# Three ranks tell the two neighbours apart; four split two directions at once.
foreach(ranks IN ITEMS 3 4)
  modqcd_test(solvers_on_${ranks}
    COMMAND $<TARGET_FILE:solver_tests> --gtest_filter=*OnEverySplit* RANKS ${ranks})
endforeach()
