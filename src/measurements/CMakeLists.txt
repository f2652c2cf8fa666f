collsim_library(measurements
  SOURCES bandwidths.cpp caption.cpp imb_limits.cpp imb_reader.cpp json_as_text.cpp launch.cpp measurements.cpp
          osu_reader.cpp profile.cpp rdma_reader.cpp read.cpp table_builder.cpp tidy_line.cpp
          columns/cells.cpp columns/column_header.cpp columns/column_reader.cpp columns/headings.cpp
          log/clue_log.cpp log/complaint_log.cpp log/known_complaints.cpp log/named_hosts.cpp
          nccl/device_list.cpp nccl/nccl_reader.cpp nccl/row_evidence.cpp pairs/mpigraph.cpp pairs/pair_csv.cpp
          pairs/pair_runs.cpp
  USES collsim_programs "${CSV_LIBRARY}" "${PUGIXML_LIBRARY}")
target_include_directories(collsim_measurements SYSTEM PRIVATE "${CSV_INCLUDE_DIRECTORY}" "${PUGIXML_INCLUDE_DIRECTORY}")
