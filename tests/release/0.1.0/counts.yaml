format_version: 1
platform: platforms/fdr-fat-tree.yaml
library: libraries/mpich.yaml
collective: [gatherv, allgatherv, reduce_scatter]
counts: [4KiB, 0, 1MiB, 4KiB, 8]
reduce_scatter_size: share
ppn: 2
engine: flow
fit: fit.yaml
