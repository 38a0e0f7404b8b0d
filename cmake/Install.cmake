include(CMakePackageConfigHelpers)

set(trowel_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Trowel)
list(TRANSFORM TROWEL_MODULES PREPEND trowel_ OUTPUT_VARIABLE trowel_libraries)
install(TARGETS trowel ${trowel_libraries} EXPORT TrowelTargets)
install(EXPORT TrowelTargets NAMESPACE Trowel:: DESTINATION ${trowel_package_dir})

foreach(module IN LISTS TROWEL_MODULES)
  install(FILES include/trowel/${module}.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/trowel)
  install(DIRECTORY include/trowel/${module} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/trowel)
endforeach()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

include(cmake/MpiFamily.cmake)
trowel_identify_mpi(TROWEL_MPI_FAMILY)
configure_package_config_file(cmake/TrowelConfig.cmake.in TrowelConfig.cmake
                              INSTALL_DESTINATION ${trowel_package_dir})
write_basic_package_version_file(TrowelConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/TrowelConfig.cmake" "${PROJECT_BINARY_DIR}/TrowelConfigVersion.cmake"
              cmake/KokkosIdentity.cmake cmake/MpiFamily.cmake
        DESTINATION ${trowel_package_dir})

if(PROJECT_IS_TOP_LEVEL)
  string(TOLOWER "trowel-${PROJECT_VERSION}-${TROWEL_BACKEND}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
