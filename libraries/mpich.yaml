# MPICH's choices for predefined operations, with the default values of its MPIR_CVAR_* thresholds.
# Thresholds: MPICH v3.2.1, src/mpi/coll. Version 4.0 differs in two places: its bcast bounds are inclusive, and its
# allreduce leaves recursive doubling above 8 bytes. docs/libraries.md explains the format.
format_version: 1
name: mpich
family: mpich
version: 3.2
description: MPICH 3.2, node-aware
checked: sends between nodes what the real 4.0.2 sends, apart from the two thresholds in which that differs

# ch3 sends up to and including 131,072 bytes eagerly (MPIR_CVAR_CH3_EAGER_MAX_MSG_SIZE). The same is assumed inside a node.
eager_below:
  intra_node: 131073
  inter_node: 131073

# ch3 has one list of posted receives, uses one adapter, and copies through a shared buffer inside a node.
transport:
  intra_node: {single_copy: no, match_queues: 1, polled_peers: 32}  # the 32 is assumed, as in Open MPI
  inter_node: {match_queues: 1}

rules:
  barrier:
    - {if: two_levels, use: two-level}
    - dissemination
  bcast:
    - {if: two_levels and bytes < 12288, use: two-level}
    - {if: two_levels and ranks < 8, use: two-level}
    - {if: two_levels and bytes < 512KiB and power_of_two, use: two-level}
    - {if: bytes < 12288, use: binomial-mpich}
    - {if: ranks < 8, use: binomial-mpich}
    - {if: bytes < 512KiB and power_of_two, use: scatter-doubling}
    - scatter-ring
  reduce:
    - {if: two_levels, use: two-level}
    - {if: bytes > 2048 and count >= folded_ranks, use: rabenseifner-mpich}
    - binomial
  allreduce:
    - {if: two_levels, use: two-level}
    - {if: bytes > 2048 and count >= folded_ranks, use: rabenseifner-mpich}
    - recursive-doubling
  gather: binomial
  gatherv: linear-mpich
  scatter: binomial
  scatterv: linear-nonblocking
  allgather: &allgather
    - {if: total < 512KiB and power_of_two, use: recursive-doubling}
    - {if: total < 80KiB, use: bruck}
    - ring
  allgatherv: *allgather
  alltoall:
    - {if: bytes <= 256 and ranks >= 8, use: bruck}
    - {if: bytes <= 32KiB, use: scattered}
    - {if: power_of_two, use: pairwise-xor}
    - pairwise
  alltoallv: scattered
  reduce_scatter: &reduce_scatter
    - {if: total < 512KiB, use: recursive-halving}
    - pairwise
  reduce_scatter_block: *reduce_scatter
  # MPICH runs a scan in two levels where it can; mpich-4 has that form.
  scan: recursive-doubling
  exscan: recursive-doubling
