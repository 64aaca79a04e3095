find_package(benchmark REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(speexdsp REQUIRED IMPORTED_TARGET speexdsp)

add_executable(benchmarks EXCLUDE_FROM_ALL headers.cpp runtime.cpp speexdsp.cpp)
quell_own_target(benchmarks)
set_source_files_properties(headers.cpp PROPERTIES COMPILE_OPTIONS -march=native)
target_link_libraries(benchmarks PRIVATE quell_runtime quell::c benchmark::benchmark_main PkgConfig::speexdsp)
set_target_properties(benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
