modqcd_layer(fields
  SOURCES
    algebra/gamma.cpp
    field_records.cpp
    five_dim/checkerboard.cpp
    five_dim/halo_route.cpp
    five_dim/site_order.cpp
    halo.cpp
    profiles.cpp
    slab_ring.cpp
  KOKKOS_SOURCES
    back_end/blas.cpp
    back_end/gpu_addresses.cpp
    back_end/gpu_messages.cpp
    back_end/peak_memory.cpp
    back_end/runtime.cpp
    columns.cpp
    field.cpp
    five_dim/block_algebra.cpp
    five_dim/column_algebra.cpp
    five_dim/complex_algebra.cpp
    five_dim/device_buffer.cpp
    five_dim/face_exchange.cpp
    five_dim/fermion_block.cpp
    five_dim/fermion_records.cpp
    five_dim/partial_sums.cpp
    five_dim/simd.cpp
    five_dim/square_algebra.cpp
    noise/counted_random.cpp
    site_copy.cpp
  USES base comm
  LIBRARIES Threads::Threads)
# Vectors wider than the CPU's pass only between inlined functions, so their ABI does not matter.
set_source_files_properties(five_dim/block_algebra.cpp five_dim/column_algebra.cpp
  five_dim/complex_algebra.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)

# A GPU's BLAS is loaded at run time.
if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  target_link_libraries(modqcd_fields PRIVATE ${CMAKE_DL_LIBS})
else()
  # Of Debian's builds of OpenBLAS, this one shares Kokkos' threads instead of competing with them.
  set(ENV{CMAKE_LIBRARY_PATH}
    "$ENV{CMAKE_LIBRARY_PATH}:/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp")
  find_package(BLAS REQUIRED)
  target_link_libraries(modqcd_fields PRIVATE ${BLAS_LIBRARIES})
endif()
