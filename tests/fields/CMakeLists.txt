add_executable(field_tests
  algebra/gamma_test.cpp
  fermion_block_test.cpp
  field_test.cpp
  halo_route_test.cpp
  noise/random_test.cpp)
target_link_libraries(field_tests PRIVATE modqcd_field_test modqcd_reference)
foreach(ranks IN ITEMS 1 3 4)
  modqcd_test(fields_on_${ranks} COMMAND $<TARGET_FILE:field_tests> RANKS ${ranks})
endforeach()

add_executable(slab_ring_tests slab_ring_test.cpp)
target_link_libraries(slab_ring_tests PRIVATE modqcd_fields modqcd_parallel_test)
modqcd_test(slab_ring COMMAND $<TARGET_FILE:slab_ring_tests> RANKS 1)

add_executable(product_benchmark product_benchmark.cpp)
target_link_libraries(product_benchmark PRIVATE modqcd_field_test)
