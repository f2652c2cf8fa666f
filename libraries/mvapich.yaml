# MVAPICH2 2.3. The shortcuts that come before its tables are from the source of 2.3.7 (src/mpi/coll/*_osu.c). The tables
# are raw measurements for each processor and adapter, so the rules marked "trend" are ours: they follow the tables for
# 16 ranks per node on FDR at their largest jobs. docs/libraries.md explains the format.
format_version: 1
name: mvapich
based_on: mpich
family: mvapich
version: 2.3
description: MVAPICH2 2.3, node-aware with shared-memory collectives
checked: the shortcuts are read from the source of 2.3.7, and the other rules only follow the trend of its tables. Not run

# Recalled: MV2_SMP_EAGERSIZE and MV2_IBA_EAGER_THRESHOLD on current adapters.
eager_below:
  intra_node: 32KiB
  inter_node: 17KiB

# Recalled: CMA inside a node, and long messages striped over all rails.
transport:
  intra_node: {single_copy: yes}
  inter_node: {rails: 16, split_from: 32KiB}

rules:
  barrier:
    - {if: nodes == 1, use: shared-memory}
    - {if: two_levels, use: two-level}
    - recursive-doubling
  bcast:
    - {if: nodes == 1, use: shared-memory}
    - {if: two_levels, use: two-level}
    - below: {1025: "knomial:radix=8", 16KiB: knomial}  # above 1024, the trend
      use: knomial:segment=8KiB
  reduce:
    - {if: nodes == 1 and bytes < 32KiB, use: "shared-memory:radix=4096"}  # the leader adds all slots itself
    - {if: two_levels and bytes < 256KiB, use: two-level}                  # above 1024, the trend
    - below: {1025: binomial, 8KiB: knomial, 256KiB: binomial}             # the same
      use: rabenseifner-mpich
  allreduce:
    - {if: nodes == 1 and bytes < 32KiB, use: "shared-memory:radix=4096"}
    - {if: bytes >= 2MiB and ppn <= 8, use: ring}
    - {if: two_levels and bytes < 32KiB, use: two-level}                   # above 2048, the trend
    - {if: bytes >= 8KiB and count >= folded_ranks, use: rabenseifner-mpich}
    - recursive-doubling
  allgather:
    - {if: bytes >= 1024 and not by_blocks, use: ring-by-node}
    - {if: bytes < 2KiB and two_levels and power_of_two, use: distance-halving}  # from here on, the trend
    - {if: bytes < 2KiB and power_of_two, use: recursive-doubling}
    - {if: bytes < 2KiB, use: bruck}
    - ring
  alltoall:  # follows the trend of the tables, and MPICH's choices for jobs much smaller than its tables' largest
    - {if: ranks >= 128, below: {2KiB: bruck}, use: pairwise}
    - inherited
  gather:    # follows the trend of the tables
    - {if: two_levels and equal_nodes and bytes < 2KiB, use: two-level}
    - {if: inside_two_level, use: linear}
    - below: {32KiB: linear}
      use: binomial
