modqcd_layer(kernels
  SOURCES
    all_to_all/fermion_set.cpp
    all_to_all/mode_vectors.cpp
    contractions/baryon_terms.cpp
    contractions/two_baryons.cpp
    contractions/wick.cpp
    dirac/domain_wall_operator.cpp
    dirac/linear_operator.cpp
    dirac/slice_matrix.cpp
    dirac/stencil.cpp
    dirac/walls.cpp
  KOKKOS_SOURCES
    all_to_all/meson_fields.cpp
    contractions/baryon.cpp
    contractions/baryon_blocks.cpp
    contractions/conserved_vector.cpp
    contractions/four_quark.cpp
    contractions/meson.cpp
    contractions/momentum_projection.cpp
    contractions/slice_sums.cpp
    contractions/vertex.cpp
    dirac/hop_links.cpp
    dirac/instances/double.cpp
    dirac/instances/double_complex.cpp
    dirac/instances/half.cpp
    dirac/instances/half_complex.cpp
    dirac/instances/single.cpp
    dirac/instances/single_complex.cpp
    dirac/slice_mixing.cpp
    dirac/ward_sums.cpp
    distillation/laplacian.cpp
    distillation/slice_vectors.cpp
    forces/chiral_fields.cpp
    forces/hop_force.cpp
    forces/link_norms.cpp
    gauge/gauge_fixing.cpp
    gauge/gauge_observables.cpp
    gauge/link_motion.cpp
    gauge/link_smearing.cpp
    gauge/plane_observables.cpp
    gauge/quark_smearing.cpp
    gauge/wilson_flow.cpp
  USES base comm fields)
# Without AVX, four doubles are wider than the CPU's vectors. They pass only between inlined functions.
set_source_files_properties(dirac/instances/double.cpp dirac/instances/double_complex.cpp
  PROPERTIES COMPILE_OPTIONS -Wno-psabi)
