# Made by collsim calibrate from dgx-h100, whose values apply unless marked otherwise. Fitted to 8
# measurements: the median error is 0.0% with the fitted values and algorithms alone, and 0.0% with
# the correction factors for each message size. These errors are measured on the data that the
# platform was fitted to; each prediction has its own 80% range.
# Warning: No run is known to have stressed the links between switches, so congestion there is
#          simulated but not calibrated. The 80% ranges cover both compact and scattered allocations.
# Warning: No size is 1 KiB or less, so latencies are poorly known.
# The most useful next measurement would show the behaviour at large scale, which narrows the 80%
# ranges there:
#   srun --nodes=4 --ntasks-per-node=8 all_reduce_perf -b 8 -e 4G -f 2 -g 1
format_version: 1
name: calibrated-gpus
description: dgx-h100, fitted to 8 measurements
fabric:
  topology: rail-optimized
  radix: 64
  adapters: 8
  link: NDR
  switch_latency: 130ns
  cable_latency: 15ns
node:
  cores: 112
  sockets: 2
  gpus: 8
  adapter_efficiency: 80.04%  # estimated, within 2.0x; started at 96%
gpu:
  model: H100
  nvlink: switch
  gpudirect: yes
  peer_bandwidth: 370.8GB/s  # assumed
  launch_factor: 1  # assumed
  ll:
    peer_latency: 600ns  # assumed
    network_latency: 5us  # assumed
    channel_bandwidth: 5.875GB/s  # assumed
  ll128:
    peer_latency: 1.9us  # assumed
    network_latency: 8.5us  # assumed
    channel_bandwidth: 18.35GB/s  # assumed
  simple:
    peer_latency: 3.4us  # assumed
    network_latency: 14us  # assumed
    channel_bandwidth: 20.7GB/s  # assumed
placement:
  policy: scattered
  spread: 2  # a job's nodes are picked from a range this many times the job's size
  ppn: 8
solver:
  exact: no
ranges:
  coverage: 82%
  usual:
    low: 1.15
    high: 1.5
  all_to_all:
    low: 1
    high: 1.2
  beyond_leaf:
    low: 1
    high: 1.15
  algorithm_change:
    low: 1.1
    high: 1.15
calibration:
  method: nccl-tests
  loaded_uplinks: no
  ranges:
    allgather:
      at_scale: 1.122
      error_per_doubling: 1.221
      largest_nodes: 2
    unseen:
      at_scale: 1.419
      error_per_doubling: 1.221
      largest_nodes: 2
  corrections:
    - collective: allgather
      algorithm: ring-ll128
      nodes: 2
      measured:
        least_nodes: 2
        least_ppn: 8
        most_ppn: 8
        methods: [nccl-tests]
      by: size
      factors: {32MiB: 1}
    - collective: allgather
      algorithm: ring-simple
      nodes: 2
      measured:
        least_nodes: 2
        least_ppn: 8
        most_ppn: 8
        methods: [nccl-tests]
      by: size
      factors: {64MiB: 1, 128MiB: 1, 256MiB: 1, 512MiB: 1, 1GiB: 1, 2GiB: 1, 4GiB: 1}
  library:
    format_version: 1
    name: nccl  # Algorithms: those of nccl, as given.
    description: NCCL 2.27, with PXN and NVLS
    checked: against its source, and the times of two real clusters; not run on GPUs
    family: nccl
    version: 2.27
    nccl:
      most_channels: 64
      ring:
        base: [6.6, 14, 8.4]
        nvlink: [0.6, 1.9, 3.4]
        pcie: [1, 2.5, 5.7]
        network: [2.7, 4, 14]
      tree:
        base: [6.8, 14, 8.4]
        nvlink: [0.6, 1.25, 4]
        pcie: [1, 1.9, 4]
        network: [5, 8.5, 14]
      nvls_latency: 25
      collnet_latency: 30
      V100:
        tree: [26.5, 18.5, 10]
        tree_ll128: [20, 20, 20]
        ring_ll128: 20
        ll: 39
      A100:
        tree: [24, 23.6, 17.8]
        tree_ll128: [20, 20, 20]
        ring_ll128: 20
        ll: 87.7
      H100:
        tree: [38.7, 41.4, 36]
        tree_ll128: [36.7, 36.7, 29]
        ring_ll128: 36.7
        ll: 141
      ll_cap_on_amd: [22.5, 19]
      ll_cap_elsewhere: [39, 20.4]
      tree_ll128_share: 0.9375
      ll_tree_factors: [1, 1, 1, 1, .9, .8, .7, .7, .7, .7, .6, .5, .4, .4, .5, .6, .7, .8, .9, 1, 1, 1, 1]
      ll128_tree_factors: [1, 1, 1, 1, 1, .9, .8, .8, .8, .7, .6, .6, .6, .6, .6, .6, .8, .9, .9, .9, .9, 1, 1]
      simple_tree_factors: [.9, .9, .9, .9, .9, .9, .9, .8, .7, .6, .6, .5, .5, .5, .5, .6, .7, .8, .7, .7, .8, .9, .9]
