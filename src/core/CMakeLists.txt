collsim_library(core
  SOURCES files.cpp installation.cpp line_reader.cpp parallel.cpp process.cpp quantity.cpp setting.cpp statistics.cpp text.cpp yaml.cpp
  USES absl::strings fmt::fmt ${COLLSIM_YAML} Threads::Threads)
