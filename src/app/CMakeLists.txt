modqcd_layer(app
  SOURCES
    command.cpp
    command_line.cpp
    commands/bench.cpp
    commands/bench_hmc.cpp
    commands/bench_pipeline.cpp
    commands/bench_stream.cpp
    commands/collect_report.cpp
    commands/deck.cpp
    commands/doctor.cpp
    commands/field_files.cpp
    commands/inspect_convert.cpp
    commands/plan.cpp
    commands/run.cpp
    commands/status.cpp
    help_formatter.cpp
    instruction_sets.cpp
    launch.cpp
    launcher.cpp
    planning/calibration.cpp
    planning/layout_study.cpp
    planning/machine.cpp
    planning/recommendation.cpp
    slurm/component.cpp
    slurm/component_keys.cpp
    slurm/sbatch_options.cpp
    slurm/script.cpp
    slurm/site.cpp
    version.cpp
  USES bench chroma doctor input report run
  LIBRARIES CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  UNOPTIMISED)

# slurm/site.cpp holds the text of each site profile.
set(profiles "")
foreach(site IN ITEMS frontier jupiter juwels lumi perlmutter)
  set(profile "${PROJECT_SOURCE_DIR}/sites/${site}.toml")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${profile}")
  file(READ "${profile}" text)
  string(APPEND profiles "{\"${site}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT shipped_profiles.inc CONTENT "@profiles@" @ONLY)
set_property(SOURCE slurm/site.cpp PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")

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
