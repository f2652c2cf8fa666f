collsim_library(platform
  SOURCES based_on.cpp levers.cpp machine.cpp machine_gpus.cpp machine_messages.cpp
          platform_file.cpp upgrade.cpp working_sets.cpp
          keys/gpu_keys.cpp keys/key_formats.cpp keys/keys.cpp keys/listed_formats.cpp keys/message_keys.cpp
          keys/node_classes.cpp keys/unused_keys.cpp
          fabric/direct_networks.cpp fabric/fabric.cpp fabric/fabric_spec.cpp
          fabric/fat_tree.cpp fabric/faults.cpp fabric/listed_fabric.cpp fabric/network.cpp
          import/iblinkinfo.cpp import/ibnetdiscover.cpp import/import.cpp import/slurm_files.cpp
          node/gpu_model.cpp node/node_graph.cpp node/node_spec.cpp
          placement/allocation.cpp placement/host_list.cpp placement/host_nodes.cpp placement/partition.cpp
          placement/placement.cpp
          routing/load_adaptive.cpp routing/routing.cpp prices.cpp
  USES collsim_core absl::inlined_vector absl::flat_hash_map Boost::headers)
