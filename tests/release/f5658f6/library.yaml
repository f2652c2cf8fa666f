format_version: 1
name: site
description: A site's own rules and transport
based_on: openmpi-5
eager_below: {intra_node: 4KiB, inter_node: 8KiB}
transport:
  intra_node: {single_copy: no, match_queues: 0}
  inter_node: {blocking_eager_below: 64KiB, inline_below: 128, zero_copy_from: 4KiB, fragment: 8KiB, rails: 2, split_from: 32KiB, match_queues: 1}
rules:
  allreduce:
    - {if: equal_nodes and by_blocks and bytes < 1KiB, use: recursive-doubling}
    - ring
  iallreduce: rabenseifner
