format_version: 1
platform: platforms/fdr-fat-tree.yaml
library: libraries/openmpi-4.1.yaml
collective: alltoall
algorithm: pairwise
ranks: 48
ppn: 1
sizes: 1MiB
set:
  fabric.nodes: 144
  prices: {switch: 10000, cable: 100}
sweep:
  fabric.oversubscription: [1, 3]
  placement.policy: [block, scattered]
seeds: 2
baseline: {fabric.oversubscription: 1, placement.policy: block}
