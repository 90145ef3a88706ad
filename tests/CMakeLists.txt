pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

# Tests reach internal names, which both libraries hide.
add_library(synpack_internal STATIC)
target_link_libraries(synpack_internal PUBLIC synpack_objects)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC synpack_internal PkgConfig::CHECK)

file(GLOB test_sources CONFIGURE_DEPENDS */test_*.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive) # tests run side by side
endforeach()
target_link_options(test_allocation_failure PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup)

add_executable(soak mapper/soak.c)
target_link_libraries(soak PRIVATE test_support)

if(SYNPACK_FUZZ)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/fuzz_*.c)
  foreach(source ${fuzz_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()

set(SYNPACK_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that has pytest, NumPy and SciPy")
file(GLOB python_tests CONFIGURE_DEPENDS */test_*.py)
if(SYNPACK_SANITIZE OR SYNPACK_FUZZ)
  # These load or link the library, which would need the sanitizers' runtime. The others run the program.
  list(FILTER python_tests EXCLUDE REGEX "/test_(package_[a-z_]+|examples|exports)\\.py$")
endif()
foreach(source ${python_tests})
  get_filename_component(name ${source} NAME)
  add_test(NAME ${name} COMMAND ${SYNPACK_PYTHON} -B -m pytest -q ${source})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
                       "SYNPACK=$<TARGET_FILE:synpack_cli>;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endforeach()
