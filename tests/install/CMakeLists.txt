# Installs the project, and builds the examples against that as a user would.
set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
modqcd_test(install.prefix COMMAND sh -c "rm -rf \"$0\" && \"$1\" --install \"$2\" --prefix \"$0\""
  "${prefix}" "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}")
set_tests_properties(install.prefix PROPERTIES FIXTURES_SETUP installed)

if(NOT TARGET modqcd_library OR NOT MODQCD_TEST_PYTHON)
  return()
endif()

# A sanitized library needs a sanitized program around it, which Python is not.
if(MODQCD_SANITIZE)
  set(flags -fsanitize=address,undefined)
endif()
modqcd_test(install.examples TIMEOUT 900 COMMAND "${CMAKE_COMMAND}" -E env
  "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/tests/program"
  "MODQCD_PREFIX=${prefix}" "MODQCD_PROGRAM=${prefix}/bin/modqcd" "MODQCD_CMAKE=${CMAKE_COMMAND}"
  "MODQCD_MPIEXEC=${MPIEXEC_EXECUTABLE}" "MODQCD_SANITIZE=${flags}"
  "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}"
  ${MODQCD_TEST_PYTHON} -B -m unittest -v examples_test)
set_tests_properties(install.examples PROPERTIES FIXTURES_REQUIRED installed)
