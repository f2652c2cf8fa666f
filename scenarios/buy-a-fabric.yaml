# A purchase: 512 nodes of 128 cores, and three link generations in three designs. docs/tutorials/choose-a-fabric.md
# goes through it. THE PRICES AND THE WORKLOAD ARE MADE UP: copy this file, and put in your quotes and your own calls.
format_version: 1
description: Which fabric should I buy for 512 nodes?
platform: hdr-fat-tree
ranks: 65536
set:
  fabric.nodes: 512
  fabric.routing: load-adaptive
  node.cores: 128
  node.stream_bandwidth: 740GB/s  # assumed: 80% of 24 channels of DDR5-4800
  prices:
    currency: USD
    switch: {HDR: 18000, NDR: 32000}
    adapter: {HDR100: 700, HDR: 950, NDR: 1600}
    cable: {HDR100: 450, HDR: 400, NDR: 1100}  # one HDR100 splitter serves two nodes

# One time step of a solver with a spectral preconditioner.
workload:
  - {collective: halo, size: 32KiB, grid: 3, start: halo}
  - {name: interior, compute: 6ms, spread: 5%}
  - {wait: halo}
  - {name: boundary, compute: 1ms}
  - {name: transpose, collective: alltoall, size: 32KiB, group: 8, stride: 8192}
  - {name: preconditioner, compute: 8ms, spread: 5%}
  - {name: dot product, collective: allreduce, size: 8}

sweep:
  link:  # Each value sets several keys together. The switches are those of the shipped platforms.
    - {name: HDR100, fabric.link: HDR100, fabric.radix: 40}
    - {name: HDR, fabric.link: HDR, fabric.radix: 40}
    - {name: NDR, fabric.link: NDR, fabric.radix: 64, fabric.switch_latency: 240ns, node.message_rate: 165M/s}
  design:
    - {name: "fat-tree 1:1", fabric.oversubscription: 1}
    - {name: "fat-tree 2:1", fabric.oversubscription: 2}
    # 2:1 at the leaves; at the spines, 8 ports down for every 4 to other groups.
    - {name: "dragonfly+", fabric.topology: dragonfly+, fabric.oversubscription: [2, "8:4"]}
baseline: {link: NDR, design: "fat-tree 1:1"}
within: 25%
