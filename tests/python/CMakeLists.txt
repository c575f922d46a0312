if(NOT MODQCD_TEST_PYTHON)
  return()
endif()

set(helpers "${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/tests/program")

# python_test(<name> <unittest's target> <interpreter> <its path> [options of modqcd_test])
function(python_test name target interpreter path)
  modqcd_test(python.${name} ${ARGN} COMMAND "${CMAKE_COMMAND}" -E env "PYTHONPATH=${path}"
    "MODQCD_PROGRAM=$<TARGET_FILE:modqcd>" ${interpreter} -B -m unittest -v ${target})
endfunction()

set(from_source ${MODQCD_TEST_PYTHON} "${helpers}:${PROJECT_SOURCE_DIR}/python")
python_test(load load_test ${from_source})
python_test(labelled labelled_test ${from_source})
python_test(signs signs_test.UnitField ${from_source})
python_test(all_to_all_signs signs_test.EveryPoint ${from_source} FULL)

# The others need pyerrors, and use the package as pip installs it.
set(with_pyerrors "${CMAKE_CURRENT_BINARY_DIR}/environment")
modqcd_test(python.environment FULL TIMEOUT 1800
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/make-environment" "${with_pyerrors}")
set_tests_properties(python.environment PROPERTIES FIXTURES_SETUP pyerrors)
foreach(name IN ITEMS handover analysis_examples)
  python_test(${name} ${name}_test "${with_pyerrors}/bin/python" "${helpers}" FULL TIMEOUT 1800)
  set_tests_properties(python.${name} PROPERTIES FIXTURES_REQUIRED pyerrors)
endforeach()
