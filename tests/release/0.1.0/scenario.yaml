format_version: 1
description: Most keys of a scenario
platform: platforms/edr-fat-tree.yaml
library: libraries/openmpi-4.1.yaml
set:
  fabric.oversubscription: 2
  node: {cores: 8}
collective: [bcast, reduce]
algorithm: [auto, chain]
segment: 16KiB
fanout: 2
allow_fallback: yes
ranks: [24, 64]
ppn: 4
sizes: [8, 256KiB]
root: 3
method: osu
engine: flow
alpha: 1.5us
beta: 0.1ns
gamma: 0.3ns
approximate: no
