modqcd_layer(kernels
  SOURCES gamma.cpp
          dirac/dirac_check.cpp dirac/schur_operator.cpp dirac/slice_matrix.cpp dirac/stencil.cpp
  KOKKOS_SOURCES columns.cpp gauge_observables.cpp meson.cpp momentum_projection.cpp
                 dirac/axial_current.cpp dirac/conversions.cpp dirac/hop_links.cpp
                 dirac/kernels_double.cpp dirac/kernels_half.cpp dirac/kernels_single.cpp
  USES base comm fields)
