# mpi/player.cpp is compiled by those who use it, each with its own MPI.
collsim_library(programs
  SOURCES all_jobs.cpp benchmark_loop.cpp calibration.cpp job.cpp job_json.cpp method.cpp operation.cpp program.cpp
          timing.cpp traffic.cpp mpi/real_buffers.cpp runtime/nonblocking.cpp runtime/on_platform.cpp
          workload/rank_set.cpp workload/transfer.cpp workload/workload.cpp workload/workload_file.cpp
          verify/datatype.cpp verify/reference.cpp verify/trial.cpp
  USES collsim_collectives nlohmann_json::nlohmann_json)
# The engines spend much of their time in these steps.
target_compile_options(collsim_programs PRIVATE $<IF:$<BOOL:${COLLSIM_SANITIZE}>,-O1,$<$<CONFIG:Release>:-O3>>)
