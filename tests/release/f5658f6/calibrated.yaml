# Made by collsim calibrate from fdr-fat-tree, whose values apply unless marked otherwise. Fitted to
# 24 measurements: the median error is 0.7% with the fitted values and algorithms alone, and 0.1% with
# the correction factors for each message size. These errors are measured on the data that the
# platform was fitted to; each prediction has its own 80% range.
# Warning: No run is known to have stressed the links between switches, so congestion there is
#          simulated but not calibrated. The 80% ranges cover both compact and scattered allocations.
# The most useful next measurement would show congestion between switches (give calibrate its node
# list with --hosts-of):
#   srun --nodes=36 --ntasks-per-node=4 IMB-MPI1 -npmin 144 -msglog 0:18 Alltoall
format_version: 1
name: calibrated
description: fdr-fat-tree, fitted to 24 measurements
fabric:
  topology: fat-tree
  radix: 36
  link: FDR
  switch_latency: 185ns
  cable_latency: 15ns
node:
  cores: 4
  sockets: 2
  stream_bandwidth: 75GB/s
  memory: 64GiB
  adapter_efficiency: 80.06%  # estimated, ±2.0%; started at 91%
  duplex_efficiency: 87.59%  # estimated, ±3.3%; started at 86.9%
  message_rate: 35M/s
  peer_switch_time: 63.84ns  # estimated, within 1.8x; started at 105ns
  memory_bandwidth: 25GB/s  # assumed
  cache: 8MiB  # assumed
  cache_bandwidth: 50GB/s  # assumed
  copy_bandwidth: 5.476GB/s  # estimated, ±18.2%; started at 5.9GB/s
  reduce_bandwidth: 3.029GB/s  # estimated, ±26.1%; started at 2.72GB/s
  pack_overhead: 26.5ns  # assumed
messages:
  in_order: yes
  library_transport: yes
  poll_latency: 13.52ns  # estimated, within 2.5x; started at 20.3ns
  call_overhead: 1.498us  # estimated, within 1.4x; started at 871ns
  match_overhead: 10ns
  inter_node:
    send_overhead: 242.3ns  # estimated, within 2.5x; started at 212ns
    receive_overhead: 242.3ns  # estimated, within 2.5x; started at 212ns
    latency: 319.8ns  # estimated, within 2.4x; started at 268ns
    handshake: 6.164us  # estimated, ±27.1%; started at 6.07us
    eager_copy_in: 4.275GB/s  # estimated, ±14.0%; started at 4.02GB/s
    eager_copy_out: 4GB/s  # estimated, ±3.4%; started at 4.02GB/s
    header: 64B  # assumed
    lone_send_overhead: 1.23us  # estimated, within 1.4x; started at 625ns
  intra_node:
    send_overhead: 152ns  # assumed
    receive_overhead: 152ns  # assumed
    latency: 187.5ns  # estimated, within 2.4x; started at 168ns
    handshake: 3.63us  # assumed
    eager_copy_in: 1.582GB/s  # estimated, ±4.8%; started at 1.5GB/s
placement:
  ppn: 4
solver:
  exact: no
ranges:
  coverage: 77%
  usual:
    low: 1.36
    high: 1.55
  per_doubling:
    low: 1
    high: 1
  all_to_all:
    low: 1
    high: 1.78
  beyond_leaf:
    low: 1.05
    high: 1.15
  algorithm_change:
    low: 1.4
    high: 1.05
  unknown_library:
    low: 1
    high: 2.04
calibration:
  method: imb
  loaded_uplinks: no
  ranges:
    allreduce:
      at_scale: 1.122
      error_per_doubling: 1.221
      largest_nodes: 4
    allgather:
      at_scale: 1.122
      error_per_doubling: 1.221
      largest_nodes: 4
    pingpong:
      at_scale: 1.122
      error_per_doubling: 1.221
      largest_nodes: 2
    unseen:
      at_scale: 1.419
      error_per_doubling: 1.221
      largest_nodes: 4
  corrections:
    - collective: allreduce
      algorithm: rabenseifner
      nodes: 4
      measured:
        least_nodes: 2
        least_ppn: 4
        most_ppn: 4
        methods: [imb]
      by: size
      factors: {32KiB: 0.9944, 1MiB: 1.002}
      trend: {32KiB: 0.9951, 1MiB: 1}
    - collective: allreduce
      algorithm: recursive-doubling
      nodes: 4
      measured:
        least_nodes: 2
        least_ppn: 4
        most_ppn: 4
        methods: [imb]
      by: size
      factors: {8B: 0.997, 512B: 0.9817}
      trend: {8B: 0.9796, 512B: 0.982}
    - collective: allgather
      algorithm: recursive-doubling
      nodes: 4
      measured:
        least_nodes: 2
        least_ppn: 4
        most_ppn: 4
        methods: [imb]
      by: size
      factors: {8B: 0.9964, 512B: 0.9831, 32KiB: 1.008, 1MiB: 1.001}
      trend: {8B: 0.9799, 512B: 0.9988, 32KiB: 0.9989, 1MiB: 1.003}
    - collective: pingpong
      algorithm: ping-pong
      nodes: 2
      measured:
        least_nodes: 2
        least_ppn: 1
        most_ppn: 1
        methods: [imb]
      by: size
      factors: {8B: 1.003, 64B: 1.006, 512B: 1.004, 4KiB: 1.014, 32KiB: 0.9972, 256KiB: 0.9992, 1MiB: 1, 4MiB: 1.001}
  library:
    format_version: 1
    name: openmpi-4.1  # Algorithms: those of openmpi-4.1, as given.
    family: openmpi
    version: 4.1
    description: Open MPI 4.1, tuned component, over UCX
    checked: sends, pair for pair, what the real 4.1.4 sends. The transport is from UCX's source, and was not run on InfiniBand
    eager_below:
      intra_node: 4KiB
      inter_node: 12KiB
    transport:
      intra_node:
        inline_below: 93
        blocking_eager_below: 256KiB
      inter_node:
        inline_below: 2KiB
        zero_copy_from: 8256
        fragment: 8256
        blocking_eager_below: 256KiB
        rails: 2
        split_from: 32KiB
    rules:
      allreduce:
        - if: ranks < 4
          below: {8: ring, 4KiB: recursive-doubling, 8KiB: ring, 16KiB: recursive-doubling, 64KiB: ring, 256KiB: segmented-ring:segment=0}
          use: rabenseifner
        - if: ranks < 8
          below: {16: ring, 8KiB: recursive-doubling}
          use: rabenseifner
        - if: ranks < 16
          below: {8KiB: recursive-doubling}
          use: rabenseifner
        - if: ranks < 32
          below: {64: segmented-ring:segment=0, 4KiB: recursive-doubling}
          use: rabenseifner
        - if: ranks < 64
          below: {128: segmented-ring:segment=0}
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
          below: {2KiB: reduce-bcast, 4KiB: segmented-ring:segment=0, 16KiB: recursive-doubling}
          use: rabenseifner
        - below: {2KiB: reduce-bcast, 16KiB: segmented-ring:segment=0, 32KiB: recursive-doubling}
          use: rabenseifner
      alltoall:
        - if: ranks == 2
          below: {2: pairwise, 4: two-ranks, 16: pairwise, 64: two-ranks, 256: pairwise, 4KiB: two-ranks, 32KiB: pairwise, 256KiB: linear-sync, 1MiB: two-ranks}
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
        - {if: ranks < 4, use: pairwise}
        - {if: ranks < 64, use: linear}
        - {if: ranks < 128, use: pairwise}
        - {if: ranks < 256, use: linear}
        - {if: ranks < 1024, use: pairwise}
        - {use: linear}
      barrier:
        - {if: ranks < 4, use: recursive-doubling}
        - {if: ranks < 8, use: linear}
        - {if: ranks < 64, use: recursive-doubling}
        - {if: ranks < 256, use: dissemination}
        - {if: ranks < 512, use: tree}
        - {if: ranks < 1024, use: dissemination}
        - {if: ranks < 4096, use: tree}
        - {use: dissemination}
      bcast:
        - if: ranks < 4
          below: {32: pipeline, 256: binary, 512: pipeline, 1KiB: knomial, 32KiB: linear, 128KiB: binary, 256KiB: chain:fanout=1, 512KiB: linear, 1MiB: binomial}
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
        - {if: ranks < 128, use: knomial}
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
          below: {8: rabenseifner, 16: binary, 32: pipeline, 256KiB: linear, 512KiB: pipeline, 1MiB: chain:fanout=1}
          use: pipeline
        - if: ranks < 8
          below: {4KiB: binary, 64KiB: chain:fanout=1, 256KiB: binomial, 512KiB: linear, 1MiB: binomial}
          use: linear
        - if: ranks < 16
          below: {8KiB: binary}
          use: binomial
        - if: ranks < 32
          below: {4KiB: binary}
          use: binomial
        - {if: ranks < 256, use: binomial}
        - if: ranks < 512
          below: {8KiB: binomial, 16KiB: in-order-binary}
          use: binomial
        - {if: ranks < 2048, use: binomial}
        - if: ranks < 4096
          below: {512: binomial, 1KiB: in-order-binary, 8KiB: binomial, 16KiB: in-order-binary}
          use: binomial
        - below: {16: binomial, 32: in-order-binary, 1KiB: binomial, 2KiB: in-order-binary, 8KiB: binomial, 16KiB: in-order-binary}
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
          below: {4: recursive-doubling, 8: butterfly, 16: recursive-halving, 128: butterfly, 256: recursive-halving, 4KiB: butterfly, 8KiB: recursive-halving, 128KiB: butterfly}
          use: linear
        - if: ranks < 8
          below: {8: recursive-halving, 32: recursive-doubling, 256: butterfly, 8KiB: recursive-halving, 16KiB: butterfly, 1MiB: recursive-halving}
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
        - {if: ranks == 2, use: two-ranks}
        - {if: ranks < 32, use: recursive-doubling}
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
          below: {32: recursive-doubling, 128: bruck, 1KiB: recursive-doubling, 128KiB: neighbor-exchange, 512KiB: ring, 1MiB: neighbor-exchange}
          use: ring
        - if: ranks < 1024
          below: {64: recursive-doubling, 256: bruck, 2KiB: recursive-doubling}
          use: neighbor-exchange
        - if: ranks < 2048
          below: {4: recursive-doubling, 8: bruck, 16: recursive-doubling, 32: bruck, 256: recursive-doubling, 512: bruck, 4KiB: recursive-doubling}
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
        - {if: ranks < 256, use: binomial}
        - if: ranks < 512
          below: {2KiB: binomial, 8KiB: linear}
          use: binomial
        - {use: binomial}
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
      gatherv: linear
      scatterv: linear
      scan: linear
      exscan: linear
      ibarrier: dissemination
      ibcast:
        - {if: ranks <= 4, use: linear}
        - binomial-libnbc
      ireduce:
        - {if: ranks > 2 and count >= folded_ranks, use: rabenseifner}
        - {if: ranks <= 4 and bytes >= 64KiB, use: pipeline:segment=8KiB}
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
