modqcd_layer(base
  SOURCES
    decomposition.cpp
    flow_scales.cpp
    geometry.cpp
    host_buffer.cpp
    log.cpp
    non_finite.cpp
    parameter.cpp
    spelling.cpp
    subprocess.cpp
  LIBRARIES fmt::fmt)
