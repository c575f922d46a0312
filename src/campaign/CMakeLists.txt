modqcd_layer(campaign
  SOURCES
    chain_store.cpp
    directory_lock.cpp
    fingerprints.cpp
    result_store.cpp
    stored_steps.cpp
  USES measurements schedule io
  LIBRARIES fmt::fmt)
