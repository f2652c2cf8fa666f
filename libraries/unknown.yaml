# For a library that is not published, or not known: a typical one. Most vendors build theirs on MPICH, so it is that
# with its default settings. docs/libraries.md explains the format.
format_version: 1
name: unknown
based_on: mpich-4
family: unknown
description: "a typical vendor's library: MPICH 4's choices, with a node-aware broadcast"
checked: stands for no real library. Its rules were chosen among those of the others, by their errors on four machines

transport:
  intra_node: {match_queues: 0, polled_peers: 32}  # as in libraries that are not built on UCX

rules:
  # MPICH scatters a medium-sized broadcast over all ranks unless they are a power of two. Vendors avoid that.
  bcast:
    - {if: nodes == 1, use: shared-memory}
    - {if: two_levels and bytes < 512KiB, use: two-level}
    - {if: bytes < 64KiB, use: binomial-mpich}
    - inherited
