format_version: 1
description: What does 2:1 instead of 1:1 cost an all-to-all, and what does it save?
collective: alltoall
algorithm: pairwise
# 594 and 612 nodes fill their 18-node leaves; 600 leave one partly filled, where static routes collide.
ranks: [594, 600, 612]
ppn: 1
sizes: 1MiB
set:
  # The job has the cluster to itself.
  placement.production: no
  # Made-up prices. Put in your own.
  prices: {switch: 10000, cable: 100, adapter: 600, currency: USD}
sweep:
  fabric.oversubscription: [1, 2]
