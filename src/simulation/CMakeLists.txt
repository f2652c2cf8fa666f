collsim_library(simulation SOURCES approximation.cpp effort.cpp simulate.cpp steady_state.cpp USES collsim_engines)
