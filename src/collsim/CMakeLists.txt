collsim_library(api
  SOURCES calibrate.cpp exec.cpp fit.cpp inputs.cpp list.cpp locate.cpp read.cpp record.cpp run.cpp simulator.cpp
          sweep.cpp workload.cpp
          topology.cpp tune.cpp validate.cpp verify.cpp
  USES collsim_analysis)
# The installed package defines it as the place where it is found.
target_compile_definitions(collsim_api PUBLIC "$<BUILD_INTERFACE:COLLSIM_PREFIX=\"${PROJECT_BINARY_DIR}\">")
add_library(collsim::collsim ALIAS collsim_api)
optimise_lightly(collsim_api)
