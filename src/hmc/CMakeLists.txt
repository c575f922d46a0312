modqcd_layer(hmc
  SOURCES
    markov_chain.cpp
    molecular_dynamics.cpp
    monitored_action.cpp
    sea/balanced_walls.cpp
    sea/flavour_pair.cpp
    sea/inverse_root.cpp
    sea/quark_term.cpp
    sea/sea.cpp
    sea/sea_actions.cpp
    sea/sea_operator.cpp
    sea/single_flavour.cpp
    sea/tuner.cpp
    settings.cpp
  KOKKOS_SOURCES
    gauge_action.cpp
    noise.cpp
  USES kernels solvers
  LIBRARIES fmt::fmt)
