# quell_runtime: a build of the facades for each instruction set, and the choice between them.

# The linker keeps one copy of each inline function of Eigen and of the standard library, and that copy could be the
# AVX-512 one. So several builds can stand side by side only where objcopy can make each one's symbols local.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF AND CMAKE_OBJCOPY AND NOT EMSCRIPTEN)
  set(can_localize ON)
endif()
if(can_localize AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(instruction_sets sse2 avx2 avx512)
else()
  set(instruction_sets generic)
endif()
set(QUELL_INSTRUCTION_SETS "${instruction_sets}" CACHE STRING "The runtime's builds: sse2, avx2, avx512 or generic")
if(NOT QUELL_INSTRUCTION_SETS STREQUAL instruction_sets)
  set_property(GLOBAL PROPERTY QUELL_FOR_SOME_CPUS ON)
endif()

# dispatch.cpp asks the CPU for these same features.
set(flags_sse2 -march=x86-64)
set(flags_avx2 ${flags_sse2} -mavx2 -mfma -mbmi -mbmi2)
set(flags_avx512 ${flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
set(flags_generic)  # what CMAKE_CXX_FLAGS says

add_library(quell_runtime INTERFACE)
target_include_directories(quell_runtime INTERFACE ${PROJECT_SOURCE_DIR}/bindings ${PROJECT_SOURCE_DIR}/include)
target_compile_features(quell_runtime INTERFACE cxx_std_20)

add_library(quell_dispatch OBJECT dispatch.cpp)
quell_own_target(quell_dispatch)
target_include_directories(quell_dispatch PRIVATE ..)
target_sources(quell_runtime INTERFACE $<TARGET_OBJECTS:quell_dispatch>)
add_dependencies(quell_runtime quell_dispatch)

foreach(set IN LISTS QUELL_INSTRUCTION_SETS)
  if(NOT set IN_LIST instruction_sets AND NOT set STREQUAL generic)
    message(FATAL_ERROR "QUELL_INSTRUCTION_SETS has ${set}; here it may have: ${instruction_sets}")
  endif()
  set(build quell_build_${set})
  add_library(${build} OBJECT build.cpp)
  quell_own_target(${build})
  target_include_directories(${build} PRIVATE ..)
  target_compile_definitions(${build} PRIVATE QUELL_BUILD=${build})
  target_compile_options(${build} PRIVATE ${flags_${set}})
  string(TOUPPER QUELL_HAS_${set} has_set)
  target_compile_definitions(quell_dispatch PRIVATE ${has_set})
  if(set MATCHES avx)
    set_target_properties(${build} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # clang-tidy need read it only once
  endif()

  if(NOT can_localize)
    target_sources(quell_runtime INTERFACE $<TARGET_OBJECTS:${build}>)
    add_dependencies(quell_runtime ${build})
    continue()
  endif()
  # objcopy cannot localize what is left to link-time optimisation, or g++'s "unique" symbols.
  set_target_properties(${build} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  target_compile_options(${build} PRIVATE -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${set}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${build} $<TARGET_OBJECTS:${build}> VERBATIM
    COMMAND ${CMAKE_OBJCOPY} --remove-section=.group --keep-global-symbol=${build} $<TARGET_OBJECTS:${build}> ${object})
  add_custom_target(${build}_local DEPENDS ${object})
  target_sources(quell_runtime INTERFACE ${object})
  add_dependencies(quell_runtime ${build}_local)
endforeach()
