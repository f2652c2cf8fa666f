# Made by collsim calibrate from fdr-fat-tree, whose values apply unless marked otherwise. Fitted to
# 44 measurements: the median error is 22.7% with the fitted values and algorithms alone, and 1.4%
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
  adapter_efficiency: 56.67%  # estimated, ±8.8%; started at 91%
  duplex_efficiency: 86.1%  # assumed
  message_rate: 35M/s
  peer_switch_time: 71.7ns  # assumed
  connection_miss_time: 346ns  # assumed
  memory_bandwidth: 28.6GB/s  # fitted, ±7.7%; started at 25GB/s
  cache: 32MiB  # assumed
  cache_bandwidth: 50GB/s  # assumed
  copy_bandwidth: 6.768GB/s  # estimated, within 2.5x; started at 5.9GB/s
  reduce_bandwidth: 1.24GB/s  # assumed
  pack_overhead: 28.7ns  # assumed
  detour: 9.03us
  detour_interval: 5ms
messages:
  in_order: yes
  copies_in_turn: yes
  library_transport: yes
  poll_latency: 13.09ns  # estimated, within 2.4x; started at 16.5ns
  call_overhead: 1.06us  # estimated, within 2.5x; started at 764ns
  match_overhead: 10ns
  inter_node:
    send_overhead: 274.5ns  # estimated, within 2.5x; started at 232ns
    receive_overhead: 191.8ns  # estimated, ±8.0%; started at 232ns
    latency: 112ns  # assumed
    handshake: 6.146us  # estimated, within 2.3x; started at 8.05us
    eager_copy_in: 3.55GB/s  # assumed
    eager_copy_out: 5.893GB/s  # estimated, within 1.6x; started at 3.55GB/s
    header: 64B  # assumed
    lone_send_overhead: 1.714us  # estimated, within 1.6x; started at 706ns
  intra_node:
    send_overhead: 121.5ns  # estimated, within 2.5x; started at 170ns
    receive_overhead: 121.4ns  # estimated, within 2.5x; started at 170ns
    latency: 94.46ns  # estimated, within 2.5x; started at 112ns
    handshake: 4.21us  # assumed
    eager_copy_in: 2.623GB/s  # estimated, within 1.8x; started at 1.38GB/s
placement:
  ppn: 16
  production: yes
  neighbour_load: 46.5%
  neighbour_delay: 330ns
solver:
  exact: no
ranges:
  coverage: 78%
  usual:
    low: 1.45
    high: 1.69
  per_doubling:
    low: 1
    high: 1.02
  all_to_all:
    low: 1.16
    high: 1.4
  beyond_leaf:
    low: 1.15
    high: 1.15
  algorithm_change:
    low: 1.61
    high: 1.05
  unknown_library:
    low: 1.14
    high: 1.12
calibration:
  method: imb3
  inferred_library: no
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
      at_scale: 1.872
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
      factors: {1B: 1.534, 2B: 1.358, 4B: 1.459, 8B: 1.328, 16B: 1.384, 32B: 1.435, 64B: 1.534, 128B: 1.575, 256B: 1.556, 512B: 1.379, 1KiB: 1.103, 2KiB: 0.9374, 4KiB: 0.9613, 8KiB: 2.426, 16KiB: 0.8755, 32KiB: 0.8115, 64KiB: 0.8618, 128KiB: 0.9273, 256KiB: 2.089, 512KiB: 1.22, 1MiB: 0.9998, 2MiB: 0.9728}
    - collective: allgather
      algorithm: neighbor-exchange
      nodes: 64
      measured:
        least_nodes: 64
        least_ppn: 16
        most_ppn: 16
        methods: [imb3]
      by: size
      factors: {64B: 0.7346, 128B: 0.8349, 256B: 0.8552, 512B: 0.8687, 1KiB: 0.992, 2KiB: 0.7903, 4KiB: 0.9893, 8KiB: 0.9184, 16KiB: 0.9712, 32KiB: 1.007, 64KiB: 0.9445, 128KiB: 0.921, 256KiB: 0.9192, 512KiB: 0.9662, 1MiB: 1.061, 2MiB: 1.118}
    - collective: allgather
      algorithm: recursive-doubling
      nodes: 64
      measured:
        least_nodes: 64
        least_ppn: 16
        most_ppn: 16
        methods: [imb3]
      by: size
      factors: {1B: 2.225, 2B: 1.94, 4B: 1.621, 8B: 1.302, 16B: 0.9898, 32B: 0.7736}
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
      intra_node:
        polled_peers: 32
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
  model: 3
  checksum: x0eba5a34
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
