# A typical FDR cluster: two 8-core Xeon E5-2600 sockets and one ConnectX-3 adapter per node, on
# 36-port SX6036 switches. Each comment gives the source:
#   datasheet   a vendor's figure, or arithmetic on one
#   published   a third party's measurement of such hardware
#   pooled      estimated by validation/estimate.py from public measurements on eight clusters together
#   recalled    commonly quoted from vendor briefs, but not checked against one
#   assumed     a plausible value with no source
format_version: 1
name: fdr-fat-tree
description: FDR InfiniBand fat-tree, 36-port switches, 16 cores per node

fabric:
  topology: fat-tree     # assumed: non-blocking, unless you give `oversubscription` or `calibrate` finds one
  radix: 36              # datasheet: Mellanox SX6036
  link: FDR              # datasheet: 4 lanes x 14.0625 Gb/s x 64/66 = 6.818 GB/s
  switch_latency: 185ns  # recalled: SwitchX-2, 170 to 200 ns
  cable_latency: 15ns    # assumed: 3 m at 5 ns per metre

node:
  cores: 16                 # datasheet: two Xeon E5-2670
  sockets: 2
  memory: 64GiB             # assumed: 4 GiB per core
  adapter_efficiency: 91%   # recalled: ConnectX-3 on PCIe 3 x8 moves 6.0 to 6.4 GB/s of the link's 6.818
  stream_bandwidth: 75GB/s  # published: STREAM Triad on two E5-2695 v2 (Puget Systems)
  message_rate: 35M/s       # datasheet: ConnectX-3, the lowest of the vendor's figures
  copy_bandwidth: 5.9GB/s   # published: one thread copying 64 MiB on a dual E5-2670 (Intel's developer forum)
  reduce_bandwidth: 2.72GB/s # pooled
  pack_overhead: 26.5ns     # pooled: a call to copy one block
  peer_switch_time: 105ns   # pooled: the adapter fetches a connection's state
  duplex_efficiency: 86.9%  # pooled

messages:
  in_order: yes
  copies_in_turn: yes
  library_transport: yes
  call_overhead: 871ns        # pooled: checking arguments, choosing the algorithm, getting buffers
  poll_latency: 20.3ns        # pooled: polling one more rank's queue
  match_overhead: 10ns        # assumed: one step along a list that is in the cache
  inter_node:
    send_overhead: 212ns      # pooled: one value for both ends
    receive_overhead: 212ns   # pooled
    lone_send_overhead: 625ns # pooled: the doorbell and the completion, which the messages of a stream share
    latency: 268ns            # pooled: a short message's time, excluding overheads, switches and cables
    handshake: 6.07us         # pooled: a request, its reply and memory registration
    eager_copy_in: 4.02GB/s   # pooled: eager data passes through a registered buffer at each end
    eager_copy_out: 4.02GB/s  # pooled
  intra_node:
    send_overhead: 152ns      # pooled: one value for both ends
    receive_overhead: 152ns   # pooled
    latency: 168ns            # pooled
    handshake: 3.63us         # pooled: a request, its reply and the system call that copies
    eager_copy_in: 1.5GB/s    # pooled; the copy out of the shared buffer is the transfer itself

solver:
  exact: no  # shortcuts that change a time by up to about 1%; --exact turns them off

# Pooled, from the errors on clusters that were not used to estimate the values: docs/accuracy.md#ranges.
ranges:
  coverage: 77%
  usual: {low: 1.36, high: 1.55}
  per_doubling: {low: 1, high: 1}
  all_to_all: {low: 1, high: 1.78}
  beyond_leaf: {low: 1.05, high: 1.15}
  algorithm_change: {low: 1.4, high: 1.05}
  unknown_library: {low: 1, high: 2.04}
