collsim_library(measurements
  SOURCES cells.cpp column_reader.cpp imb_limits.cpp imb_reader.cpp measurements.cpp nccl_reader.cpp osu_reader.cpp
          read.cpp table_builder.cpp tidy_line.cpp
  USES collsim_engines)
