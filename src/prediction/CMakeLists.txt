collsim_library(prediction SOURCES calibration.cpp predict.cpp workbench.cpp USES collsim_simulation)
