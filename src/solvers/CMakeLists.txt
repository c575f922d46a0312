find_package(Eigen3 REQUIRED NO_MODULE)

modqcd_layer(solvers
  SOURCES conjugate_gradient.cpp domain_wall_system.cpp propagator_solver.cpp schur_equations.cpp
          deflation.cpp filter_choice.cpp hermitian_operator.cpp lanczos.cpp normal_operator.cpp
  USES kernels
  LIBRARIES Eigen3::Eigen fmt::fmt)
# GCC 12 warns of its own AVX-512 intrinsics wherever Eigen's products use them.
set_source_files_properties(lanczos.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
