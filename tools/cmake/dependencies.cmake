# What the library links with. The installed CMake package includes this file too, for the static library.
find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(SYNPACK_HDF5 REQUIRED QUIET IMPORTED_TARGET hdf5)
pkg_check_modules(SYNPACK_PLUMBING REQUIRED QUIET IMPORTED_TARGET jansson libutf8proc libzip zlib)
find_library(SYNPACK_CSV_LIBRARY csv REQUIRED)

set(synpack_dependencies PkgConfig::SYNPACK_HDF5 PkgConfig::SYNPACK_PLUMBING ${SYNPACK_CSV_LIBRARY}
                         OpenMP::OpenMP_C m)
