collsim_library(simulation SOURCES approximation.cpp effort.cpp simulate.cpp USES collsim_engines)
