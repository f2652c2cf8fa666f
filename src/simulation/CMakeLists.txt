collsim_library(simulation SOURCES approximation.cpp effort.cpp reference_rows.cpp simulate.cpp steady_state.cpp USES collsim_engines)
