find_package(Boost 1.71 REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile>=1.1)
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

add_executable(quell_program main.cpp report.cpp
  commands/denoise.cpp commands/denoise_file.cpp commands/mix.cpp commands/score.cpp commands/snr.cpp
  files/audio_format.cpp files/audio_reader.cpp files/audio_writer.cpp files/file_list.cpp files/pending_file.cpp
  plots/snr_plots.cpp plots/spectrogram.cpp plots/svg.cpp)
quell_own_target(quell_program)
target_include_directories(quell_program PRIVATE .)
target_include_directories(quell_program SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(quell_program PRIVATE
  Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::sndfile Threads::Threads)
target_compile_definitions(quell_program PRIVATE QUELL_VERSION="${PROJECT_VERSION}")

# Two translation units parse Eigen twice, not fifteen times.
set_target_properties(quell_program PROPERTIES OUTPUT_NAME quell UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(QUELL_INSTALL)
  install(TARGETS quell_program)
endif()
