# The first Python on the path need not be the one that has the system's packages.
foreach(candidate IN ITEMS python3 /usr/bin/python3)
  execute_process(COMMAND ${candidate} -c "import h5py" RESULT_VARIABLE failed ERROR_QUIET)
  if(NOT failed)
    set(python ${candidate})
    break()
  endif()
endforeach()

# program_test(<name> <module or class of unittest> [options of modqcd_test])
function(program_test name target)
  if(NOT python)
    modqcd_test(program.${name} COMMAND sh -c "echo 'needs Python with h5py' && exit 77" ${ARGN})
    return()
  endif()
  modqcd_test(program.${name} ${ARGN} COMMAND "${CMAKE_COMMAND}" -E env
    "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}" "MODQCD_PROGRAM=$<TARGET_FILE:modqcd>"
    "MODQCD_MPIEXEC=${MPIEXEC_EXECUTABLE}" ${python} -B -m unittest -v ${target})
endfunction()

program_test(small_cases cases_test.SmallCases TIMEOUT 900)
program_test(large_cases cases_test.LargeCases TIMEOUT 1800 FULL)
program_test(jobs jobs_test TIMEOUT 900)
program_test(failures failures_test TIMEOUT 900)
program_test(file_commands files_test.Commands TIMEOUT 900)
program_test(file_jobs files_test.Jobs TIMEOUT 900)
program_test(files_long files_test.Long TIMEOUT 1800 FULL)
