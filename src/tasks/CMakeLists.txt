# Planning and scheduling, which need neither MPI nor Kokkos.
modqcd_layer(planning
  SOURCES dataflow.cpp parameter.cpp plan.cpp quark.cpp registry.cpp role_table.cpp scheduler.cpp
          path_parameter.cpp spelling.cpp step_results.cpp task_graph.cpp
  USES base
  LIBRARIES fmt::fmt)

modqcd_layer(tasks
  SOURCES background_queue.cpp coordinator.cpp field_objects.cpp fingerprints.cpp job.cpp layout.cpp
          memory.cpp messages.cpp node.cpp progress.cpp result_directory.cpp result_store.cpp
          run_job.cpp sizing.cpp stop_request.cpp stored_steps.cpp timeline.cpp worker.cpp
          kinds/built_in.cpp kinds/correlator.cpp kinds/gauge.cpp kinds/meson.cpp
          kinds/point_source.cpp kinds/propagator.cpp kinds/source.cpp kinds/ward.cpp
          kinds/propagator_files.cpp kinds/store.cpp
          kinds/averaging.cpp kinds/baryon.cpp kinds/baryon_species.cpp kinds/coulomb_gauge.cpp
          kinds/loop.cpp kinds/noise_source.cpp kinds/positions.cpp kinds/quark_lines.cpp
          kinds/sequential_source.cpp kinds/smearing.cpp kinds/three_point.cpp kinds/two_pion.cpp
          kinds/wall_source.cpp
          kinds/deflation.cpp kinds/low_mode_files.cpp kinds/low_modes.cpp kinds/twist.cpp
          kinds/vector_records.cpp
          chain_history.cpp chain_store.cpp generation.cpp kinds/flow.cpp kinds/hmc.cpp
          kinds/thermalisation_file.cpp
          outside_groups.cpp kinds/outside_propagator.cpp kinds/send.cpp
  USES planning comm fields kernels solvers hmc io
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_include_directories(modqcd_tasks SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_compile_definitions(modqcd_tasks PUBLIC MODQCD_VERSION="${PROJECT_VERSION}")
