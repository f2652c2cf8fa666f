# What `cmake --install` and the Debian package hold. The program finds its files from its own place, so these folders
# have the same names under every prefix, and an installation can be moved.
install(TARGETS collsim DESTINATION bin)
if(TARGET collsim-mpi)
  install(TARGETS collsim-mpi DESTINATION bin)
endif()
install(TARGETS smpi-launcher smpi-exec-launcher smpi-runner smpi-exec DESTINATION libexec/collsim)
install(DIRECTORY gpus hardware platforms libraries scenarios examples DESTINATION share/collsim)
install(DIRECTORY validation/forum-fdr DESTINATION share/collsim/validation)
if(SKBUILD)
  # pip gets the above, inside the Python package.
  return()
endif()
install(DIRECTORY docs DESTINATION share/doc/collsim)
install(FILES README.md LICENSE DESTINATION share/doc/collsim)
# So that the pages' links and commands work there.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/doc/collsim")
foreach(folder examples gpus hardware libraries platforms scenarios validation)
  file(CREATE_LINK ../../collsim/${folder} "${PROJECT_BINARY_DIR}/share/doc/collsim/${folder}" SYMBOLIC)
endforeach()
install(FILES LICENSE DESTINATION share/doc/collsim RENAME copyright)
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/man" "${PROJECT_BINARY_DIR}/share/bash-completion"
                  "${PROJECT_BINARY_DIR}/share/doc" DESTINATION share)

# The C++ interface: its headers, and those of the layers below, whose types its results hold.
foreach(header collsim context requests results simulator)
  install(FILES src/collsim/${header}.hpp DESTINATION include/collsim)
endforeach()
foreach(layer core platform collectives programs engines simulation prediction measurements analysis)
  install(DIRECTORY src/${layer} DESTINATION include/collsim FILES_MATCHING PATTERN *.hpp)
  install(TARGETS collsim_${layer} EXPORT collsimTargets DESTINATION lib/collsim)
endforeach()
target_include_directories(collsim_api INTERFACE $<INSTALL_INTERFACE:include> $<INSTALL_INTERFACE:include/collsim>)
target_compile_features(collsim_api PUBLIC cxx_std_20)
set_target_properties(collsim_api PROPERTIES EXPORT_NAME collsim)
install(TARGETS collsim_api EXPORT collsimTargets DESTINATION lib/collsim)
install(EXPORT collsimTargets NAMESPACE collsim:: DESTINATION lib/cmake/collsim)
include(CMakePackageConfigHelpers)
configure_package_config_file(cmake/collsimConfig.cmake.in package/collsimConfig.cmake
                              INSTALL_DESTINATION lib/cmake/collsim)
write_basic_package_version_file(package/collsimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION lib/cmake/collsim)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The collsim authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Simulates the algorithms of Open MPI and MPICH on an InfiniBand fabric, checks
IMB and OSU results against them, and tunes a library's choice of algorithms.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# For the C++ interface. smpicc, which builds programs for `exec`, is in libsimgrid-dev.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libabsl-dev, libboost-dev, libcsv-dev, libeigen3-dev, libfmt-dev, libopen-trace-format2-dev, libpugixml-dev, zlib1g-dev, \
libyaml-cpp-dev, nlohmann-json3-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libsimgrid-dev, bash-completion, ${COLLSIM_PYTHON}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, graphviz, python3-pandas")
include(CPack)
