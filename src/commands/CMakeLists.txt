collsim_library(commands
  SOURCES arguments.cpp calibrate.cpp command.cpp completion.cpp destination.cpp exec.cpp fit.cpp
          list.cpp locate.cpp manual.cpp progress.cpp read.cpp run.cpp sweep.cpp topology.cpp tune.cpp
          interruption.cpp record.cpp validate.cpp verify.cpp workload.cpp
  USES collsim_output)
optimise_lightly(collsim_commands)
