# mpi/player.cpp is compiled by those who use it, each with its own MPI.
collsim_library(programs
  SOURCES all_jobs.cpp benchmark_loop.cpp calibration.cpp job.cpp job_json.cpp method.cpp operation.cpp program.cpp
          timing.cpp traffic.cpp mpi/real_buffers.cpp runtime/nonblocking.cpp runtime/on_platform.cpp
          recording/call_store.cpp recording/consistency.cpp recording/definitions.cpp recording/otf2.cpp
          recording/read_archive.cpp recording/recording.cpp recording/recorded_program.cpp recording/stretches.cpp
          recording/write_archive.cpp
          workload/rank_set.cpp workload/rescaling.cpp workload/transfer.cpp workload/workload.cpp workload/workload_file.cpp
          schedule/schedule.cpp schedule/scheduled_program.cpp kineto/replay.cpp kineto/trace.cpp
          training/costs.cpp training/training.cpp training/training_step.cpp
          verify/datatype.cpp verify/reference.cpp verify/trial.cpp
  USES collsim_collectives nlohmann_json::nlohmann_json absl::flat_hash_map ZLIB::ZLIB "${OTF2_LIBRARY}")
target_include_directories(collsim_programs SYSTEM PUBLIC "$<BUILD_INTERFACE:${OTF2_INCLUDE_DIRECTORY}>")
# The engines spend much of their time in these steps.
target_compile_options(collsim_programs PRIVATE $<IF:$<BOOL:${COLLSIM_SANITIZE}>,-O1,$<$<CONFIG:Release>:-O3>>)
