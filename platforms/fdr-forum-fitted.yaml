# Made by collsim calibrate from fdr-fat-tree, whose values apply unless marked otherwise. Fitted to
# 44 measurements: the median error is 16.0% with the fitted values and algorithms alone, and 1.3%
# with the correction factors for each message size. These errors are measured on the data that the
# platform was fitted to; each prediction has its own 80% range.
# Warning: The measurements fit fabric.oversubscription=5 clearly better than 1. Other jobs' traffic
#          would have the same effect, so set the real value if you know it.
# The most useful next measurement would show the network's latency and bandwidth, separately from
# those inside a node:
#   srun --nodes=2 --ntasks-per-node=1 IMB-MPI1 -npmin 2 -msglog 0:22 PingPong
format_version: 2
based_on: none
name: fdr-forum-fitted
description: fdr-fat-tree, fitted to 44 measurements
fabric:
  topology: fat-tree
  radix: 36
  oversubscription: 5  # estimated, within 2.0x; started at 1
  link: FDR
  switch_latency: 185ns
  cable_latency: 15ns
node:
  cores: 16
  sockets: 2
  stream_bandwidth: 75GB/s
  memory: 64GiB
  adapter_efficiency: 56.28%  # estimated, ±9.3%; started at 91%
  duplex_efficiency: 86.9%  # assumed
  message_rate: 35M/s
  peer_switch_time: 105ns  # assumed
  memory_bandwidth: 28.49GB/s  # fitted, ±6.6%; started at 25GB/s
  cache: 32MiB  # assumed
  cache_bandwidth: 50GB/s  # assumed
  copy_bandwidth: 5.9GB/s  # assumed
  reduce_bandwidth: 2.72GB/s  # assumed
  pack_overhead: 26.5ns  # assumed
messages:
  in_order: yes
  copies_in_turn: yes
  library_transport: yes
  poll_latency: 20.3ns  # assumed
  call_overhead: 1.146us  # estimated, within 2.5x; started at 871ns
  match_overhead: 10ns
  inter_node:
    send_overhead: 245.5ns  # estimated, within 2.5x; started at 212ns
    receive_overhead: 184.6ns  # estimated, ±8.9%; started at 212ns
    latency: 322.9ns  # estimated, within 2.5x; started at 268ns
    handshake: 6.07us  # assumed
    eager_copy_in: 4.02GB/s  # assumed
    eager_copy_out: 5.36GB/s  # estimated, within 1.6x; started at 4.02GB/s
    header: 64B  # assumed
    lone_send_overhead: 1.574us  # estimated, within 1.8x; started at 625ns
  intra_node:
    send_overhead: 124.1ns  # estimated, within 2.5x; started at 152ns
    receive_overhead: 123.9ns  # estimated, within 2.5x; started at 152ns
    latency: 145.7ns  # estimated, within 2.5x; started at 168ns
    handshake: 3.256us  # estimated, within 2.5x; started at 3.63us
    eager_copy_in: 2.388GB/s  # estimated, within 1.7x; started at 1.5GB/s
placement:
  policy: scattered
  spread: 2  # a job's nodes are picked from a range this many times the job's size
  ppn: 16
solver:
  exact: no
ranges:
  coverage: 77%
  usual:
    low: 1.36
    high: 1.55
  per_doubling:
    low: 1
    high: 1
  all_to_all:
    low: 1
    high: 1.78
  beyond_leaf:
    low: 1.05
    high: 1.15
  algorithm_change:
    low: 1.4
    high: 1.05
  unknown_library:
    low: 1
    high: 2.04
calibration:
  method: imb3
  loaded_uplinks: yes
  ranges:
    gatherv:
      at_scale: 1.126
      error_per_doubling: 1.221
      largest_nodes: 32
    allgather:
      at_scale: 1.122
      error_per_doubling: 1.221
      largest_nodes: 64
    unseen:
      at_scale: 1.67
      error_per_doubling: 1.221
      largest_nodes: 64
  corrections:
    - collective: gatherv
      algorithm: linear
      nodes: 32
      measured:
        least_nodes: 32
        least_ppn: 16
        most_ppn: 16
        methods: [imb3]
      by: size
      factors: {1B: 1.382, 2B: 1.223, 4B: 1.314, 8B: 1.197, 16B: 1.249, 32B: 1.297, 64B: 1.391, 128B: 1.443, 256B: 1.487, 512B: 1.364, 1KiB: 1.09, 2KiB: 0.9284, 4KiB: 0.953, 8KiB: 2.396, 16KiB: 0.8465, 32KiB: 0.7889, 64KiB: 0.8451, 128KiB: 0.9143, 256KiB: 2.063, 512KiB: 1.207, 1MiB: 0.9903, 2MiB: 0.9639}
    - collective: allgather
      algorithm: neighbor-exchange
      nodes: 64
      measured:
        least_nodes: 64
        least_ppn: 16
        most_ppn: 16
        methods: [imb3]
      by: size
      factors: {64B: 0.7534, 128B: 0.8641, 256B: 0.8889, 512B: 0.9181, 1KiB: 1.002, 2KiB: 0.8253, 4KiB: 1.006, 8KiB: 0.9636, 16KiB: 0.9926, 32KiB: 1.006, 64KiB: 0.9329, 128KiB: 0.9192, 256KiB: 0.9158, 512KiB: 0.9635, 1MiB: 1.058, 2MiB: 1.114}
    - collective: allgather
      algorithm: recursive-doubling
      nodes: 64
      measured:
        least_nodes: 64
        least_ppn: 16
        most_ppn: 16
        methods: [imb3]
      by: size
      factors: {1B: 2.642, 2B: 2.381, 4B: 2.02, 8B: 1.59, 16B: 1.145, 32B: 0.877}
  library:
    format_version: 1
    name: openmpi-1.6  # Algorithms: those of openmpi-1.6, as given.
    family: openmpi
    version: 1.6
    description: Open MPI 1.6 to 4.0, tuned component, over openib and vader
    checked: the choices are read from the source of 1.6.5, and their algorithms are those checked for openmpi-4.1. Not run
    eager_below:
      intra_node: 4KiB
      inter_node: 12KiB
    transport:
      inter_node:
        rails: 16
        split_from: 64KiB
    rules:
      barrier:
        - {if: ranks == 2, use: two-ranks}
        - {if: power_of_two, use: recursive-doubling}
        - dissemination
      bcast:
        - {if: bytes < 2048, use: binomial}
        - {if: count <= 1, use: binomial}
        - {if: bytes < 370728, use: split-binary:segment=1KiB}
        - {if: ranks < 1.6134e-6 * bytes + 2.1102, use: pipeline:segment=128KiB}
        - {if: ranks < 13, use: split-binary:segment=8KiB}
        - {if: ranks < 2.3679e-6 * bytes + 1.1787, use: pipeline:segment=64KiB}
        - {if: ranks < 3.2118e-6 * bytes + 8.7936, use: pipeline:segment=16KiB}
        - pipeline:segment=8KiB
      reduce:
        - {if: ranks < 8 and bytes < 512, use: linear}
        - {if: ranks < 8 and bytes < 20480, use: binomial}
        - {if: bytes < 2048, use: binomial}
        - {if: count <= 1, use: binomial}
        - {if: ranks > 5.875e-4 * bytes + 1.3496, use: binomial:segment=1KiB}
        - {if: ranks > 4.00390625e-5 * bytes + 9.7128, use: pipeline:segment=1KiB}
        - {if: ranks > 4.12109375e-5 * bytes + 1.1614, use: binary:segment=32KiB}
        - {if: ranks > 3.22265625e-6 * bytes + 1.6761, use: pipeline:segment=32KiB}
        - pipeline:segment=64KiB
      allreduce:
        - {if: bytes < 10000, use: recursive-doubling}
        - {if: count > ranks and bytes <= 1MiB * ranks, use: ring}
        - {if: count > ranks, use: segmented-ring:segment=1MiB}
        - reduce-bcast
      gather:
        - {if: bytes > 92160, use: linear-sync:segment=32KiB}
        - {if: bytes > 6000, use: linear-sync:segment=1KiB}
        - {if: ranks > 60, use: binomial}
        - {if: ranks > 10 and bytes < 1024, use: binomial}
        - linear
      gatherv: linear
      scatter:
        - {if: ranks > 10 and bytes < 300, use: binomial}
        - linear
      scatterv: linear
      allgather:
        - {if: ranks == 2, use: two-ranks}
        - {if: total < 50000 and power_of_two, use: recursive-doubling}
        - {if: total < 50000, use: bruck}
        - {if: even, use: neighbor-exchange}
        - ring
      allgatherv:
        - {if: ranks == 2, use: two-ranks}
        - {if: total < 50000, use: bruck}
        - {if: even, use: neighbor-exchange}
        - ring
      alltoall:
        - {if: ranks == 2, use: two-ranks}
        - {if: ranks > 12 and bytes < 200, use: bruck}
        - {if: bytes < 3000, use: linear}
        - pairwise
      alltoallv: pairwise
      reduce_scatter:
        - {if: empty_block, use: linear}
        - {if: total <= 12KiB, use: recursive-halving}
        - {if: total <= 256KiB and power_of_two, use: recursive-halving}
        - {if: ranks >= 0.0012 * total + 8, use: recursive-halving}
        - ring
      reduce_scatter_block: linear
      scan: linear
      exscan: linear
  model: 2
  checksum: xe9b84d40
  measurements:
    - collective: allgather
      ranks: 1024
      ppn: 16
      method: imb3
      t_max: {1B: 104.4us, 2B: 114.37us, 4B: 136.75us, 8B: 177.8us, 16B: 238.66us, 32B: 333.62us, 64B: 698.26us, 128B: 855.05us, 256B: 930.48us, 512B: 1090.75us, 1KiB: 1643.97us, 2KiB: 2325.83us, 4KiB: 4668.12us, 8KiB: 6477.72us, 16KiB: 10369.8us, 32KiB: 18725.5us, 64KiB: 33844.8us, 128KiB: 65219.1us, 256KiB: 128580us, 512KiB: 270791us, 1MiB: 601155us, 2MiB: 1.26749e+06us}
    - collective: gatherv
      ranks: 512
      ppn: 16
      method: imb3
      t_max: {1B: 91.45us, 2B: 76.77us, 4B: 87.93us, 8B: 76.14us, 16B: 81.96us, 32B: 84.97us, 64B: 93.81us, 128B: 100.01us, 256B: 112.15us, 512B: 134.05us, 1KiB: 167.31us, 2KiB: 263.69us, 4KiB: 463.34us, 8KiB: 3680.48us, 16KiB: 3275.25us, 32KiB: 5192.17us, 64KiB: 9136.07us, 128KiB: 14969us, 256KiB: 93014us, 512KiB: 79891.5us, 1MiB: 136606us, 2MiB: 266906us}
