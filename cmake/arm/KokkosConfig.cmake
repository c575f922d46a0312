# Debian's Kokkos for Arm. The package's own description names a wrong folder for the headers.
set(Kokkos_DEVICES SERIAL)
if(NOT TARGET Kokkos::kokkos)
  add_library(Kokkos::kokkos INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkos INTERFACE "${CMAKE_SYSROOT}/usr/include/trilinos")
  target_link_libraries(Kokkos::kokkos INTERFACE trilinos_kokkoscore)
endif()
