# Compiles for 64-bit Arm with Debian's cross compiler. CMAKE_SYSROOT must name a folder in which
# Debian's arm64 libraries are unpacked, as scripts/test --arm does.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(MODQCD_ARCH neoverse-n1 CACHE STRING "CPU to compile for")

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(Kokkos_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "")

# pkg-config and the compiler wrappers of MPI and HDF5 would answer for the host.
set(arm_libraries "${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu")
set(ENV{PKG_CONFIG_LIBDIR} "${arm_libraries}/pkgconfig")
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${CMAKE_SYSROOT}")
set(MPI_CXX_HEADER_DIR "${arm_libraries}/openmpi/include" CACHE PATH "")
set(MPI_CXX_LIB_NAMES mpi CACHE STRING "")
set(MPI_mpi_LIBRARY "${arm_libraries}/openmpi/lib/libmpi.so" CACHE FILEPATH "")
set(MPI_SKIP_COMPILER_WRAPPER ON)
set(HDF5_C_COMPILER_EXECUTABLE OFF CACHE FILEPATH "")

# QEMU lacks the system call by which Open MPI would read another rank's memory.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu neoverse-n1 -L "${CMAKE_SYSROOT}"
  -E OMPI_MCA_btl_vader_single_copy_mechanism=none)
