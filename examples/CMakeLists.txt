set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

foreach(lesson IN ITEMS 1_recording 2_callback 3_chain 4_own_stage)
  add_executable(lesson_${lesson} ${lesson}.cpp)
  quell_own_target(lesson_${lesson})
endforeach()

add_subdirectory(cli)
add_subdirectory(ladspa)
