# Compiler flags, and the options that turn on checks. None reaches a project that includes this one.
option(SYNPACK_WERROR "Make warnings errors" OFF)
option(SYNPACK_SANITIZE "Build with ASan and UBSan" OFF)
option(SYNPACK_COVERAGE "Count the lines that run, for gcov" OFF)
option(SYNPACK_FUZZ "Build tests/fuzz with libFuzzer, ASan and UBSan; needs Clang" OFF)

set(CMAKE_C_STANDARD 11)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -fno-semantic-interposition -ffunction-sections -fdata-sections
                    -ffp-contract=off) # so that floats round alike on every processor
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  add_compile_options(-Wno-pass-failed) # a loop that is marked for vectors may stay as it is
endif()
add_link_options(LINKER:--as-needed,--gc-sections)

if(SYNPACK_WERROR)
  add_compile_options(-Werror)
endif()
if(SYNPACK_SANITIZE OR SYNPACK_FUZZ)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -g -fno-omit-frame-pointer -UNDEBUG)
  add_link_options(${sanitizers})
endif()
if(SYNPACK_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(SYNPACK_COVERAGE)
  # Atomic counters would make the tests many times slower, so run them with OMP_THREAD_LIMIT=1.
  add_compile_options(--coverage -fprofile-update=single)
  add_link_options(--coverage)
endif()
