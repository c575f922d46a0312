modqcd_layer(campaign
  SOURCES
    chain_store.cpp
    fingerprints.cpp
    result_directory.cpp
    result_store.cpp
    stored_steps.cpp
  USES measurements schedule io
  LIBRARIES fmt::fmt)
target_include_directories(modqcd_campaign SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
