# For a library that is not published, or not known: the choices that a well-tuned, node-aware one would make. The rules
# are ours. Short calls go through shared memory and one leader per node, and long ones keep all ranks busy.
# docs/libraries.md explains the format.
format_version: 1
name: unknown
based_on: mpich-4
family: unknown
description: what a well-tuned, node-aware library would choose
checked: stands for no real library, so there is nothing to check it against

transport:
  intra_node: {single_copy: yes, match_queues: 0}

rules:
  bcast:
    - {if: nodes == 1, use: shared-memory}
    - {if: two_levels, use: two-level}
    - {if: ranks < 4, use: binomial-mpich}
    - {if: bytes < 2KiB, use: knomial}
    - {if: bytes < 64KiB, use: binomial-mpich}
    - {if: power_of_two, use: scatter-doubling}
    - scatter-ring
  reduce:
    - {if: nodes == 1 and bytes < 32KiB, use: shared-memory}
    - {if: two_levels, use: two-level}
    - {if: bytes > 2048 and count >= folded_ranks, use: rabenseifner-mpich}
    - binomial
  allreduce:
    - {if: nodes == 1 and bytes < 4KiB, use: shared-memory}
    - {if: two_levels and bytes < 4KiB, use: two-level}
    - {if: two_levels and equal_nodes, use: multi-leader}
    - {if: bytes >= 4KiB and count >= folded_ranks, use: rabenseifner-mpich}
    - recursive-doubling
  allgather:
    - {if: two_levels and total < 80KiB, use: two-level}
    - {if: total >= 512KiB and not by_blocks, use: ring-by-node}
    - inherited
