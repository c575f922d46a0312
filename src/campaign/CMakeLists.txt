modqcd_layer(campaign
  SOURCES
    chain_store.cpp
    directory_lock.cpp
    fingerprints.cpp
    job_tables.cpp
    large_results.cpp
    result_store.cpp
    step_inputs.cpp
    stored_steps.cpp
    unchecked_tails.cpp
    version_1.cpp
  USES measurements schedule io
  LIBRARIES fmt::fmt)
