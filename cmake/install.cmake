include(CMakePackageConfigHelpers)

set(sigrep_config_dir ${CMAKE_INSTALL_DATADIR}/cmake/sigrep)
write_basic_package_version_file(sigrep-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/sigrep TYPE INCLUDE)
install(TARGETS sigrep EXPORT sigrep-targets)
install(EXPORT sigrep-targets NAMESPACE sigrep:: DESTINATION ${sigrep_config_dir})
install(FILES cmake/sigrep-config.cmake cmake/find-io.cmake
  ${PROJECT_BINARY_DIR}/sigrep-config-version.cmake DESTINATION ${sigrep_config_dir})
install(FILES LICENSE TYPE DOC)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME sigrep-${PROJECT_VERSION})
include(CPack)
