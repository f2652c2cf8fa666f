# A typical HDR cluster: two EPYC Rome sockets and one ConnectX-6 adapter per node, on QM8700 switches.
# The comments give each value's source; fdr-fat-tree.yaml defines the labels.
format_version: 2
based_on: none
name: hdr-fat-tree
description: HDR InfiniBand fat-tree, 40-port switches, 64 cores per node

fabric:
  topology: fat-tree     # assumed: non-blocking, unless you give `oversubscription` or `calibrate` finds one
  radix: 40              # datasheet: Mellanox QM8700
  link: HDR              # datasheet: 200 Gb/s of data = 25 GB/s
  switch_latency: 130ns  # recalled: Quantum
  cable_latency: 15ns    # assumed: 3 m at 5 ns per metre

node:
  cores: 64                 # recalled: two EPYC 7502
  sockets: 2
  memory: 256GiB            # assumed
  adapter_efficiency: 96%   # assumed: as for EDR
  stream_bandwidth: 328GB/s # recalled: 16 channels of DDR4-3200 peak at 409.6 GB/s; assumed: STREAM reaches 80%
  message_rate: 107M/s      # recalled: ConnectX-6, 215 million per second; assumed: that counts both directions
  copy_bandwidth: 12GB/s    # assumed: one core
  reduce_bandwidth: 2.52GB/s # pooled
  pack_overhead: 18.4ns     # pooled: a call to copy one block
  peer_switch_time: 46.1ns  # pooled: the adapter fetches a connection's state
  duplex_efficiency: 86.1%  # pooled
  detour: 9.03us            # pooled: an interruption by the operating system
  detour_interval: 5ms      # assumed: timer ticks come 100 to 1000 times a second
  connection_miss_time: 346ns # pooled: the same from memory, once its cache has overflowed

messages:
  in_order: yes
  copies_in_turn: yes
  library_transport: yes
  call_overhead: 491ns        # pooled: checking arguments, choosing the algorithm, getting buffers
  poll_latency: 10.6ns        # pooled: polling one more rank's queue
  match_overhead: 10ns        # assumed: one step along a list that is in the cache
  inter_node:
    send_overhead: 149ns      # pooled: one value for both ends
    receive_overhead: 149ns   # pooled
    lone_send_overhead: 706ns # pooled: the doorbell and the completion, which the messages of a stream share
    latency: 112ns            # pooled: a short message's time, excluding overheads, switches and cables
    handshake: 5.17us         # pooled: a request, its reply and memory registration
    eager_copy_in: 7.23GB/s   # pooled: eager data passes through a registered buffer at each end
    eager_copy_out: 7.23GB/s  # pooled
  intra_node:
    send_overhead: 109ns      # pooled: one value for both ends
    receive_overhead: 109ns   # pooled
    latency: 112ns            # pooled
    handshake: 2.7us          # pooled: a request, its reply and the system call that copies
    eager_copy_in: 2.82GB/s   # pooled; the copy out of the shared buffer is the transfer itself

placement:
  production: yes         # a large job has neighbours; --empty-machine turns them off
  neighbour_load: 46.5%   # pooled
  neighbour_delay: 330ns  # assumed: one packet of 4 KiB is ahead in the queue, at EDR's rate

solver:
  exact: no  # shortcuts that change a time by up to about 1%; --exact turns them off

# Pooled, from the errors on clusters that were not used to estimate the values: docs/accuracy.md#ranges.
ranges:
  coverage: 78%
  usual: {low: 1.45, high: 1.69}
  per_doubling: {low: 1, high: 1.02}
  all_to_all: {low: 1.16, high: 1.4}
  beyond_leaf: {low: 1.15, high: 1.15}
  algorithm_change: {low: 1.61, high: 1.05}
  unknown_library: {low: 1.14, high: 1.12}
