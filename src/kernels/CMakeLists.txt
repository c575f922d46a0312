modqcd_layer(kernels
  SOURCES gamma.cpp
  KOKKOS_SOURCES columns.cpp gauge_observables.cpp meson.cpp momentum_projection.cpp
  USES base comm fields)
