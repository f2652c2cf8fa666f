format_version: 1
description: What if the scheduler scatters a 64-node job over a 2:1 tree of 648 nodes?
collective: [allgather, allreduce]
ranks: 256
ppn: 4
sizes: 256KiB
set:
  fabric.nodes: 648
  fabric.oversubscription: 2
seeds: 10
sweep:
  placement.policy: [block, scattered]
