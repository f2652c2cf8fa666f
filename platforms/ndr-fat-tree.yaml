# A typical cluster of the NDR years: two Sapphire Rapids sockets and one ConnectX-7 a node, on QM9700 switches.
# Nothing is fitted to a measurement. The comments give each value's source, in the words of fdr-fat-tree.yaml.
format_version: 1
name: ndr-fat-tree
description: NDR InfiniBand fat-tree, 64-port switches, 64 cores a node

fabric:
  topology: fat-tree
  radix: 64              # datasheet: NVIDIA QM9700
  oversubscription: 1    # assumed: non-blocking
  link: NDR              # datasheet: 400 Gb/s of data = 50 GB/s
  switch_latency: 240ns  # recalled: Quantum-2; resellers quote from 150 to 330 ns
  cable_latency: 15ns    # assumed: 3 m at 5 ns a metre

node:
  cores: 64                 # recalled: two Xeon Platinum 8462Y+
  sockets: 2
  memory: 512GiB            # assumed
  adapter_efficiency: 96%   # assumed: as for EDR
  stream_bandwidth: 492GB/s # recalled: 16 channels of DDR5-4800 peak at 614.4 GB/s; assumed: STREAM reaches 80%
  message_rate: 165M/s      # recalled: ConnectX-7, 330 million a second; assumed: that counts both directions
  copy_bandwidth: 12GB/s    # assumed: one core
  reduce_bandwidth: 6GB/s   # assumed: half of that
  pack_overhead: 20ns       # assumed: a call to copy one block

messages:
  in_order: yes
  library_transport: yes
  match_overhead: 10ns        # assumed: one step along a list that is in the cache
  inter_node:
    send_overhead: 150ns      # recalled: a rank spends 0.2 to 0.4 us a message; split evenly between the two ends
    receive_overhead: 150ns
    latency: 580ns            # assumed: as for EDR
    handshake: 2.3us          # assumed: a request and its answer
    eager_copy_in: 12GB/s     # node.copy_bandwidth: eager data passes through a registered buffer at each end
    eager_copy_out: 12GB/s
  intra_node:
    send_overhead: 100ns      # assumed: 0.3 us for a short message through shared memory, in equal parts
    receive_overhead: 100ns
    latency: 100ns
    handshake: 600ns          # assumed: a request and its answer
    eager_copy_in: 12GB/s     # node.copy_bandwidth; the copy out of the shared buffer is the transfer itself
