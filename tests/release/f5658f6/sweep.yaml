format_version: 1
platform: platforms/hdr-fat-tree.yaml
library: libraries/openmpi-4.1.yaml
collective: alltoall
algorithm: pairwise
ranks: 48
ppn: 1
sizes: 1MiB
set:
  fabric.nodes: 160
  prices: {switch: {HDR: 18000}, adapter: {HDR: 900, HDR100: 700}, cable: 400}
sweep:
  network:
    - {name: full, fabric.link: HDR}
    - {name: split, fabric.link: HDR100}
baseline: {network: full}
draws: 2
within: 10%
