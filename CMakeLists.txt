cmake_minimum_required(VERSION 3.20)
project(synpack VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Compresses a spiking network's synapses and maps it onto Loihi-style cores")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(BUILD_TESTING "Build the tests" ON)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED)
find_package(ZLIB REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c encoders/*.c mapper/*.c)
add_library(synpack_internal STATIC ${library_sources})
target_include_directories(synpack_internal PUBLIC include src .)
target_compile_definitions(synpack_internal PUBLIC _GNU_SOURCE)
target_link_libraries(synpack_internal PUBLIC OpenMP::OpenMP_C ZLIB::ZLIB HDF5::HDF5 PkgConfig::JANSSON
                      PkgConfig::LIBZIP ${CSV_LIBRARY} m)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
