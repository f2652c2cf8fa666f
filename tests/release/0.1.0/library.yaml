format_version: 1
name: site
description: A site's own rules, over a shipped library
based_on: mpich
eager_below:
  inter_node: 32KiB
rules:
  allreduce:
    - {if: two_levels and bytes < 64KiB, use: two-level}
    - if: ranks < 64 and not power_of_two
      below: {8KiB: recursive-doubling, 1MiB: rabenseifner}
      use: "segmented-ring:segment=128KiB"
    - rabenseifner
  reduce: binomial
  bcast: "chain:segment=8KiB:fanout=2"
