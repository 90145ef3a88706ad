# libsynpack.so and libsynpack.a. Both export only spk_ names.
add_library(synpack_shared SHARED $<TARGET_OBJECTS:synpack_objects>)
set_target_properties(synpack_shared PROPERTIES OUTPUT_NAME synpack EXPORT_NAME synpack
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(synpack_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)

# An archive cannot hide names, so the objects become one, in which all other names are local.
set(merged ${PROJECT_BINARY_DIR}/synpack.o)
add_custom_command(OUTPUT ${merged}
  COMMAND ${CMAKE_LINKER} -r -d --force-group-allocation -o ${merged} $<TARGET_OBJECTS:synpack_objects>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=spk_* ${merged}
  DEPENDS synpack_objects $<TARGET_OBJECTS:synpack_objects> COMMAND_EXPAND_LISTS VERBATIM)
add_library(synpack_static STATIC ${merged})
set_target_properties(synpack_static PROPERTIES OUTPUT_NAME synpack EXPORT_NAME static LINKER_LANGUAGE C)

foreach(library synpack_shared synpack_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE ${synpack_dependencies})
endforeach()
add_library(synpack::synpack ALIAS synpack_shared)
add_library(synpack::static ALIAS synpack_static)
