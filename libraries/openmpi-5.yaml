# Stock Open MPI 5.0. On several nodes the "han" component runs seven collectives in two levels, and leaves their
# blocking parts and all else to "tuned", whose decisions are those of 4.1.
# Source: Open MPI v5.0.10, ompi/mca/coll/han. docs/libraries.md explains the format.
format_version: 1
name: openmpi-5
based_on: openmpi-4.1
version: 5.0
description: Open MPI 5.0, han over tuned, over UCX
checked: sends, pair for pair, what the real 5.0.11 sends on 2 to 5 nodes. The transport is from UCX's source, and was not run on InfiniBand

# UCX chooses these at run time. The first is from ucx_info, and the second the lower of two published tables.
eager_below:
  intra_node: 5029
  inter_node: 17KiB

transport:
  intra_node: {blocking_eager_below: 256KiB}
  inter_node: {blocking_eager_below: 256KiB}

rules:
  barrier: [{if: two_levels, use: han}, inherited]
  allreduce: [{if: two_levels, use: han}, inherited]
  bcast: [{if: two_levels and equal_nodes, use: han}, inherited]
  reduce: [{if: two_levels and equal_nodes, use: han}, inherited]
  gather: [{if: two_levels and equal_nodes, use: two-level}, inherited]
  scatter: [{if: two_levels and equal_nodes, use: two-level}, inherited]
  allgather: [{if: two_levels and equal_nodes, use: two-level}, inherited]
