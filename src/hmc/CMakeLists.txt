modqcd_layer(hmc
  SOURCES markov_chain.cpp molecular_dynamics.cpp settings.cpp
  KOKKOS_SOURCES gauge_action.cpp noise.cpp
  USES kernels)
