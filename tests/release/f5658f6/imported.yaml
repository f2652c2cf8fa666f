format_version: 1
name: ibnetdiscover
description: An imported fabric, with the nodes and message costs of hdr-fat-tree
fabric:
  topology: imported
  link: 4xFDR
  switch_latency: 130ns
  cable_latency: 15ns
  switches: [left, right]
  hosts: [n1, n2, n3, n4]
  cables:
    - [n1, left]
    - [n2, left]
    - [n3, right]
    - [n4, right]
    - [left, right]
    - [left, right, 4xQDR]
  ports: 1-1 1-2 1-1 1-2 7-7 8-8
  tables:
    left: "- - 4 5"
    right: 4 5 - -
node:
  cores: 64
  sockets: 2
  stream_bandwidth: 328GB/s
  memory: 256GiB
  adapter_efficiency: 96%
  duplex_efficiency: 86.9%
  message_rate: 107M/s
  peer_switch_time: 70.8ns
  copy_bandwidth: 12GB/s
  reduce_bandwidth: 5.53GB/s
  pack_overhead: 17.9ns
messages:
  in_order: yes
  library_transport: yes
  poll_latency: 13.8ns
  call_overhead: 589ns
  match_overhead: 10ns
  inter_node:
    send_overhead: 143ns
    receive_overhead: 143ns
    latency: 268ns
    handshake: 4.11us
    eager_copy_in: 8.18GB/s
    eager_copy_out: 8.18GB/s
    lone_send_overhead: 625ns
  intra_node:
    send_overhead: 103ns
    receive_overhead: 103ns
    latency: 168ns
    handshake: 2.46us
    eager_copy_in: 3.05GB/s
solver:
  exact: no
ranges:
  coverage: 77%
  usual:
    low: 1.36
    high: 1.55
  per_doubling:
    low: 1
    high: 1
  all_to_all:
    low: 1
    high: 1.78
  beyond_leaf:
    low: 1.05
    high: 1.15
  algorithm_change:
    low: 1.4
    high: 1.05
  unknown_library:
    low: 1
    high: 2.04
