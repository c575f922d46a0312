find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

modqcd_layer(kernels
  SOURCES baryon_terms.cpp gamma.cpp profiles.cpp random.cpp
          dirac/schur_operator.cpp dirac/slice_matrix.cpp dirac/stencil.cpp
  KOKKOS_SOURCES baryon.cpp columns.cpp gauge_fixing.cpp gauge_observables.cpp meson.cpp
                 momentum_projection.cpp slice_sums.cpp smearing.cpp
                 link_motion.cpp wilson_flow.cpp
                 dirac/axial_current.cpp dirac/conversions.cpp dirac/hop_links.cpp
                 dirac/kernels_double.cpp dirac/kernels_half.cpp dirac/kernels_single.cpp
                 plain_vector.cpp dirac/plain_order.cpp directions.cpp
  USES base comm fields)
# Vectors wider than the CPU's pass only between inlined functions, so their ABI does not matter.
set_source_files_properties(dirac/conversions.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
target_include_directories(modqcd_kernels SYSTEM PRIVATE "${RANDOM123_INCLUDE_DIR}")
