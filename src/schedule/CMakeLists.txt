modqcd_layer(schedule
  SOURCES
    dataflow.cpp
    job.cpp
    memory.cpp
    plan.cpp
    role_table.cpp
    scheduler.cpp
    sizing.cpp
    stages.cpp
  USES tasks
  LIBRARIES fmt::fmt)
target_compile_definitions(modqcd_schedule PUBLIC MODQCD_VERSION="${PROJECT_VERSION}")
