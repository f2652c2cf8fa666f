format_version: 1
description: What does a dead cable between two switches do?
collective: alltoall
algorithm: pairwise
ranks: 144
ppn: 1
sizes: 1MiB
seeds: 5
sweep:
  faults.dead_cables: [0, 1, 4]
