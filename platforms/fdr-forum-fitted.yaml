# Made by collsim calibrate from fdr-fat-tree, whose values stand where none is marked. Fitted to 44
# rows: the median error is 21.7% from the values and algorithms alone, and 0.8% with the corrections
# by size. These are no blind errors; each prediction comes with its range.
# Warning: The model is off by a factor of 3.1 on Gatherv at 512 ranks
#          (validation/forum-fdr/imb-3.2.4.txt). Check its ranks a node.
# The measurement that would help most shows the network's latency and bandwidth, apart from the
# nodes' own:
#   srun --nodes=2 --ntasks-per-node=1 IMB-MPI1 -npmin 2 -msglog 0:22 PingPong
format_version: 1
name: fdr-forum-fitted
description: fdr-fat-tree, fitted to 44 measurements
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
  adapter_efficiency: 48.94%  # estimated, ±11.1%; started at 91%
  memory_bandwidth: 29.92GB/s  # estimated, within 2.4x; started at 25GB/s
  copy_bandwidth: 2.421GB/s  # estimated, within 1.6x; started at 5.9GB/s
  reduce_bandwidth: 2.9GB/s  # assumed
  cache: 32768KiB  # assumed
  cache_bandwidth: 50GB/s  # assumed
messages:
  inter_node:
    send_overhead: 150ns  # assumed
    receive_overhead: 150ns  # assumed
    latency: 1.301us  # estimated, within 1.4x; started at 635ns
    handshake: 2.831us  # estimated, within 2.3x; started at 2.3us
    eager_copy_in: 3.508GB/s  # estimated, within 2.2x; started at 5.9GB/s
    eager_copy_out: 3.271GB/s  # estimated, within 2.2x; started at 5.9GB/s
    header: 2768B  # estimated, ±29.9%; started at 64B
  intra_node:
    send_overhead: 113.6ns  # estimated, within 2.5x; started at 100ns
    receive_overhead: 113.5ns  # estimated, within 2.5x; started at 100ns
    latency: 100ns  # assumed
    handshake: 600ns  # assumed
    eager_copy_in: 4.405GB/s  # estimated, within 2.4x; started at 5.9GB/s
placement:
  policy: scattered
  spread: 2  # a job's nodes are drawn from this many times as many
  ppn: 16
calibration:
  method: imb3
  loaded_uplinks: yes
  ranges:
    gatherv:
      at_scale: 1.122
      error_per_doubling: 1.221
      largest_nodes: 32
    allgather:
      at_scale: 1.122
      error_per_doubling: 1.221
      largest_nodes: 64
    unseen:
      at_scale: 7.517
      error_per_doubling: 1.221
      largest_nodes: 64
  corrections:
    - collective: gatherv
      algorithm: linear
      nodes: 32
      by: size
      factors: {1B: 0.215, 2B: 0.1904, 4B: 0.2046, 8B: 0.1866, 16B: 0.1948, 32B: 0.2029, 64B: 0.219, 128B: 0.23, 256B: 0.2467, 512B: 0.2701, 1KiB: 0.2959, 2KiB: 0.3598, 4KiB: 0.5052, 8KiB: 1.63, 16KiB: 0.8879, 32KiB: 0.8024, 64KiB: 0.7974, 128KiB: 0.8236, 256KiB: 1.84, 512KiB: 1.064, 1MiB: 0.8634, 2MiB: 0.8332}
    - collective: allgather
      algorithm: neighbor-exchange
      nodes: 64
      by: size
      factors: {64B: 0.9067, 128B: 1.012, 256B: 1.008, 512B: 0.999, 1KiB: 1.071, 2KiB: 0.9358, 4KiB: 1.069, 8KiB: 1.091, 16KiB: 1.028, 32KiB: 0.9933, 64KiB: 0.9369, 128KiB: 0.9147, 256KiB: 0.9131, 512KiB: 0.9639, 1MiB: 1.06, 2MiB: 1.118}
    - collective: allgather
      algorithm: recursive-doubling
      nodes: 64
      by: size
      factors: {1B: 0.9847, 2B: 1.055, 4B: 1.186, 8B: 1.307, 16B: 1.342, 32B: 1.306}
  library:
    format_version: 1
    name: openmpi-1.6  # Algorithms: those of openmpi-1.6, as given.
    description: Open MPI 1.6 to 4.0, tuned component
    eager_below:
      intra_node: 4KiB
      inter_node: 12KiB
    rules:
      barrier:
        - {if: ranks == 2, use: two-ranks}
        - {if: power_of_two, use: recursive-doubling}
        - dissemination
      bcast:
        - {if: bytes < 2048, use: binomial}
        - {if: count <= 1, use: binomial}
        - {if: bytes < 370728, use: split-binary:segment=1KiB}
        - {if: ranks < 1.6134e-6 * bytes + 2.1102, use: pipeline:segment=128KiB}
        - {if: ranks < 13, use: split-binary:segment=8KiB}
        - {if: ranks < 2.3679e-6 * bytes + 1.1787, use: pipeline:segment=64KiB}
        - {if: ranks < 3.2118e-6 * bytes + 8.7936, use: pipeline:segment=16KiB}
        - pipeline:segment=8KiB
      reduce:
        - {if: ranks < 8 and bytes < 512, use: linear}
        - {if: ranks < 8 and bytes < 20480, use: binomial}
        - {if: bytes < 2048, use: binomial}
        - {if: count <= 1, use: binomial}
        - {if: ranks > 5.875e-4 * bytes + 1.3496, use: binomial:segment=1KiB}
        - {if: ranks > 4.00390625e-5 * bytes + 9.7128, use: pipeline:segment=1KiB}
        - {if: ranks > 4.12109375e-5 * bytes + 1.1614, use: binary:segment=32KiB}
        - {if: ranks > 3.22265625e-6 * bytes + 1.6761, use: pipeline:segment=32KiB}
        - pipeline:segment=64KiB
      allreduce:
        - {if: bytes < 10000, use: recursive-doubling}
        - {if: count > ranks and bytes <= 1MiB * ranks, use: ring}
        - {if: count > ranks, use: segmented-ring:segment=1MiB}
        - reduce-bcast
      gather:
        - {if: bytes > 92160, use: linear-sync:segment=32KiB}
        - {if: bytes > 6000, use: linear-sync:segment=1KiB}
        - {if: ranks > 60, use: binomial}
        - {if: ranks > 10 and bytes < 1024, use: binomial}
        - linear
      gatherv: linear
      scatter:
        - {if: ranks > 10 and bytes < 300, use: binomial}
        - linear
      scatterv: linear
      allgather:
        - {if: ranks == 2, use: two-ranks}
        - {if: total < 50000 and power_of_two, use: recursive-doubling}
        - {if: total < 50000, use: bruck}
        - {if: even, use: neighbor-exchange}
        - ring
      allgatherv:
        - {if: ranks == 2, use: two-ranks}
        - {if: total < 50000, use: bruck}
        - {if: even, use: neighbor-exchange}
        - ring
      alltoall:
        - {if: ranks == 2, use: two-ranks}
        - {if: ranks > 12 and bytes < 200, use: bruck}
        - {if: bytes < 3000, use: linear}
        - pairwise
      alltoallv: pairwise
      reduce_scatter:
        - {if: empty_block, use: linear}
        - {if: total <= 12KiB, use: recursive-halving}
        - {if: total <= 256KiB and power_of_two, use: recursive-halving}
        - {if: ranks >= 0.0012 * total + 8, use: recursive-halving}
        - ring
      reduce_scatter_block: linear
      scan: linear
      exscan: linear
