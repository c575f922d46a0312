add_executable(kernel_tests
  contractions/baryon_test.cpp
  contractions/contraction_test.cpp
  contractions/two_baryons_test.cpp
  gauge/gauge_observables_test.cpp
  gauge/smearing_test.cpp
  reference_test.cpp)
target_link_libraries(kernel_tests PRIVATE modqcd_kernels modqcd_field_test modqcd_reference)
foreach(ranks IN ITEMS 1 3 4)
  modqcd_test(kernels_on_${ranks} COMMAND $<TARGET_FILE:kernel_tests> RANKS ${ranks})
endforeach()
