include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)
find_dependency(Boost 1.71 CONFIG)
include("${CMAKE_CURRENT_LIST_DIR}/quellTargets.cmake")
