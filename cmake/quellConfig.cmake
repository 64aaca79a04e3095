# Defines quell::quell, and quell::c and quell::c_static if the C library was installed.
include("${CMAKE_CURRENT_LIST_DIR}/quellCTargets.cmake" OPTIONAL)

# The C library needs no Eigen.
get_property(quell_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if("c" IN_LIST quell_FIND_COMPONENTS AND NOT TARGET quell::c_static)
  set(quell_FOUND FALSE)
  set(quell_NOT_FOUND_MESSAGE "This quell was installed without its C library (QUELL_BUILD_C).")
elseif("CXX" IN_LIST quell_languages AND NOT quell_FIND_COMPONENTS STREQUAL "c")
  if(NOT TARGET Eigen3::Eigen)
    include(CMakeFindDependencyMacro)
    find_dependency(Eigen3 NO_MODULE)
  endif()
  include("${CMAKE_CURRENT_LIST_DIR}/quellTargets.cmake")
endif()
