# A typical FDR cluster: two 8-core Xeon E5-2600 sockets and one ConnectX-3 adapter per node, on
# 36-port SX6036 switches. Each comment gives the source:
#   datasheet   a vendor's figure, or arithmetic on one
#   published   a third party's measurement of such hardware
#   pooled      estimated by validation/estimate.py from public measurements on 13 clusters together
#   recalled    commonly quoted from vendor briefs, but not checked against one
#   assumed     a plausible value with no source
format_version: 2
based_on: hdr-fat-tree
name: fdr-fat-tree
description: FDR InfiniBand fat-tree, 36-port switches, 16 cores per node

fabric:
  radix: 36              # datasheet: Mellanox SX6036
  link: FDR              # datasheet: 4 lanes x 14.0625 Gb/s x 64/66 = 6.818 GB/s
  switch_latency: 185ns  # recalled: SwitchX-2, 170 to 200 ns

node:
  cores: 16                 # datasheet: two Xeon E5-2670
  memory: 64GiB             # assumed: 4 GiB per core
  adapter_efficiency: 91%   # recalled: ConnectX-3 on PCIe 3 x8 moves 6.0 to 6.4 GB/s of the link's 6.818
  stream_bandwidth: 75GB/s  # published: STREAM Triad on two E5-2695 v2 (Puget Systems)
  message_rate: 35M/s       # datasheet: ConnectX-3, the lowest of the vendor's figures
  copy_bandwidth: 5.9GB/s   # published: one thread copying 64 MiB on a dual E5-2670 (Intel's developer forum)
  reduce_bandwidth: 1.24GB/s # pooled
  pack_overhead: 28.7ns     # pooled: a call to copy one block
  peer_switch_time: 71.7ns  # pooled: the adapter fetches a connection's state

messages:
  call_overhead: 764ns        # pooled: checking arguments, choosing the algorithm, getting buffers
  poll_latency: 16.5ns        # pooled: polling one more rank's queue
  inter_node:
    send_overhead: 232ns      # pooled: one value for both ends
    receive_overhead: 232ns   # pooled
    handshake: 8.05us         # pooled: a request, its reply and memory registration
    eager_copy_in: 3.55GB/s   # pooled: eager data passes through a registered buffer at each end
    eager_copy_out: 3.55GB/s  # pooled
  intra_node:
    send_overhead: 170ns      # pooled: one value for both ends
    receive_overhead: 170ns   # pooled
    handshake: 4.21us         # pooled: a request, its reply and the system call that copies
    eager_copy_in: 1.38GB/s   # pooled; the copy out of the shared buffer is the transfer itself
