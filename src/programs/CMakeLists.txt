# mpi/player.cpp is compiled by those who use it, each with its own MPI.
collsim_library(programs
  SOURCES benchmark_loop.cpp calibration.cpp job.cpp job_json.cpp matching.cpp noise.cpp nonblocking.cpp one_at_a_time.cpp operation.cpp timing.cpp
          program.cpp traffic.cpp workload.cpp workload_file.cpp mpi/real_buffers.cpp
          verify/datatype.cpp verify/reference.cpp verify/trial.cpp
  USES collsim_measurements nlohmann_json::nlohmann_json)
# The engines spend much of their time in these steps.
target_compile_options(collsim_programs PRIVATE $<IF:$<BOOL:${COLLSIM_SANITIZE}>,-O1,$<$<CONFIG:Release>:-O3>>)
