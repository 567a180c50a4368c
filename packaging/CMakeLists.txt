# What an installation holds beside the binaries, and the Debian package. Nothing here names the prefix,
# so an installed tree can be moved.
include(CMakePackageConfigHelpers)

configure_file(FerryConfig.cmake.in FerryConfig.cmake @ONLY)
write_basic_package_version_file(FerryConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/FerryConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/FerryConfigVersion.cmake
        DESTINATION lib/cmake/Ferry)

configure_file(ferry.pc.in ferry.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ferry.pc DESTINATION lib/pkgconfig)

configure_file(ferry.1.in ferry.1 @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ferry.1 DESTINATION share/man/man1)

install(FILES ../LICENSE DESTINATION share/doc/ferry RENAME copyright)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/ferry)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/ferry)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ferry)
set(CPACK_PACKAGE_CONTACT "The Ferry project")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Ferry takes the place of LLVM's libomptarget under programs as they are compiled,
runs OpenACC on the same engine, and finds mapping mistakes and wasted transfers.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/${FERRY_RUNTIME_DIR})
# Programs bring their own libomp or libgomp, and GPU drivers are loaded only when a program needs them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, clang-tools-22, libomp-22-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-22, gfortran, libcuda1, libhsa-runtime64-1")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
