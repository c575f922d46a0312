find_package(Eigen3 REQUIRED NO_MODULE)

modqcd_layer(solvers
  SOURCES
    chebyshev.cpp
    conjugate_gradient.cpp
    deflation.cpp
    distilled_traces.cpp
    even_odd.cpp
    inverter.cpp
    lanczos.cpp
    laplacian_modes.cpp
    madwf.cpp
    omega_fit.cpp
    propagator_solver.cpp
    slice_refinement.cpp
  USES kernels
  LIBRARIES Eigen3::Eigen fmt::fmt)
# Eigen's allocator depends on compiler flags, so ours must not meet the Eigen of a user's task.
target_compile_definitions(modqcd_solvers PRIVATE Eigen=ModqcdEigen)
# GCC 12 warns of its own AVX-512 intrinsics wherever Eigen's products use them.
set_source_files_properties(distilled_traces.cpp lanczos.cpp laplacian_modes.cpp omega_fit.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
