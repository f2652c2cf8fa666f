collsim_library(measurements
  SOURCES bandwidths.cpp caption.cpp imb_limits.cpp imb_reader.cpp launch.cpp measurements.cpp method.cpp nccl_reader.cpp
          osu_reader.cpp read.cpp table_builder.cpp tidy_line.cpp wrong_data.cpp
          columns/cells.cpp columns/column_header.cpp columns/column_reader.cpp columns/headerless_rows.cpp
          columns/headings.cpp pairs/hosts_in_name.cpp pairs/pair_csv.cpp pairs/pair_runs.cpp
  USES collsim_collectives "${CSV_LIBRARY}")
target_include_directories(collsim_measurements SYSTEM PRIVATE "${CSV_INCLUDE_DIRECTORY}")
