# A typical EDR cluster: two Broadwell sockets and one ConnectX-4 adapter per node, on SB7800 switches.
# The comments give each value's source; fdr-fat-tree.yaml defines the labels.
format_version: 2
based_on: hdr-fat-tree
name: edr-fat-tree
description: EDR InfiniBand fat-tree, 36-port switches, 32 cores per node

fabric:
  radix: 36              # recalled: Mellanox SB7800
  link: EDR              # datasheet: 4 lanes x 25.78125 Gb/s x 64/66 = 12.5 GB/s
  switch_latency: 90ns   # recalled: Switch-IB 2
  sharp_below: 257       # recalled: Switch-IB 2 reduces up to 256 bytes, if fabric.sharp is turned on

node:
  cores: 32                 # recalled: two Xeon E5-2683 v4
  memory: 128GiB            # assumed
  stream_bandwidth: 123GB/s # recalled: 8 channels of DDR4-2400 peak at 153.6 GB/s; assumed: STREAM reaches 80%
  message_rate: 75M/s       # datasheet: ConnectX-4, 150 million per second; assumed: that counts both directions
  copy_bandwidth: 8GB/s     # assumed: one core
  reduce_bandwidth: 1.68GB/s # pooled

messages:
  inter_node:
    eager_copy_in: 4.82GB/s   # pooled: eager data passes through a registered buffer at each end
    eager_copy_out: 4.82GB/s  # pooled
  intra_node:
    eager_copy_in: 1.88GB/s   # pooled; the copy out of the shared buffer is the transfer itself
