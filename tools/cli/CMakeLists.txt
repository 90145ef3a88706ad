file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
add_executable(synpack_cli ${cli_sources})
target_link_libraries(synpack_cli PRIVATE synpack_static)
set_target_properties(synpack_cli PROPERTIES OUTPUT_NAME synpack RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
