# The fixed decisions of Open MPI 4.1's "tuned" component, for operations that commute.
# Thresholds: Open MPI v4.1.4, ompi/mca/coll/tuned/coll_tuned_decision_fixed.c. These rules never segment, and their
# chains have a fan-out of 1. docs/libraries.md explains the format.
format_version: 1
name: openmpi-4.1
family: openmpi
version: 4.1
description: Open MPI 4.1, tuned component, over UCX
checked: sends, pair for pair, what the real 4.1.4 sends. The transport is from UCX's source, and was not run on InfiniBand

# The default limits of the vader and openib transports. They include a header, so a payload of this size exceeds them.
# Over UCX the limit is chosen at run time, and may differ.
eager_below:
  intra_node: 4KiB
  inter_node: 12KiB

# UCX v1.22.0, src/ucp/core/ucp_context.c. Its hashed matching costs next to nothing.
transport:
  intra_node:
    inline_below: 93              # short; ucx_info
    blocking_eager_below: 256KiB  # UCX_RNDV_SEND_NBR_THRESH
    polled_peers: 1               # all senders share the receiver's one queue
  inter_node:
    inline_below: 2KiB            # short; tables in UCX's pull requests 6162 and 7950
    zero_copy_from: 8256          # bcopy below, zcopy from here; assumed: one bcopy fragment
    fragment: 8256
    blocking_eager_below: 256KiB
    eager_only_while_faster: yes  # assumed: UCX puts its other limits where two protocols' costs cross
    rails: 2                      # UCX_MAX_RNDV_RAILS
    split_from: 32KiB             # two chunks of UCX_MIN_RNDV_CHUNK_SIZE

rules:
  allreduce:
    - if: ranks < 4
      below: {8: ring, 4KiB: recursive-doubling, 8KiB: ring, 16KiB: recursive-doubling, 64KiB: ring,
              256KiB: "segmented-ring:segment=0"}
      use: rabenseifner
    - if: ranks < 8
      below: {16: ring, 8KiB: recursive-doubling}
      use: rabenseifner
    - if: ranks < 16
      below: {8KiB: recursive-doubling}
      use: rabenseifner
    - if: ranks < 32
      below: {64: "segmented-ring:segment=0", 4KiB: recursive-doubling}
      use: rabenseifner
    - if: ranks < 64
      below: {128: "segmented-ring:segment=0"}
      use: rabenseifner
    - if: ranks < 128
      below: {256KiB: recursive-doubling}
      use: rabenseifner
    - if: ranks < 256
      below: {128KiB: reduce-bcast, 256KiB: recursive-doubling}
      use: rabenseifner
    - if: ranks < 512
      below: {4KiB: reduce-bcast}
      use: rabenseifner
    - if: ranks < 2048
      below: {2KiB: reduce-bcast, 16KiB: recursive-doubling}
      use: rabenseifner
    - if: ranks < 4096
      below: {2KiB: reduce-bcast, 4KiB: "segmented-ring:segment=0", 16KiB: recursive-doubling}
      use: rabenseifner
    - below: {2KiB: reduce-bcast, 16KiB: "segmented-ring:segment=0", 32KiB: recursive-doubling}
      use: rabenseifner
  alltoall:
    - if: ranks == 2
      below: {2: pairwise, 4: two-ranks, 16: pairwise, 64: two-ranks, 256: pairwise, 4KiB: two-ranks,
              32KiB: pairwise, 256KiB: linear-sync, 1MiB: two-ranks}
      use: pairwise
    - if: ranks < 8
      below: {8KiB: linear-sync, 16KiB: linear, 64KiB: linear-sync, 512KiB: linear, 1MiB: pairwise}
      use: linear
    - if: ranks < 16
      below: {256KiB: linear-sync}
      use: linear
    - if: ranks < 32
      below: {4: linear-sync, 512: bruck, 8KiB: linear-sync, 32KiB: linear, 256KiB: linear-sync, 512KiB: linear}
      use: linear-sync
    - if: ranks < 64
      below: {512: bruck, 512KiB: linear}
      use: linear-sync
    - if: ranks < 128
      below: {1KiB: bruck, 2KiB: linear, 4KiB: linear-sync, 256KiB: linear}
      use: pairwise
    - if: ranks < 256
      below: {1KiB: bruck, 2KiB: linear-sync, 256KiB: linear}
      use: pairwise
    - if: ranks < 512
      below: {1KiB: bruck, 8KiB: linear-sync, 32KiB: linear}
      use: pairwise
    - if: ranks < 1024
      below: {512: bruck, 8KiB: linear-sync, 16KiB: linear, 128KiB: linear-sync, 256KiB: linear}
      use: pairwise
    - if: ranks < 2048
      below: {512: bruck, 1KiB: linear-sync, 2KiB: linear, 16KiB: linear-sync, 256KiB: linear}
      use: linear-sync
    - if: ranks < 4096
      below: {1KiB: bruck, 4KiB: linear-sync, 8KiB: linear, 128KiB: linear-sync}
      use: linear
    - below: {2KiB: bruck, 8KiB: linear-sync, 16KiB: linear, 32KiB: linear-sync, 64KiB: linear}
      use: linear-sync
  alltoallv:
    - if: ranks < 4
      use: pairwise
    - if: ranks < 64
      use: linear
    - if: ranks < 128
      use: pairwise
    - if: ranks < 256
      use: linear
    - if: ranks < 1024
      use: pairwise
    - use: linear
  barrier:
    - if: ranks < 4
      use: recursive-doubling
    - if: ranks < 8
      use: linear
    - if: ranks < 64
      use: recursive-doubling
    - if: ranks < 256
      use: dissemination
    - if: ranks < 512
      use: tree
    - if: ranks < 1024
      use: dissemination
    - if: ranks < 4096
      use: tree
    - use: dissemination
  bcast:
    - if: ranks < 4
      below: {32: pipeline, 256: binary, 512: pipeline, 1KiB: knomial, 32KiB: linear, 128KiB: binary,
              256KiB: "chain:fanout=1", 512KiB: linear, 1MiB: binomial}
      use: binary
    - if: ranks < 8
      below: {64: binary, 128: binomial, 2KiB: binary, 8KiB: binomial, 1MiB: linear}
      use: chain:fanout=1
    - if: ranks < 16
      below: {8: knomial, 64: binary, 4KiB: knomial, 16KiB: binary, 32KiB: binomial}
      use: linear
    - if: ranks < 32
      below: {4KiB: knomial, 1MiB: binomial}
      use: scatter-doubling
    - if: ranks < 64
      below: {2KiB: binomial}
      use: knomial
    - if: ranks < 128
      use: knomial
    - if: ranks < 256
      below: {2: binomial, 16KiB: binary, 32KiB: linear, 64KiB: binary}
      use: knomial
    - if: ranks < 1024
      below: {16KiB: knomial, 32KiB: split-binary}
      use: knomial
    - if: ranks < 2048
      below: {512KiB: knomial}
      use: scatter-doubling
    - if: ranks < 4096
      below: {256KiB: knomial}
      use: scatter-doubling
    - below: {8KiB: knomial, 16KiB: binary, 256KiB: knomial}
      use: scatter-doubling
  reduce:
    - if: ranks < 4
      below: {8: rabenseifner, 16: binary, 32: pipeline, 256KiB: linear, 512KiB: pipeline, 1MiB: "chain:fanout=1"}
      use: pipeline
    - if: ranks < 8
      below: {4KiB: binary, 64KiB: "chain:fanout=1", 256KiB: binomial, 512KiB: linear, 1MiB: binomial}
      use: linear
    - if: ranks < 16
      below: {8KiB: binary}
      use: binomial
    - if: ranks < 32
      below: {4KiB: binary}
      use: binomial
    - if: ranks < 256
      use: binomial
    - if: ranks < 512
      below: {8KiB: binomial, 16KiB: in-order-binary}
      use: binomial
    - if: ranks < 2048
      use: binomial
    - if: ranks < 4096
      below: {512: binomial, 1KiB: in-order-binary, 8KiB: binomial, 16KiB: in-order-binary}
      use: binomial
    - below: {16: binomial, 32: in-order-binary, 1KiB: binomial, 2KiB: in-order-binary, 8KiB: binomial,
              16KiB: in-order-binary}
      use: binomial
  reduce_scatter:
    - if: ranks < 4
      below: {64KiB: ring, 128KiB: butterfly}
      use: ring
    - if: ranks < 8
      below: {8: linear, 256KiB: recursive-halving}
      use: ring
    - if: ranks < 32
      below: {256KiB: recursive-halving}
      use: ring
    - if: ranks < 64
      below: {64: linear, 2KiB: recursive-halving, 512KiB: butterfly}
      use: ring
    - if: ranks < 128
      below: {256: linear, 512: recursive-halving, 2KiB: butterfly, 4KiB: recursive-halving}
      use: butterfly
    - if: ranks < 256
      below: {256: linear, 512: recursive-halving}
      use: butterfly
    - if: ranks < 512
      below: {256: linear, 1KiB: recursive-halving}
      use: butterfly
    - if: ranks < 1024
      below: {512: linear, 2KiB: recursive-halving, 8KiB: butterfly, 16KiB: recursive-halving}
      use: butterfly
    - if: ranks < 2048
      below: {512: linear, 4KiB: recursive-halving, 16KiB: butterfly, 32KiB: recursive-halving}
      use: butterfly
    - if: ranks < 4096
      below: {512: linear, 4KiB: recursive-halving}
      use: butterfly
    - below: {1KiB: linear, 8KiB: recursive-halving}
      use: butterfly
  reduce_scatter_block:
    - if: ranks < 4
      below: {4: recursive-doubling, 8: butterfly, 16: recursive-halving, 128: butterfly, 256: recursive-halving,
              4KiB: butterfly, 8KiB: recursive-halving, 128KiB: butterfly}
      use: linear
    - if: ranks < 8
      below: {8: recursive-halving, 32: recursive-doubling, 256: butterfly, 8KiB: recursive-halving,
              16KiB: butterfly, 1MiB: recursive-halving}
      use: linear
    - if: ranks < 16
      below: {4: linear, 32: recursive-halving, 128: butterfly, 512KiB: recursive-halving, 4MiB: linear}
      use: butterfly
    - if: ranks < 32
      below: {32: linear, 512KiB: recursive-halving, 2MiB: linear, 4MiB: recursive-halving}
      use: butterfly
    - below: {4: recursive-halving, 16: linear, 64KiB: butterfly, 256KiB: linear}
      use: butterfly
  allgather:
    - if: ranks == 2
      use: two-ranks
    - if: ranks < 32
      use: recursive-doubling
    - if: ranks < 64
      below: {1KiB: recursive-doubling, 64KiB: neighbor-exchange}
      use: ring
    - if: ranks < 128
      below: {512: recursive-doubling, 64KiB: neighbor-exchange}
      use: ring
    - if: ranks < 256
      below: {512: recursive-doubling, 128KiB: neighbor-exchange, 512KiB: ring, 1MiB: neighbor-exchange}
      use: ring
    - if: ranks < 512
      below: {32: recursive-doubling, 128: bruck, 1KiB: recursive-doubling, 128KiB: neighbor-exchange,
              512KiB: ring, 1MiB: neighbor-exchange}
      use: ring
    - if: ranks < 1024
      below: {64: recursive-doubling, 256: bruck, 2KiB: recursive-doubling}
      use: neighbor-exchange
    - if: ranks < 2048
      below: {4: recursive-doubling, 8: bruck, 16: recursive-doubling, 32: bruck, 256: recursive-doubling,
              512: bruck, 4KiB: recursive-doubling}
      use: neighbor-exchange
    - if: ranks < 4096
      below: {32: bruck, 128: recursive-doubling, 512: bruck, 4KiB: recursive-doubling}
      use: neighbor-exchange
    - below: {2: recursive-doubling, 8: bruck, 16: recursive-doubling, 512: bruck, 4KiB: recursive-doubling}
      use: neighbor-exchange
  allgatherv:
    - if: ranks == 2
      below: {2KiB: ring, 4KiB: two-ranks, 8KiB: ring}
      use: two-ranks
    - if: ranks < 8
      below: {256: linear, 4KiB: neighbor-exchange, 8KiB: ring, 16KiB: neighbor-exchange, 256KiB: bruck}
      use: neighbor-exchange
    - if: ranks < 16
      below: {1KiB: linear}
      use: bruck
    - if: ranks < 32
      below: {128: linear, 256KiB: bruck}
      use: ring
    - if: ranks < 64
      below: {256: linear, 8KiB: bruck}
      use: ring
    - if: ranks < 128
      below: {256: linear, 4KiB: bruck}
      use: ring
    - if: ranks < 256
      below: {1KiB: bruck, 64KiB: neighbor-exchange}
      use: ring
    - if: ranks < 512
      below: {1KiB: bruck}
      use: ring
    - if: ranks < 1024
      below: {512: bruck, 1KiB: linear, 4KiB: bruck, 1MiB: neighbor-exchange}
      use: ring
    - below: {4KiB: bruck}
      use: neighbor-exchange
  gather:
    - if: ranks < 4
      below: {2: linear-sync, 4: linear, 32KiB: binomial, 64KiB: linear, 128KiB: binomial}
      use: linear-sync
    - if: ranks < 8
      below: {1KiB: binomial, 8KiB: linear, 32KiB: binomial, 256KiB: linear}
      use: linear-sync
    - if: ranks < 256
      use: binomial
    - if: ranks < 512
      below: {2KiB: binomial, 8KiB: linear}
      use: binomial
    - use: binomial
  scatter:
    - if: ranks < 4
      below: {2: linear-nonblocking, 128KiB: linear, 256KiB: linear-nonblocking}
      use: linear
    - if: ranks < 8
      below: {2KiB: binomial, 4KiB: linear, 8KiB: binomial, 32KiB: linear, 1MiB: linear-nonblocking}
      use: linear
    - if: ranks < 16
      below: {16KiB: binomial, 1MiB: linear-nonblocking}
      use: linear
    - if: ranks < 32
      below: {16KiB: binomial, 32KiB: linear}
      use: linear-nonblocking
    - if: ranks < 64
      below: {512: binomial, 8KiB: linear-nonblocking, 16KiB: binomial}
      use: linear-nonblocking
    - below: {512: binomial}
      use: linear-nonblocking
  # "tuned" leaves these to the "basic" component.
  gatherv: linear
  scatterv: linear
  scan: linear
  exscan: linear

  # Non-blocking calls are the "libnbc" component's: Open MPI v4.1.4, ompi/mca/coll/libnbc.
  ibarrier: dissemination
  ibcast:
    - {if: ranks <= 4, use: linear}
    - binomial-libnbc
  ireduce:
    - {if: ranks > 2 and count >= folded_ranks, use: rabenseifner}
    - {if: ranks <= 4 and bytes >= 64KiB, use: "pipeline:segment=8KiB"}
    - binomial-libnbc
  iallreduce:
    - {if: ranks < 4, use: binomial-libnbc}
    - {if: bytes < 64KiB, use: binomial-libnbc}
    - {if: in_place, use: binomial-libnbc}
    - {if: count >= folded_ranks, use: rabenseifner}
    - ring
  igather: linear-libnbc
  igatherv: linear-libnbc
  iscatter: linear-libnbc
  iscatterv: linear-libnbc
  iallgather: linear-libnbc
  iallgatherv: linear-libnbc
  ialltoall: linear-libnbc
  ialltoallv: linear-libnbc
  ireduce_scatter: binomial-libnbc
  ireduce_scatter_block: binomial-libnbc
  iscan: linear
  iexscan: linear
