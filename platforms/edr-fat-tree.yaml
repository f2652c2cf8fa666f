# A typical cluster of the EDR years: two Broadwell sockets and one ConnectX-4 adapter a node, on SB7800 switches.
# Nothing is fitted to a measurement. The comments give each value's source, in the words of fdr-fat-tree.yaml.
format_version: 1
name: edr-fat-tree
description: EDR InfiniBand fat-tree, 36-port switches, 32 cores a node

fabric:
  topology: fat-tree
  radix: 36              # recalled: Mellanox SB7800
  oversubscription: 1    # assumed: non-blocking
  link: EDR              # datasheet: 4 lanes x 25.78125 Gb/s x 64/66 = 12.5 GB/s
  switch_latency: 90ns   # recalled: Switch-IB 2
  cable_latency: 15ns    # assumed: 3 m at 5 ns a metre
  sharp_below: 257       # recalled: Switch-IB 2 reduces up to 256 bytes, if fabric.sharp is turned on

node:
  cores: 32                 # recalled: two Xeon E5-2683 v4
  sockets: 2
  memory: 128GiB            # assumed
  adapter_efficiency: 96%   # recalled: ConnectX-4 moves about 12 GB/s
  stream_bandwidth: 123GB/s # recalled: 8 channels of DDR4-2400 peak at 153.6 GB/s; assumed: STREAM reaches 80%
  message_rate: 75M/s       # datasheet: ConnectX-4, 150 million a second; assumed: that counts both directions
  copy_bandwidth: 8GB/s     # assumed: one core
  reduce_bandwidth: 4GB/s   # assumed: half of that
  pack_overhead: 20ns       # assumed: a call to copy one block

messages:
  in_order: yes
  library_transport: yes
  match_overhead: 10ns        # assumed: one step along a list that is in the cache
  inter_node:
    send_overhead: 150ns      # recalled: a rank spends 0.2 to 0.4 us a message; split evenly between the two ends
    receive_overhead: 150ns
    latency: 580ns            # recalled: 0.9 to 1.1 us through one switch; 1.0 less overheads, switch and cables
    handshake: 2us            # assumed: a request and its answer
    eager_copy_in: 8GB/s      # node.copy_bandwidth: eager data passes through a registered buffer at each end
    eager_copy_out: 8GB/s
  intra_node:
    send_overhead: 100ns      # assumed: 0.3 us for a short message through shared memory, in equal parts
    receive_overhead: 100ns
    latency: 100ns
    handshake: 600ns          # assumed: a request and its answer
    eager_copy_in: 8GB/s      # node.copy_bandwidth; the copy out of the shared buffer is the transfer itself
