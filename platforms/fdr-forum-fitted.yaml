# Made by collsim calibrate from fdr-fat-tree, whose values apply unless marked otherwise. Fitted to
# 44 measurements: the median error is 11.1% with the fitted values and algorithms alone, and 1.1%
# with the correction factors for each message size. These errors are measured on the data that the
# platform was fitted to; each prediction has its own 80% range.
# Warning: The measurements fit fabric.oversubscription=5 clearly better than 1. Other jobs' traffic
#          would have the same effect, so set the real value if you know it.
# The most useful next measurement would show the network's latency and bandwidth, separately from
# those inside a node:
#   srun --nodes=2 --ntasks-per-node=1 IMB-MPI1 -npmin 2 -msglog 0:22 PingPong
format_version: 1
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
  adapter_efficiency: 55.14%  # fitted, ±8.8%; started at 91%
  duplex_efficiency: 86.9%  # assumed
  message_rate: 35M/s
  peer_switch_time: 105ns  # assumed
  memory_bandwidth: 28.55GB/s  # fitted, ±7.6%; started at 25GB/s
  cache: 32MiB  # assumed
  cache_bandwidth: 61.99GB/s  # estimated, within 2.5x; started at 50GB/s
  copy_bandwidth: 6.556GB/s  # estimated, within 2.5x; started at 5.9GB/s
  reduce_bandwidth: 2.72GB/s  # assumed
  pack_overhead: 26.5ns  # assumed
messages:
  in_order: yes
  library_transport: yes
  poll_latency: 53.59ns  # estimated, within 1.7x; started at 20.3ns
  call_overhead: 1.278us  # estimated, within 2.5x; started at 871ns
  match_overhead: 10ns
  inter_node:
    send_overhead: 212ns  # assumed
    receive_overhead: 234.8ns  # estimated, ±21.2%; started at 212ns
    latency: 359.1ns  # estimated, within 2.4x; started at 268ns
    handshake: 5.604us  # estimated, within 2.2x; started at 6.07us
    eager_copy_in: 4.02GB/s  # assumed
    eager_copy_out: 5.284GB/s  # estimated, within 2.3x; started at 4.02GB/s
    header: 64B  # assumed
    lone_send_overhead: 625ns  # assumed
  intra_node:
    send_overhead: 152ns  # assumed
    receive_overhead: 152ns  # assumed
    latency: 168ns  # assumed
    handshake: 2.866us  # estimated, within 2.1x; started at 3.63us
    eager_copy_in: 1.518GB/s  # estimated, within 1.7x; started at 1.5GB/s
placement:
  policy: scattered
  spread: 2  # a job's nodes are picked from a range this many times the job's size
  ppn: 16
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
      at_scale: 1.444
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
      factors: {1B: 1.189, 2B: 1.053, 4B: 1.131, 8B: 1.03, 16B: 1.074, 32B: 1.116, 64B: 1.197, 128B: 1.244, 256B: 1.29, 512B: 1.22, 1KiB: 1.022, 2KiB: 0.8978, 4KiB: 0.93, 8KiB: 2.345, 16KiB: 0.8313, 32KiB: 0.7746, 64KiB: 0.8294, 128KiB: 0.8969, 256KiB: 2.023, 512KiB: 1.183, 1MiB: 0.9712, 2MiB: 0.9456}
    - collective: allgather
      algorithm: neighbor-exchange
      nodes: 64
      measured:
        least_nodes: 64
        least_ppn: 16
        most_ppn: 16
        methods: [imb3]
      by: size
      factors: {64B: 0.825, 128B: 0.925, 256B: 0.9359, 512B: 0.9372, 1KiB: 0.9835, 2KiB: 0.8381, 4KiB: 1.045, 8KiB: 1.012, 16KiB: 1.017, 32KiB: 1.008, 64KiB: 0.963, 128KiB: 0.9196, 256KiB: 0.9187, 512KiB: 0.9652, 1MiB: 1.059, 2MiB: 1.116}
    - collective: allgather
      algorithm: recursive-doubling
      nodes: 64
      measured:
        least_nodes: 64
        least_ppn: 16
        most_ppn: 16
        methods: [imb3]
      by: size
      factors: {1B: 2.548, 2B: 2.325, 4B: 2.016, 8B: 1.583, 16B: 1.137, 32B: 0.8708}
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
