# NCCL chooses the algorithm and protocol with the lowest estimate, latency + size / rate. These are the constants of
# that estimate in release 2.30.7 (src/graph/tuning.cc). Times are in microseconds, and rates in GB/s.
# To override a choice, as NCCL_ALGO or a tuner plugin does, base a library on this one and give it `rules`.
format_version: 1
name: nccl
description: NCCL 2.28 to 2.30, with PXN, NVLS and PAT
checked: against its source, and the times of real clusters; not run on GPUs
family: nccl
version: 2.30

nccl:
  most_channels: 64
  # For LL, LL128 and Simple: the start of a call, and one hop.
  ring: {base: [6.6, 14, 8.4], nvlink: [0.6, 1.9, 3.4], pcie: [1, 2.5, 5.7], network: [2.7, 4, 14]}
  tree: {base: [6.8, 14, 8.4], nvlink: [0.6, 1.25, 4], pcie: [1, 1.9, 4], network: [5, 8.5, 14]}
  nvls_latency: 25
  collnet_latency: 30
  # Caps on one route; a list is for 1, 2 and more nodes. `ll` is for all routes of one node together.
  V100: {tree: [26.5, 18.5, 10], tree_ll128: [20, 20, 20], ring_ll128: 20, ll: 39}
  A100: {tree: [24, 23.6, 17.8], tree_ll128: [20, 20, 20], ring_ll128: 20, ll: 87.7}
  H100: {tree: [38.7, 41.4, 36], tree_ll128: [36.7, 36.7, 29], ring_ll128: 36.7, ll: 141}
  B200: {tree: [70, 42.8, 24], tree_ll128: [55.6, 31.67, 20], ring_ll128: 40, ll: 282}
  # On 2 and more nodes, the processor caps LL.
  ll_cap_on_amd: [22.5, 19]
  ll_cap_elsewhere: [39, 20.4]
  tree_ll128_share: 0.9375
  # The share of its rate that a tree reaches at 64 bytes, 128 bytes, and so on.
  ll_tree_factors: [1, 1, 1, 1, .9, .8, .7, .7, .7, .7, .6, .5, .4, .4, .5, .6, .7, .8, .9, 1, 1, 1, 1]
  ll128_tree_factors: [1, 1, 1, 1, 1, .9, .8, .8, .8, .7, .6, .6, .6, .6, .6, .6, .8, .9, .9, .9, .9, 1, 1]
  simple_tree_factors: [.9, .9, .9, .9, .9, .9, .9, .8, .7, .6, .6, .5, .5, .5, .5, .6, .7, .8, .7, .7, .8, .9, .9]
