find_path(LADSPA_INCLUDE_DIR ladspa.h REQUIRED)

add_library(quell_ladspa MODULE plugin.cpp)
quell_own_settings(quell_ladspa)
target_link_libraries(quell_ladspa PRIVATE quell_runtime)
target_include_directories(quell_ladspa SYSTEM PRIVATE ${LADSPA_INCLUDE_DIR})
# Hidden symbols keep our copy of quell apart from any other in the host.
set_target_properties(quell_ladspa PROPERTIES OUTPUT_NAME quell PREFIX "" CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ladspa)

if(QUELL_INSTALL)
  install(TARGETS quell_ladspa LIBRARY DESTINATION lib/ladspa)  # hosts do not look in multiarch folders
endif()
