modqcd_layer(tasks
  SOURCES
    field_objects.cpp
    registry.cpp
    step_results.cpp
    task_graph.cpp
    whole_objects.cpp
  USES kernels
  LIBRARIES fmt::fmt)
