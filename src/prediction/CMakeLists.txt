collsim_library(prediction SOURCES calibration.cpp predict.cpp typical_range.cpp workbench.cpp USES collsim_simulation)
