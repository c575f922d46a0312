# cmake -DSOURCE=<tree> -DOUTPUT=<file.cpp> -P WriteCommit.cmake
#
# Runs in every build, but touches OUTPUT only when the commit has changed.
cmake_minimum_required(VERSION 3.21)

set(commit "$Format:%h$")  # filled in by `git archive`
if(commit MATCHES "Format")
  set(commit unknown)
endif()

# An unpacked archive may lie inside another project's repository.
if(EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git describe --always --exclude=* --dirty=-modified
    WORKING_DIRECTORY "${SOURCE}" OUTPUT_VARIABLE described RESULT_VARIABLE failed
    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT failed)
    set(commit "${described}")
  endif()
endif()

file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT [[
namespace modqcd::app {
const char* source_commit() { return "@commit@"; }
}
]])
