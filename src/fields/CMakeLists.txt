find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

modqcd_layer(fields
  SOURCES
    algebra/gamma.cpp
    field_records.cpp
    five_dim/checkerboard.cpp
    five_dim/site_order.cpp
    halo.cpp
    profiles.cpp
  KOKKOS_SOURCES
    back_end/runtime.cpp
    columns.cpp
    field.cpp
    five_dim/device_buffer.cpp
    five_dim/face_exchange.cpp
    five_dim/five_dim_field.cpp
    five_dim/plain_vector.cpp
    noise/counted_random.cpp
    site_copy.cpp
  USES base comm
  LIBRARIES Threads::Threads)
