collsim_library(prediction SOURCES file_cache.cpp measured_trend.cpp predict.cpp scaling.cpp typical_range.cpp job_factory.cpp
                USES collsim_simulation)
