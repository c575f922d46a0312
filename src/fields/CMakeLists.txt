modqcd_layer(fields
  SOURCES field_records.cpp halo.cpp five_dim/checkerboard.cpp five_dim/site_order.cpp
  KOKKOS_SOURCES field.cpp runtime.cpp site_copy.cpp
                 five_dim/device_buffer.cpp five_dim/face_exchange.cpp five_dim/five_dim_field.cpp
  USES base comm
  LIBRARIES Threads::Threads)
