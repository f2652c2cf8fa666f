collsim_library(prediction SOURCES calibration.cpp file_cache.cpp predict.cpp typical_range.cpp workbench.cpp
                USES collsim_simulation)
