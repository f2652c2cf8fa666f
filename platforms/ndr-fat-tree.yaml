# A typical NDR cluster: two Sapphire Rapids sockets and one ConnectX-7 per node, on QM9700 switches.
# The comments give each value's source; fdr-fat-tree.yaml defines the labels.
format_version: 2
based_on: hdr-fat-tree
name: ndr-fat-tree
description: NDR InfiniBand fat-tree, 64-port switches, 64 cores per node

fabric:
  radix: 64              # datasheet: NVIDIA QM9700
  link: NDR              # datasheet: 400 Gb/s of data = 50 GB/s
  switch_latency: 240ns  # recalled: Quantum-2; resellers quote from 150 to 330 ns

node:
  cores: 64                 # recalled: two Xeon Platinum 8462Y+
  memory: 512GiB            # assumed
  stream_bandwidth: 492GB/s # recalled: 16 channels of DDR5-4800 peak at 614.4 GB/s; assumed: STREAM reaches 80%
  message_rate: 165M/s      # recalled: ConnectX-7, 330 million per second; assumed: that counts both directions
  copy_bandwidth: 12GB/s    # assumed: one core
