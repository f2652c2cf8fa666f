collsim_library(prediction SOURCES file_cache.cpp predict.cpp scaling.cpp typical_range.cpp workbench.cpp
                USES collsim_simulation)
