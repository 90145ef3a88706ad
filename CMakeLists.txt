cmake_minimum_required(VERSION 3.25)
project(synpack VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Compresses a spiking network's synapses and maps it onto Loihi-style cores")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  option(BUILD_TESTING "Build the tests" ON)
endif()

include(tools/cmake/flags.cmake)
include(tools/cmake/dependencies.cmake)

# The sources compile once, for both libraries and the tests.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c encoders/*.c mapper/*.c)
add_library(synpack_objects OBJECT ${library_sources})
target_include_directories(synpack_objects PUBLIC include src .)
target_compile_definitions(synpack_objects PUBLIC SYNPACK_VERSION="${PROJECT_VERSION}")
target_link_libraries(synpack_objects PUBLIC ${synpack_dependencies})
set_target_properties(synpack_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

file(GLOB report_files CONFIGURE_DEPENDS tools/report/*)
add_custom_command(OUTPUT report_page.c DEPENDS ${report_files} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=report_page.c -P ${PROJECT_SOURCE_DIR}/tools/report/embed.cmake)
target_sources(synpack_objects PRIVATE report_page.c)

include(tools/cmake/libraries.cmake)
add_subdirectory(tools/cli)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tools/python)
  include(tools/cmake/install.cmake)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(tools/bench)
  endif()
endif()
