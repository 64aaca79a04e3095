add_library(quell_bridge MODULE bridge.cpp)
quell_own_target(quell_bridge)
set_target_properties(quell_bridge PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
