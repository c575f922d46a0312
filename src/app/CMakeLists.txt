find_package(CLI11 REQUIRED)

modqcd_layer(app
  SOURCES bench_command.cpp command_line.cpp ranks.cpp run_command.cpp
          bench_pipeline_command.cpp plan_command.cpp status_command.cpp
          bench_stream_command.cpp field_files.cpp file_commands.cpp
          help_formatter.cpp instruction_sets.cpp version.cpp
          bench_hmc_command.cpp duration.cpp result_commands.cpp
          slurm/component.cpp slurm/sbatch_options.cpp slurm/script.cpp
          deck_command.cpp
  USES bench chroma input report run
  LIBRARIES CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  UNOPTIMISED)

# A new commit recompiles only this one line, and relinks only the program.
set(commit_source "${CMAKE_CURRENT_BINARY_DIR}/commit.cpp")
add_custom_target(modqcd_write_commit BYPRODUCTS "${commit_source}" COMMENT "Looking up the commit"
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${commit_source}"
          -P "${PROJECT_SOURCE_DIR}/cmake/WriteCommit.cmake" VERBATIM)
add_library(modqcd_commit STATIC "${commit_source}")
add_dependencies(modqcd_commit modqcd_write_commit)
target_link_libraries(modqcd_app INTERFACE modqcd_commit)

add_executable(modqcd main.cpp)
target_link_libraries(modqcd PRIVATE modqcd_app)
