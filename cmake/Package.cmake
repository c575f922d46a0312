# `cpack` packs what `cmake --install` installs: as a tar archive, or with -G DEB for Debian.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The modqcd maintainers")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
