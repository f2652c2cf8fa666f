collsim_library(simulation SOURCES approximation.cpp effort.cpp reference_rows.cpp refinement.cpp shortcuts.cpp simulate.cpp steady_state.cpp symmetry.cpp thinning.cpp USES collsim_engines)
