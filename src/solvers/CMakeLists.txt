modqcd_layer(solvers
  SOURCES
    bicgstab.cpp
    block_cg.cpp
    chebyshev.cpp
    conjugate_gradient.cpp
    deflation.cpp
    dense.cpp
    distilled_traces.cpp
    even_odd.cpp
    inverter.cpp
    krylov.cpp
    lanczos.cpp
    laplacian_modes.cpp
    madwf.cpp
    multigrid/basis_search.cpp
    multigrid/coarse_algebra.cpp
    multigrid/coarse_modes.cpp
    multigrid/compressed_modes.cpp
    multigrid/deflation_rounds.cpp
    multigrid/galerkin_operator.cpp
    multigrid/mode_records.cpp
    multigrid/two_level.cpp
    omega_fit.cpp
    propagator_solver.cpp
    slice_refinement.cpp
  USES kernels
  LIBRARIES Eigen3::Eigen fmt::fmt)
# Eigen's allocator depends on compiler flags, so ours must not meet the Eigen of a user's task.
target_compile_definitions(modqcd_solvers PRIVATE Eigen=ModqcdEigen)
# GCC 12 warns of its own AVX-512 intrinsics wherever Eigen's products use them.
target_compile_options(modqcd_solvers PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
# The solvers name their parts alike, so only the files that share Eigen's products are joined.
set_target_properties(modqcd_solvers PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(dense.cpp distilled_traces.cpp lanczos.cpp laplacian_modes.cpp
  omega_fit.cpp PROPERTIES UNITY_GROUP eigen)
