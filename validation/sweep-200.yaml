format_version: 1
description: 200 runs of 1024 ranks, for timing a sweep
collective: [allgather, allreduce, bcast, reduce, reduce_scatter]
ranks: 1024
ppn: 16
sizes: [8, 64KiB]
set: {fabric.nodes: 256, placement.policy: scattered}
seeds: 5
sweep:
  fabric.oversubscription: [1, 3]
  fabric.link: [FDR, EDR]
