modqcd_layer(fields
  SOURCES field_records.cpp halo.cpp
  KOKKOS_SOURCES field.cpp runtime.cpp site_copy.cpp
  USES base comm
  LIBRARIES Threads::Threads)
