modqcd_layer(schedule
  SOURCES
    cost_model.cpp
    costs.cpp
    dataflow.cpp
    forecast.cpp
    job.cpp
    memory.cpp
    plan.cpp
    prediction.cpp
    role_table.cpp
    scheduler.cpp
    scheduler_by_cost.cpp
    sending_ahead.cpp
    sizing.cpp
    stages.cpp
    tail.cpp
  USES tasks
  LIBRARIES fmt::fmt)
target_compile_definitions(modqcd_schedule PUBLIC MODQCD_VERSION="${PROJECT_VERSION}")
