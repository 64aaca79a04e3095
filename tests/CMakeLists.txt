find_package(Boost 1.71 REQUIRED)
find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)

set(stage_tests
  core/chain_test.cpp detail/bin_math_test.cpp detail/fft_test.cpp detail/samples_test.cpp gain/gain_rules_test.cpp
  gmm/gmm_test.cpp metrics/metrics_test.cpp noise/minimum_statistics_test.cpp noise/speech_presence_test.cpp
  prior_snr/cardano_test.cpp prior_snr/decision_directed_test.cpp prior_snr/default_stages_test.cpp
  prior_snr/wmm_test.cpp stft/pooling_test.cpp stft/stream_test.cpp)
set(facade_tests
  facades/default_denoiser_test.cpp facades/property_test.cpp facades/recording_test.cpp facades/snr_meter_test.cpp
  facades/streams_test.cpp support/signals.cpp)
add_executable(quell_tests ${stage_tests} ${facade_tests} support/allocations.cpp)
quell_own_target(quell_tests)
target_include_directories(quell_tests PRIVATE .)
target_compile_options(quell_tests PRIVATE -Wno-conversion)
target_compile_definitions(quell_tests PRIVATE
  QUELL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" QUELL_CATCH_VERSION=${Catch2_VERSION_MAJOR})
if(Catch2_VERSION_MAJOR GREATER 2)
  target_link_libraries(quell_tests PRIVATE Boost::headers Catch2::Catch2WithMain)
else()
  target_link_libraries(quell_tests PRIVATE Boost::headers Catch2::Catch2)
  target_sources(quell_tests PRIVATE support/main.cpp)
  set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

# Two translation units instantiate the library twice, not twenty times.
set_target_properties(quell_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${stage_tests} PROPERTIES UNITY_GROUP stages)
set_source_files_properties(${facade_tests} PROPERTIES UNITY_GROUP facades)

add_test(NAME library COMMAND quell_tests "~[long]~[heavy]")
add_test(NAME library_heavy COMMAND quell_tests "[heavy]")
add_test(NAME library_for_a_day COMMAND quell_tests "[long]")
set_tests_properties(library_for_a_day PROPERTIES COST 100)

# must_not_compile(<macro in wrong_order.cpp> <what the compiler must say>)
function(must_not_compile case sentence)
  add_library(${case} OBJECT EXCLUDE_FROM_ALL core/wrong_order.cpp)
  target_link_libraries(${case} PRIVATE quell::quell)
  target_compile_definitions(${case} PRIVATE ${case})
  set_target_properties(${case} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME refuses_${case} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target ${case})
  set_tests_properties(refuses_${case} PROPERTIES PASS_REGULAR_EXPRESSION "${sentence}" RESOURCE_LOCK build_folder)
endfunction()
must_not_compile(LATE_TRACKER "a noise tracker such as MinimumStatistics must come before it")
must_not_compile(NO_ESTIMATOR "an a priori SNR estimator such as WmmSnr must come before it")
must_not_compile(NO_GAIN_RULE "a gain rule such as WienerGain must come before it")
must_not_compile(MIXED_SCALARS "must be all float or all double")

# Only for .ci/run, since ThreadSanitizer does not run on every machine.
add_executable(quell_threads EXCLUDE_FROM_ALL facades/threads.cpp)
quell_own_target(quell_threads)
target_compile_options(quell_threads PRIVATE -fsanitize=thread -O1)
target_link_libraries(quell_threads PRIVATE Threads::Threads -fsanitize=thread)

if(QUELL_BUILD_PROGRAMS)
  foreach(lesson IN ITEMS 1_recording 2_callback 3_chain 4_own_stage)
    add_test(NAME lesson_${lesson} COMMAND lesson_${lesson})
    set_tests_properties(lesson_${lesson} PROPERTIES PASS_REGULAR_EXPRESSION "improved by ([4-9]|[12][0-9])\\.")
  endforeach()

  find_program(PYTEST NAMES pytest-3 pytest)
  if(PYTEST)
    add_test(NAME programs COMMAND ${PYTEST} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/cli)
    set_tests_properties(programs PROPERTIES
      ENVIRONMENT "QUELL=$<TARGET_FILE:quell_program>;QUELL_LADSPA=$<TARGET_FILE:quell_ladspa>")
  else()
    message(STATUS "No pytest, so the program and the plugin will not be tested; ./run.sh test installs it")
  endif()
endif()
