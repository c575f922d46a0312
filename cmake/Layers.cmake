# modqcd_layer(<name> SOURCES ... [KOKKOS_SOURCES ...] [USES <layer>...] [LIBRARIES ...]
#              [UNOPTIMISED])
#
# Defines the static library modqcd_<name>. Only KOKKOS_SOURCES may include Kokkos: they alone go
# through a GPU compiler, and they do not see LIBRARIES. UNOPTIMISED shortens the build of a
# layer whose speed does not matter.
function(modqcd_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNOPTIMISED" "" "SOURCES;KOKKOS_SOURCES;USES;LIBRARIES")
  set(target modqcd_${name})
  list(TRANSFORM arg_USES PREPEND modqcd_)

  add_library(${target} STATIC ${arg_SOURCES})
  target_include_directories(${target} PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>" "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  target_link_libraries(${target} PUBLIC ${arg_USES} PRIVATE ${arg_LIBRARIES})
  # Most of a small file's time goes into the templates that its neighbours instantiate too.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${MODQCD_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  if(arg_UNOPTIMISED OR MODQCD_OPTIMISE_KERNELS_ONLY)
    target_compile_options(${target} PRIVATE -O0)
    modqcd_use_header_set(${target} unoptimised)
  else()
    modqcd_use_header_set(${target} plain)
  endif()
  if(arg_KOKKOS_SOURCES)
    modqcd_kokkos_sources(${target} ${arg_KOKKOS_SOURCES})
  endif()
endfunction()

# Kokkos' libraries without its compiler flags, which only a GPU compiler may understand.
add_library(modqcd_kokkos_libraries INTERFACE)
target_link_libraries(modqcd_kokkos_libraries INTERFACE $<LINK_ONLY:Kokkos::kokkos>)

# Adds sources that include Kokkos to a target whose other sources keep the host compiler.
function(modqcd_kokkos_sources target)
  add_library(${target}_kokkos OBJECT ${ARGN})
  target_include_directories(${target}_kokkos PRIVATE
    "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${target}_kokkos PRIVATE Kokkos::kokkos Random123::Random123)
  modqcd_use_header_set(${target}_kokkos kokkos)
  if(MODQCD_SANITIZE)
    # With these on each access and local variable, an unrolled kernel takes many minutes to
    # compile and to test. The address sanitizer still checks its loads and stores.
    target_compile_options(${target}_kokkos PRIVATE -fno-sanitize-address-use-after-scope
      -fno-sanitize=alignment,bounds,null,object-size,pointer-overflow,vptr)
  endif()
  # Kokkos redirects these files to the GPU compiler only if no other launcher stands in between.
  get_property(redirection GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  if(redirection)
    set_property(TARGET ${target}_kokkos PROPERTY CXX_COMPILER_LAUNCHER "")
  endif()
  # Kernels use std::array.
  if(Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
    target_compile_options(${target}_kokkos PRIVATE --expt-relaxed-constexpr)
  endif()
  # Clang has each thread copy a kernel's argument to its stack if that is read in over 300 places,
  # or by a function that it has not inlined.
  if(Kokkos_ENABLE_HIP)
    target_compile_options(${target}_kokkos PRIVATE
      "SHELL:-mllvm -instcombine-max-copied-from-constant-users=100000"
      "SHELL:-mllvm -amdgpu-early-inline-all=true" "SHELL:-mllvm -amdgpu-function-calls=false")
  endif()
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_kokkos>)
  target_link_libraries(${target} PRIVATE modqcd_kokkos_libraries)
endfunction()
