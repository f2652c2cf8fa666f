collsim_library(engines
  SOURCES flow/balancing.cpp flow/flow_engine.cpp flow/lossless.cpp flow/max_min.cpp flow/scheduler.cpp hockney/hockney.cpp smpi/executable.cpp
          smpi/protocol.cpp smpi/smpi_engine.cpp
  USES collsim_programs absl::flat_hash_map)
target_compile_options(collsim_engines PRIVATE $<IF:$<BOOL:${COLLSIM_SANITIZE}>,-O1,$<$<CONFIG:Release>:-O3>>)

add_library(collsim_smpi_settings INTERFACE)
target_link_libraries(collsim_smpi_settings INTERFACE collsim_engines PkgConfig::SimGrid)
target_include_directories(collsim_smpi_settings SYSTEM INTERFACE "${SMPI_INCLUDE_DIRECTORY}")
target_compile_definitions(collsim_smpi_settings INTERFACE SMPI_NO_OVERRIDE_MALLOC)

# The runner is an MPI program, compiled by smpicxx. From this archive, smpi-exec takes only the player.
add_library(collsim_smpi_program STATIC ../programs/mpi/player.cpp smpi/runner.cpp smpi/verifier.cpp)
set_source_files_properties(../programs/mpi/player.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(collsim_smpi_program PRIVATE collsim_smpi_settings)
set_target_properties(collsim_smpi_program PROPERTIES
  CXX_COMPILER_LAUNCHER "${PROJECT_SOURCE_DIR}/cmake/with-compiler;${SMPICXX}")

add_library(collsim_smpi_platform OBJECT smpi/background.cpp smpi/send_queues.cpp smpi/simgrid_platform.cpp)
target_link_libraries(collsim_smpi_platform PRIVATE collsim_smpi_settings)

# SMPI loads one module both as the platform and as the program, so that the two share the request.
add_library(smpi-runner MODULE smpi/session.cpp)
target_link_libraries(smpi-runner PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,collsim_smpi_program>")
set(exec_sources activity collective_call collectives communicators errors loader messages module point_to_point
                 recorder replacements requests transfers data/buffers data/datatypes data/type_contents)
list(TRANSFORM exec_sources REPLACE ".+" "smpi/exec/\\0.cpp")
add_library(smpi-exec MODULE ${exec_sources})
target_link_libraries(smpi-exec PRIVATE collsim_smpi_program)
foreach(module smpi-runner smpi-exec)
  target_link_libraries(${module} PRIVATE collsim_smpi_platform collsim_smpi_settings)
  set_target_properties(${module} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${COLLSIM_HELPER_DIRECTORY}")
endforeach()

foreach(launcher smpi-launcher smpi-exec-launcher)
  add_executable(${launcher} smpi/launcher.cpp)
  target_link_libraries(${launcher} PRIVATE collsim_settings PkgConfig::SimGrid)
  set_target_properties(${launcher} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${COLLSIM_HELPER_DIRECTORY}")
endforeach()
# SimGrid allocates many small objects for each message, and walks lists of them. With mimalloc it is up to twice as fast.
# It is not for a user's program: its calloc touches every page, so 8192 untouched stacks would take 64 GiB.
if(NOT COLLSIM_SANITIZE)
  find_package(mimalloc REQUIRED)
  target_link_libraries(smpi-launcher PRIVATE mimalloc)
endif()
add_dependencies(smpi-launcher smpi-exec-launcher smpi-runner smpi-exec)
