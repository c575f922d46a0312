cmake_minimum_required(VERSION 3.21)
project(modqcd VERSION 0.1.0 DESCRIPTION "Lattice QCD for modular supercomputers" LANGUAGES C CXX)

option(MODQCD_TESTS "Build the tests" ON)
option(MODQCD_WERROR "Treat compiler warnings as errors" OFF)
option(MODQCD_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(MODQCD_FUZZ "Build the fuzzers, with clang++" OFF)
option(MODQCD_FETCH "Download the small libraries that are not installed" OFF)
option(MODQCD_PRECOMPILE "Precompile common headers" OFF)
option(MODQCD_UNITY "Compile the host sources of each layer as one file" OFF)
option(MODQCD_OPTIMISE_KERNELS_ONLY "Shorten the build, for a slower program" OFF)
set(MODQCD_ARCH native CACHE STRING "CPU to compile for, as for -march; empty for the compiler's default")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(CompilerSettings)
include(Dependencies)
include(SmallLibraries)
include(PrecompiledHeaders)
include(Layers)

# Each layer uses only those before it.
set(layers base comm fields kernels solvers hmc io tasks measurements schedule campaign run
           input chroma api bench report doctor app)

foreach(layer IN LISTS layers)
  add_subdirectory(src/${layer})
endforeach()

include(Install)
include(Package)

if(MODQCD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
