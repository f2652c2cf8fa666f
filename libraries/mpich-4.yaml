# MPICH 4's ch4 device: its compositions, release-gather inside a node, and the flat algorithms among nodes. It is the
# library as a benchmark finds it, since release-gather takes over from the fifth call on a communicator.
# Thresholds: MPICH v4.3.2, maint/tuning/coll. docs/libraries.md explains the format.
format_version: 1
name: mpich-4
based_on: mpich
version: 4.3
description: MPICH 4.3, ch4 with shared-memory collectives, over UCX
checked: makes the choices of the real 4.3.2 on 1 to 8 nodes. The transport is from the source, and was not run on InfiniBand

# Inside a node, one cell of the shared queue. Between nodes, UCX's limit as in openmpi-5.
eager_below:
  intra_node: 16KiB
  inter_node: 17KiB

transport:
  intra_node: {polled_peers: 1}   # all senders share the receiver's one queue
  inter_node:
    inline_below: 2KiB            # short; tables in UCX's pull requests 6162 and 7950
    zero_copy_from: 8256          # bcopy below, zcopy from here; assumed: one bcopy fragment
    fragment: 8256
    rails: 2                      # UCX_MAX_RNDV_RAILS
    split_from: 32KiB             # two chunks of UCX_MIN_RNDV_CHUNK_SIZE
    match_queues: 0

rules:
  barrier:
    - {if: nodes == 1, use: shared-memory}
    - inherited
  bcast:
    - {if: nodes == 1 and inside_two_level, use: shared-memory}
    - {if: nodes == 1 and ranks < 8, use: shared-memory}
    - {if: nodes == 1 and bytes < 12288, use: shared-memory}
    - {if: nodes == 1 and bytes < 512KiB and power_of_two, use: shared-memory}
    - {if: two_levels and ranks < 8, use: two-level}
    - {if: two_levels and bytes < 12288, use: two-level}
    - {if: two_levels and bytes < 512KiB and power_of_two, use: two-level-root-first}
    - {if: ranks < 8, use: binomial-mpich}
    - {if: bytes <= 12288, use: binomial-mpich}
    - {if: bytes <= 512KiB and power_of_two, use: scatter-doubling}
    - scatter-ring
  reduce:
    - {if: nodes == 1, below: {2049: "shared-memory:radix=4"}, use: "shared-memory:radix=2"}
    - {if: two_levels and bytes > 2048, use: two-level-via-first}
    - inherited
  allreduce:
    - {if: nodes == 1, below: {2049: "shared-memory:radix=4"}, use: "shared-memory:radix=2"}
    - {if: two_levels, use: two-level}
    - {if: bytes > 8 and count >= folded_ranks, use: rabenseifner-mpich}
    - recursive-doubling
  alltoall:
    - {if: ranks == 8 and bytes <= 256, use: scattered}
    - inherited
  scan:
    - {if: two_levels and by_blocks, use: two-level}
    - inherited
