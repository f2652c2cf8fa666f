collsim_library(platform
  SOURCES fabric.cpp fabric_spec.cpp fat_tree.cpp machine.cpp network.cpp placement.cpp platform.cpp transport.cpp
  USES collsim_core Boost::headers)
