# find_package(synpack) gives synpack::synpack, the shared library, and synpack::cli, the program.
# find_package(synpack COMPONENTS static) adds synpack::static, and looks for the libraries that it needs.
include(${CMAKE_CURRENT_LIST_DIR}/shared.cmake)
if(static IN_LIST synpack_FIND_COMPONENTS)
  enable_language(C)
  include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/static.cmake)
endif()
