modqcd_layer(tasks
  SOURCES
    field_objects.cpp
    host_objects.cpp
    registry.cpp
    step_results.cpp
    task_graph.cpp
  USES kernels
  LIBRARIES fmt::fmt)
