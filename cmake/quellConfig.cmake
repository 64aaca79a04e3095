include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)
if(POLICY CMP0167)
  cmake_policy(SET CMP0167 NEW)  # CMake 3.30 retires its FindBoost
endif()
find_dependency(Boost 1.71)
include("${CMAKE_CURRENT_LIST_DIR}/quellTargets.cmake")
