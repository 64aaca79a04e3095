# quell::c is libquell.so, and quell::c_static is libquell.a. Where there are no shared libraries both are static.

function(quell_c_library name kind)
  set(target quell_${name})
  add_library(${target} ${kind} quell.cpp)
  add_library(quell::${name} ALIAS ${target})
  quell_array_client(${target})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME quell
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(QUELL_INSTALL)
    install(TARGETS ${target} EXPORT quell_c)
  endif()
endfunction()

# A C project links with the C compiler, which does not add these.
set(cxx_libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_libraries INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
quell_c_library(c_static STATIC)
target_link_libraries(quell_c_static INTERFACE ${cxx_libraries})
set_target_properties(quell_c_static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
if(MSVC)
  set_target_properties(quell_c_static PROPERTIES OUTPUT_NAME quell_static)  # quell.lib is the DLL's
endif()

get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries)
  quell_c_library(c SHARED)
  target_compile_definitions(quell_c PRIVATE QUELL_BUILDING_SHARED)
  set_target_properties(quell_c PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    # Hidden visibility alone leaves the standard library's templates exported.
    target_link_options(quell_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  endif()
else()
  add_library(quell::c ALIAS quell_c_static)
endif()

if(QUELL_INSTALL)
  install(EXPORT quell_c NAMESPACE quell:: FILE quellCTargets.cmake DESTINATION ${QUELL_PACKAGE_DIR})
  # Paths relative to the .pc file, so that the install can be moved.
  file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(TRANSFORM cxx_libraries PREPEND -l)
  list(JOIN cxx_libraries " " cxx_flags)
  configure_file(quell-c.pc.in quell-c.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/quell-c.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
