# The same switches and cables, wired by rail or node by node, and with a third of the uplinks.
format_version: 1
description: What do rails buy a GPU cluster?
platform: dgx-a100
collective: [allreduce, alltoall]
ranks: 160
sizes: 1GiB
sweep:
  fabric.topology: [fat-tree, rail-optimized]
  fabric.oversubscription: [1, 3]
