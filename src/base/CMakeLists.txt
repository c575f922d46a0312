modqcd_layer(base SOURCES decomposition.cpp geometry.cpp host_buffer.cpp log.cpp)
