# pip builds this into a wheel. In any other build, the package is python/quell in the build folder.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/quell)

function(quell_python_module name)
  nanobind_add_module(${name} NOMINSIZE NB_SUPPRESS_WARNINGS ${ARGN})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
endfunction()

quell_python_module(_native native.cpp)
quell_array_client(_native)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# quell._learned gives training/ the network's features and outputs, straight from the headers. No wheel holds it.
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/learned.cpp AND NOT SKBUILD)
  quell_python_module(_learned EXCLUDE_FROM_ALL learned.cpp)
  quell_own_target(_learned)
  target_compile_options(_learned PRIVATE -march=native)
endif()

if(SKBUILD)
  install(TARGETS _native LIBRARY DESTINATION quell)
else()
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/quell quell/*.py quell/*.pyi quell/py.typed)
  foreach(source IN LISTS sources)
    configure_file(quell/${source} ${package}/${source} COPYONLY)
  endforeach()
endif()
