# All of this ends up in shared libraries, which show only their own entry points.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# For a target that includes runtime/arrays.hpp, whose loops over samples g++ vectorises only at -O3.
function(quell_array_client target)
  quell_own_settings(${target})
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:quell_runtime>)
  target_compile_definitions(${target} PRIVATE QUELL_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3$<SEMICOLON>-fno-trapping-math>)
endfunction()

add_subdirectory(runtime)
if(QUELL_BUILD_C OR QUELL_BUILD_BENCHMARKS)
  add_subdirectory(c)
endif()
if(QUELL_BUILD_PYTHON)
  add_subdirectory(python)
endif()
