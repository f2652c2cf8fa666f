format_version: 1
description: What would another topology change?
collective: [allreduce, alltoall]
ranks: 256
ppn: 1
sizes: 256KiB
set:
  # The job has the cluster to itself.
  placement.production: no
  # Made-up prices. Put in your own.
  prices: {switch: 10000, cable: 100, adapter: 600, currency: USD}
sweep:
  fabric.topology: [fat-tree, dragonfly, torus, hypercube]
