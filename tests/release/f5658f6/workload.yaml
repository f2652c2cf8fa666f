format_version: 1
platform: platforms/hdr-fat-tree.yaml
library: libraries/openmpi-4.1.yaml
ranks: 32
ppn: 1
engine: flow
workload:
  - {collective: bcast, size: 1MiB, root: 2, algorithm: binomial}
  - {name: stencil, compute: 200us, spread: 10%}
  - {collective: halo, size: 32KiB, grid: [4, 4, 2], periodic: no}
  - {collective: allreduce, size: 1MiB, start: sum}
  - {wait: sum}
