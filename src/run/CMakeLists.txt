modqcd_layer(run
  SOURCES
    background_queue.cpp
    coordinator.cpp
    cost_file.cpp
    layout.cpp
    messages.cpp
    node_resources.cpp
    object_transfer.cpp
    progress.cpp
    run_job.cpp
    step_runner.cpp
    timeline.cpp
    worker.cpp
  USES campaign
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
