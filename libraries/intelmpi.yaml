# Intel MPI. It is closed source, with its defaults in binary files for each processor and provider. So the algorithms
# are those that its reference documents, but THE CHOICES ARE INFERRED: from runs of 2021.17 with its generic file on
# two nodes of four ranks, and elsewhere from MPICH, on which it is built. docs/libraries.md explains the format.
format_version: 1
name: intelmpi
based_on: mpich
family: intelmpi
version: 2021
description: Intel MPI 2018 to 2021; its default choices are inferred
checked: closed source. The algorithms are those of its reference; the default choices and the transport are inferred, and yours may differ

# Assumed: as in mpich-4. Its InfiniBand provider runs over UCX too.
eager_below:
  intra_node: 16KiB
  inter_node: 17KiB

transport:
  intra_node: {single_copy: yes}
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
    - {if: nodes == 1, use: shared-memory}
    - {if: bytes < 12288, use: knomial}
    - {if: two_levels and bytes < 512KiB, use: two-level}
    - {if: ranks < 8, use: binomial-mpich}
    - {if: power_of_two, use: scatter-doubling}
    - scatter-ring
  reduce:
    - {if: nodes == 1 and bytes < 32KiB, use: shared-memory}
    - inherited
  allreduce:
    - {if: nodes == 1 and bytes < 32KiB, use: shared-memory}
    - {if: two_levels and bytes < 32KiB, use: two-level}
    - {if: bytes > 2048 and count >= folded_ranks, use: rabenseifner-mpich}
    - recursive-doubling
  alltoall:
    - {if: nodes == 1 and bytes <= 256KiB, use: scattered}
    - {if: bytes == 256, use: scattered}  # on two clusters, it leaves Bruck one size earlier than MPICH
    - inherited
