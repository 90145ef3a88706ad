# Links the package and the library into build/python, so that PYTHONPATH=build/python needs no install.
set(package ${PROJECT_BINARY_DIR}/python/synpack)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/synpack synpack/*.py)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/synpack/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../libsynpack.so ${package}/libsynpack.abi3.so SYMBOLIC)
