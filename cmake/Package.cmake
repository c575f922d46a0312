# `cpack` packs what `cmake --install` installs: as a tar archive, or with -G DEB for Debian.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "modqcd-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The modqcd maintainers")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
string(CONCAT CPACK_PACKAGE_DESCRIPTION
  "Groups of MPI ranks solve for domain-wall propagators, and stream them to\n"
  "others that contract them. This has the program, the library, the manual\n"
  "and example jobs. 'modqcd --version' names the CPU and MPI that it needs.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Debian packs an MPI's launcher and headers apart from its library.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-h5py, python3-mpi4py")
if(MPI_CXX_LIBRARIES MATCHES "openmpi")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libopenmpi-dev")
elseif(MPI_CXX_LIBRARIES MATCHES "mpich")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libmpich-dev")
endif()
include(CPack)
