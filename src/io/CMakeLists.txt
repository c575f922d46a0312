find_package(HDF5 1.10 REQUIRED COMPONENTS C)
add_library(modqcd_hdf5 INTERFACE)
target_link_libraries(modqcd_hdf5 INTERFACE HDF5::HDF5)
# A parallel HDF5 includes mpi.h, although only its serial calls are used.
if(HDF5_IS_PARALLEL)
  target_link_libraries(modqcd_hdf5 INTERFACE MPI::MPI_CXX)
endif()

modqcd_layer(io
  SOURCES
    checksum.cpp gauge_file.cpp hdf5.cpp hdf5_datasets.cpp input_file.cpp link_checks.cpp
    link_encoding.cpp nersc.cpp pending_file.cpp result_file.cpp
  USES base comm
  LIBRARIES modqcd_hdf5 fmt::fmt)
