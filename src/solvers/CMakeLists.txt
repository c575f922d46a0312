modqcd_layer(solvers
  SOURCES conjugate_gradient.cpp domain_wall_system.cpp propagator_solver.cpp schur_equations.cpp
  USES kernels
  LIBRARIES fmt::fmt)
