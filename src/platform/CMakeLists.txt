collsim_library(platform
  SOURCES allocation.cpp direct_networks.cpp fabric.cpp fabric_spec.cpp fat_tree.cpp faults.cpp host_list.cpp
          host_nodes.cpp listed_fabric.cpp machine.cpp network.cpp placement.cpp platform.cpp routing.cpp transport.cpp
          import/forwarding_tables.cpp import/iblinkinfo.cpp import/ibnetdiscover.cpp import/import.cpp
          import/slurm_files.cpp import/slurm_topology.cpp
  USES collsim_core absl::inlined_vector $<BUILD_INTERFACE:Boost::headers>)
