format_version: 1
platform: platforms/hdr-fat-tree.yaml
library: libraries/openmpi-4.1.yaml
ranks: 64
ppn: 8
engine: flow
workload:
  - {collective: bcast, size: 1MiB, root: 2, algorithm: binomial}
  - repeat: 3
    steps:
      - {name: stencil, compute: 200us}
      - {name: halo, collective: exchange, size: 32KiB}
      - {name: rows, collective: allreduce, size: 64KiB, group: 16}
      - {name: columns, collective: alltoall, buffer: 1MiB, stride: 16}
