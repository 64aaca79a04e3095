find_package(Boost 1.71 REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
# FFmpeg 5.1 or later.
pkg_check_modules(ffmpeg REQUIRED IMPORTED_TARGET libavformat>=59.27 libavcodec>=59.37 libswresample>=4.7 libavutil>=57.28)
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

set(commands commands/denoise.cpp commands/denoise_file.cpp commands/denoise_plan.cpp commands/mix.cpp commands/snr.cpp
  commands/snr_file.cpp report.cpp plots/snr_plots.cpp plots/svg.cpp)
set(files files/audio_reader.cpp files/audio_writer.cpp files/commit_group.cpp files/containers.cpp files/decoder.cpp
  files/demuxer.cpp files/encoder.cpp files/ffmpeg.cpp files/file_list.cpp files/input_file.cpp files/muxer.cpp
  files/output_format.cpp files/pending_file.cpp files/provenance.cpp files/riff.cpp files/sample_run.cpp
  files/signals.cpp files/splice.cpp files/tags.cpp)
set(on_eigen commands/score.cpp plots/spectrogram.cpp)

add_executable(quell_program main.cpp ${commands} ${files} ${on_eigen})
quell_own_target(quell_program)
target_include_directories(quell_program PRIVATE .)
target_include_directories(quell_program SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(quell_program PRIVATE
  quell_runtime Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::ffmpeg Threads::Threads)
target_compile_definitions(quell_program PRIVATE QUELL_VERSION="${PROJECT_VERSION}")

# Each group is one translation unit, so that its large headers are parsed once.
set_target_properties(quell_program PROPERTIES OUTPUT_NAME quell UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(group commands files on_eigen)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()

if(QUELL_INSTALL)
  install(TARGETS quell_program)
endif()
