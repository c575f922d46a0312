modqcd_layer(kernels
  SOURCES
    contractions/baryon_terms.cpp
    contractions/wick.cpp
    dirac/schur_operator.cpp
    dirac/slice_matrix.cpp
    dirac/stencil.cpp
  KOKKOS_SOURCES
    contractions/baryon.cpp
    contractions/meson.cpp
    contractions/momentum_projection.cpp
    contractions/slice_sums.cpp
    dirac/axial_current.cpp
    dirac/conversions.cpp
    dirac/hop_links.cpp
    dirac/kernels_double.cpp
    dirac/kernels_half.cpp
    dirac/kernels_single.cpp
    dirac/plain_order.cpp
    gauge/gauge_fixing.cpp
    gauge/gauge_observables.cpp
    gauge/link_motion.cpp
    gauge/link_smearing.cpp
    gauge/plane_observables.cpp
    gauge/quark_smearing.cpp
    gauge/wilson_flow.cpp
  USES base comm fields)
# Vectors wider than the CPU's pass only between inlined functions, so their ABI does not matter.
set_source_files_properties(dirac/conversions.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
