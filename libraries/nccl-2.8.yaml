# The constants that differ in release 2.8.4; nccl.yaml explains them. The version also selects the older formulas,
# trees that go up before they go down, and no PXN or NVLS.
format_version: 1
name: nccl-2.8
description: NCCL 2.8 to 2.11
checked: against its source, and the times of one real cluster; not run on GPUs
based_on: nccl
version: 2.8

nccl:
  most_channels: 32
  ring: {base: [3.6, 10, 8.4], nvlink: [0.47, 1.9, 3.4], pcie: [1, 2.5, 5.7], network: [2.7, 4, 9.6]}
  tree: {base: [4.4, 4.4, 0], nvlink: [0.52, 1.25, 28], pcie: [1, 1.9, 28], network: [5, 8.5, 28]}
  A100: {tree: [24, 22.5, 16], tree_ll128: [20, 20, 20], ring_ll128: 20, ll: 87.7}
  # One cap on a route of LL128, for rings and trees alike.
  ll128_caps: {bcast: 18.8, reduce: 12, allgather: 18.3, reduce_scatter: 15.2, allreduce: 16.9}
  tree_ll128_share: 0.915
  ll128_tree_factors: [1, 1, 1, 1, 1, .9, .8, .8, .8, .7, .6, .6, .6, .5, .6, .6, .7, .7, .8, .9, .9, .92, .92]
