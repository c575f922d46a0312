if(NOT MODQCD_FUZZ)
  return()
endif()

# No fuzzer runs a kernel or a solver, and instrumenting them would be most of the build's time.
foreach(layer IN ITEMS fields fields_kokkos kernels kernels_kokkos solvers hmc hmc_kokkos)
  target_compile_options(modqcd_${layer} PRIVATE -O0 -g0 -fno-sanitize=all)
endforeach()

# fuzzer(<name> <library> <folder of seeds>...): the program <name>_fuzzer, and the test fuzz.<name>.
set(MODQCD_FUZZ_SECONDS 60 CACHE STRING "How long each fuzzer runs as a test")
add_custom_target(fuzzers)
function(fuzzer name library)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE ${library})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name}_fuzzer)
  set(corpus "${CMAKE_CURRENT_BINARY_DIR}/corpus/${name}")
  file(MAKE_DIRECTORY "${corpus}")
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE seeds)
  math(EXPR limit "${MODQCD_FUZZ_SECONDS} + 300")
  modqcd_test(fuzz.${name} FULL TIMEOUT ${limit} COMMAND ${name}_fuzzer
    -max_total_time=${MODQCD_FUZZ_SECONDS} -timeout=20 -max_len=8192 -print_funcs=0
    "-artifact_prefix=${CMAKE_CURRENT_BINARY_DIR}/${name}-" "${corpus}" ${seeds})
endfunction()

fuzzer(announcement modqcd_comm tests/fuzz/announcements)
fuzzer(packet modqcd_comm tests/fuzz/packets)
fuzzer(lime modqcd_io tests/fuzz/headers)
fuzzer(header modqcd_io tests/fuzz/headers)
fuzzer(job modqcd_input tests/fuzz/jobs jobs)
fuzzer(deck modqcd_chroma tests/fuzz/decks)
