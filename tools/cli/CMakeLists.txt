file(GLOB command_sources CONFIGURE_DEPENDS *.c)
list(FILTER command_sources EXCLUDE REGEX "/main\\.c$")
add_library(synpack_commands OBJECT ${command_sources})
target_link_libraries(synpack_commands PUBLIC synpack_static)

add_executable(synpack_cli main.c)
target_link_libraries(synpack_cli PRIVATE synpack_commands)
set_target_properties(synpack_cli PROPERTIES OUTPUT_NAME synpack EXPORT_NAME cli
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_executable(synpack::cli ALIAS synpack_cli)

add_executable(synpack_manual manual/manual.c)
target_link_libraries(synpack_manual PRIVATE synpack_commands)
set(manual ${PROJECT_BINARY_DIR}/synpack.1 ${PROJECT_BINARY_DIR}/synpack.bash)
add_custom_command(OUTPUT ${manual} COMMAND synpack_manual ${manual} DEPENDS synpack_manual VERBATIM)
add_custom_target(synpack_manual_files ALL DEPENDS ${manual})

# Debian's shared HDF5 brings curl and 30 more libraries, which every call would load. A shared libgomp would
# read its settings before main.c can give them.
option(SYNPACK_STATIC_RUNTIME "Link HDF5 and libgomp into the program" ${PROJECT_IS_TOP_LEVEL})
if(SYNPACK_STATIC_RUNTIME)
  find_library(SYNPACK_HDF5_ARCHIVE libhdf5.a HINTS ${SYNPACK_HDF5_LIBRARY_DIRS} REQUIRED)
  target_link_libraries(synpack_cli PRIVATE synpack_static ${SYNPACK_HDF5_ARCHIVE} sz
                        $<$<C_COMPILER_ID:GNU>:-l:libgomp.a>)
endif()
