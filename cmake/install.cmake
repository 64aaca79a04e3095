include(CMakePackageConfigHelpers)

install(DIRECTORY include/quell TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(TARGETS quell EXPORT quell)
install(EXPORT quell NAMESPACE quell:: FILE quellTargets.cmake DESTINATION ${QUELL_PACKAGE_DIR})
write_basic_package_version_file(quellConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/quellConfig.cmake ${PROJECT_BINARY_DIR}/quellConfigVersion.cmake
  DESTINATION ${QUELL_PACKAGE_DIR})

# A path relative to the .pc file, so that the install can be moved.
file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/quell.pc.in quell.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/quell.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The quell authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION sound)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)  # and with it, a run of ldconfig
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libeigen3-dev")
  get_property(for_some_cpus GLOBAL PROPERTY QUELL_FOR_SOME_CPUS)
  if(QUELL_NATIVE OR for_some_cpus)
    set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/refuse_native_package.cmake)
  endif()
  include(CPack)
endif()
