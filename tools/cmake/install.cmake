# `cmake --install`, and the Debian package. The component "program" is what a wheel takes.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/synpack)

install(TARGETS synpack_cli EXPORT synpack COMPONENT program)
install(FILES ${PROJECT_BINARY_DIR}/synpack.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ${PROJECT_BINARY_DIR}/synpack.bash RENAME synpack COMPONENT program
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/synpack COMPONENT program)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

install(TARGETS synpack_shared EXPORT synpack INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS synpack_static EXPORT synpack_static INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/synpack TYPE INCLUDE)

install(EXPORT synpack NAMESPACE synpack:: FILE shared.cmake DESTINATION ${package_dir})
install(EXPORT synpack_static NAMESPACE synpack:: FILE static.cmake DESTINATION ${package_dir})
write_basic_package_version_file(synpack-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES tools/cmake/synpack-config.cmake tools/cmake/dependencies.cmake
        ${PROJECT_BINARY_DIR}/synpack-config-version.cmake DESTINATION ${package_dir})

# synpack.pc finds everything from its own place, so `cmake --install --prefix` and a moved tree both work.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# Requires.private would make users of the shared library install the headers of all these.
string(JOIN " " private_libraries ${SYNPACK_HDF5_LDFLAGS} ${SYNPACK_PLUMBING_LDFLAGS} -lcsv ${OpenMP_C_FLAGS} -lm)
configure_file(tools/cmake/synpack.pc.in synpack.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/synpack.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The synpack developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libcsv-dev, libhdf5-dev, libjansson-dev, libutf8proc-dev, libzip-dev, zlib1g-dev")
include(CPack)
