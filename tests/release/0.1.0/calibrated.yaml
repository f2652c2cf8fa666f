# Made by collsim calibrate from fdr-fat-tree, whose values stand where none is marked. Fitted to 65
# rows: the median error is 1.3% from the values and algorithms alone, and 0.1% with the corrections
# by size. These are no blind errors; each prediction comes with its range.
# Warning: No measurement is known to have loaded an uplink, so congestion comes from the topology
#          alone. Ranges span compact and scattered allocations.
# The measurement that would help most shows congestion between switches; pass its hosts with
# --hosts-of:
#   srun --nodes=36 --ntasks-per-node=4 IMB-MPI1 -npmin 144 -msglog 0:18 Alltoall
format_version: 1
name: calibrated
description: fdr-fat-tree, fitted to 65 measurements
fabric:
  topology: fat-tree
  radix: 36
  oversubscription: 1
  link: FDR
  switch_latency: 185ns
  cable_latency: 15ns
node:
  cores: 16
  memory: 64GiB
  adapter_efficiency: 60.26%  # measured, ±0.8%; started at 91%
  memory_bandwidth: 25GB/s  # assumed
  copy_bandwidth: 5.594GB/s  # estimated, ±7.7%; started at 5.9GB/s
  reduce_bandwidth: 3.427GB/s  # estimated, ±12.8%; started at 2.9GB/s
  cache: 32768KiB  # assumed
  cache_bandwidth: 50GB/s  # assumed
messages:
  inter_node:
    send_overhead: 150ns  # assumed
    receive_overhead: 150ns  # assumed
    latency: 904.7ns  # estimated, ±22.2%; started at 635ns
    handshake: 2.325us  # estimated, ±6.6%; started at 2.3us
    eager_copy_in: 6.319GB/s  # estimated, within 1.9x; started at 5.9GB/s
    eager_copy_out: 6.319GB/s  # estimated, within 1.9x; started at 5.9GB/s
    header: 281B  # estimated, ±28.8%; started at 64B
  intra_node:
    send_overhead: 132.7ns  # estimated, within 2.5x; started at 100ns
    receive_overhead: 132.7ns  # estimated, within 2.5x; started at 100ns
    latency: 929.4ns  # estimated, ±18.7%; started at 100ns
    handshake: 125.1ns  # estimated, within 2.1x; started at 600ns
    eager_copy_in: 24.89GB/s  # estimated, within 2.4x; started at 5.9GB/s
placement:
  ppn: 4
calibration:
  method: imb
  loaded_uplinks: no
  ranges:
    allreduce:
      at_scale: 1.122
      a_doubling: 1.046
      largest_nodes: 8
    allgather:
      at_scale: 1.122
      a_doubling: 1.221
      largest_nodes: 8
    pingpong:
      at_scale: 1.122
      a_doubling: 1.221
      largest_nodes: 2
    unseen:
      at_scale: 1.419
      a_doubling: 1.221
      largest_nodes: 8
  corrections:
    - collective: allreduce
      algorithm: rabenseifner
      nodes: 8
      by: message
      factors: {50B: 0.9608, 397B: 0.9492, 3174B: 0.9639, 25395B: 0.9936, 203162B: 1.024}
      trend: {50B: 1, 397B: 1, 3174B: 0.9941, 25395B: 0.9949, 203162B: 1}
    - collective: allreduce
      algorithm: recursive-doubling
      nodes: 8
      by: size
      factors: {4B: 1.037, 32B: 1.03, 256B: 1.035, 2KiB: 0.9039}
      trend: {4B: 0.9967, 32B: 0.9952, 256B: 1.011, 2KiB: 0.987}
    - collective: allgather
      algorithm: neighbor-exchange
      nodes: 8
      by: size
      factors: {2KiB: 0.9809, 16KiB: 0.992}
    - collective: allgather
      algorithm: recursive-doubling
      nodes: 8
      by: message
      factors: {9B: 1.061, 15B: 1.04, 25B: 1.024, 120B: 0.9924, 198B: 0.969, 960B: 0.8885, 1587B: 0.8843, 7680B: 0.9948, 60KiB: 1.005, 480KiB: 1.002, 3840KiB: 1.002}
      trend: {9B: 1.015, 15B: 0.9917, 25B: 0.9903, 120B: 0.9822, 198B: 0.9841, 960B: 0.9918, 1587B: 0.9959, 7680B: 1.001, 60KiB: 1.002, 480KiB: 1.001, 3840KiB: 1.001}
    - collective: allgather
      algorithm: ring
      nodes: 8
      by: size
      factors: {128KiB: 1.007, 1MiB: 1.004}
    - collective: pingpong
      algorithm: ping-pong
      nodes: 2
      by: size
      factors: {1B: 1.008, 2B: 1.013, 4B: 1.013, 8B: 1.011, 16B: 1.008, 32B: 1.009, 64B: 1.01, 128B: 1.012, 256B: 1.011, 512B: 1.014, 1KiB: 1.019, 2KiB: 1.025, 4KiB: 1.029, 8KiB: 1.03, 16KiB: 1.005, 32KiB: 1.002, 64KiB: 1.003, 128KiB: 1.003, 256KiB: 1.004, 512KiB: 1.004, 1MiB: 1.004, 2MiB: 1.004, 4MiB: 1.004}
  library:
    format_version: 1
    name: openmpi-4.1  # Algorithms: those of openmpi-4.1, as given.
    description: Open MPI 4.1, tuned component
    eager_below:
      intra_node: 4KiB
      inter_node: 12KiB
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
