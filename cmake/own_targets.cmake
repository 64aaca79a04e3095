# Settings for what we build ourselves. None of them may reach quell::quell: a consumer chooses its own flags.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()

function(quell_own_settings target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  if(MSVC)
    return()
  endif()
  # The library is tuned and measured at -O2; -O3 takes longer and is no faster.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion
    $<$<CONFIG:Release>:-O2>
    $<$<BOOL:${QUELL_NATIVE}>:-march=native>
    $<$<BOOL:${QUELL_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# For a target that includes the headers.
function(quell_own_target target)
  target_link_libraries(${target} PRIVATE quell::quell)
  quell_own_settings(${target})
endfunction()
