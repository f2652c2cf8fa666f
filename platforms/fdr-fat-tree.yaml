# A typical cluster of the FDR years: two 8-core Xeon E5-2600 sockets and one ConnectX-3 adapter a node, on
# 36-port SX6036 switches. No value is fitted to a measurement of collectives. Each comment gives the source:
#   datasheet   a vendor's figure, or arithmetic on one
#   published   a third party's measurement of such hardware
#   recalled    commonly quoted from vendor briefs, but not checked against one
#   assumed     a plausible value with no source
format_version: 1
name: fdr-fat-tree
description: FDR InfiniBand fat-tree, 36-port switches, 16 cores a node

fabric:
  topology: fat-tree
  radix: 36              # datasheet: Mellanox SX6036
  oversubscription: 1    # assumed: non-blocking, 18 ports down and 18 up
  link: FDR              # datasheet: 4 lanes x 14.0625 Gb/s x 64/66 = 6.818 GB/s
  switch_latency: 185ns  # recalled: SwitchX-2, 170 to 200 ns
  cable_latency: 15ns    # assumed: 3 m at 5 ns a metre

node:
  cores: 16                 # datasheet: two Xeon E5-2670
  sockets: 2
  memory: 64GiB             # assumed: 4 GiB a core
  adapter_efficiency: 91%   # recalled: ConnectX-3 on PCIe 3 x8 moves 6.0 to 6.4 GB/s of the link's 6.818
  stream_bandwidth: 75GB/s  # published: STREAM Triad on two E5-2695 v2 (Puget Systems)
  message_rate: 35M/s       # datasheet: ConnectX-3, the lowest of the vendor's figures
  copy_bandwidth: 5.9GB/s   # published: one thread copying 64 MiB on a dual E5-2670 (Intel's developer forum)
  reduce_bandwidth: 2.9GB/s # published: Triad on one core gives 8.7 GB/s (Puget Systems), over three streams
  pack_overhead: 20ns       # assumed: a call to copy one block

messages:
  in_order: yes
  library_transport: yes
  match_overhead: 10ns        # assumed: one step along a list that is in the cache
  inter_node:
    send_overhead: 150ns      # recalled: a rank spends 0.2 to 0.4 us a message; split evenly between the two ends
    receive_overhead: 150ns
    latency: 635ns            # recalled: 1.0 to 1.3 us through one switch; 1.15 less overheads, switch and cables
    handshake: 2.3us          # assumed: a request and its answer, at 1.15 us each
    eager_copy_in: 5.9GB/s    # node.copy_bandwidth: eager data passes through a registered buffer at each end
    eager_copy_out: 5.9GB/s
  intra_node:
    send_overhead: 100ns      # assumed: 0.3 us for a short message through shared memory, in equal parts
    receive_overhead: 100ns
    latency: 100ns
    handshake: 600ns          # assumed: a request and its answer
    eager_copy_in: 5.9GB/s    # node.copy_bandwidth; the copy out of the shared buffer is the transfer itself
