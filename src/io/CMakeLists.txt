find_package(HDF5 1.10.2 REQUIRED COMPONENTS C)
add_library(modqcd_hdf5 INTERFACE)
target_link_libraries(modqcd_hdf5 INTERFACE HDF5::HDF5)
# A parallel HDF5 includes mpi.h, although only its serial calls are used.
if(HDF5_IS_PARALLEL)
  target_link_libraries(modqcd_hdf5 INTERFACE MPI::MPI_CXX)
endif()

modqcd_layer(io
  SOURCES
    chain_history.cpp
    collection.cpp
    damage.cpp
    fields/boundary_signs.cpp
    fields/checksum.cpp
    fields/encoding.cpp
    fields/field_checks.cpp
    fields/hdf5_collection.cpp
    fields/probe_field.cpp
    fields/read_field.cpp
    fields/write_field.cpp
    file_survey.cpp
    fingerprint.cpp
    formats/foreign.cpp
    formats/format.cpp
    formats/hdf5_field.cpp
    formats/lime.cpp
    formats/milc.cpp
    formats/nersc.cpp
    formats/openqcd.cpp
    formats/scidac.cpp
    hadrons_file.cpp
    formats/scidac_headers.cpp
    hdf5.cpp
    hdf5_child.cpp
    hdf5_datasets.cpp
    input_file.cpp
    large_datasets.cpp
    library.cpp
    pending_file.cpp
    result_directory.cpp
    result_file.cpp
    text.cpp
    text_file.cpp
  USES base comm
  LIBRARIES modqcd_hdf5 fmt::fmt xxHash::xxhash)

# Every byte of a field goes through these loops, which GCC vectorises only at -O3.
set_source_files_properties(fields/checksum.cpp fields/encoding.cpp fields/field_checks.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)

# Both have the same CRC-32, but libdeflate's is several times faster.
find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h)
find_library(LIBDEFLATE_LIBRARY deflate)
if(LIBDEFLATE_INCLUDE_DIR AND LIBDEFLATE_LIBRARY)
  target_include_directories(modqcd_io SYSTEM PRIVATE "${LIBDEFLATE_INCLUDE_DIR}")
  target_link_libraries(modqcd_io PRIVATE "${LIBDEFLATE_LIBRARY}")
  set_source_files_properties(fields/checksum.cpp
    PROPERTIES COMPILE_DEFINITIONS MODQCD_HAS_LIBDEFLATE)
else()
  find_package(ZLIB 1.2.9 REQUIRED)
  target_link_libraries(modqcd_io PRIVATE ZLIB::ZLIB)
endif()
