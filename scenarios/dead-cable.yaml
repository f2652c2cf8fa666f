format_version: 1
description: What does a dead cable between two switches do?
collective: alltoall
algorithm: pairwise
ranks: 144
ppn: 1
sizes: 1MiB
seeds: 5
# The job has the cluster to itself.
set: {fabric.nodes: 144}
sweep:
  faults.dead_cables: [0, 1, 4]
