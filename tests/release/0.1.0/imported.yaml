format_version: 1
name: ibnetdiscover
description: An imported fabric, with the nodes and message costs of fdr-fat-tree
fabric:
  switch_latency: 185ns
  cable_latency: 15ns
  topology: imported
  link: 4xFDR
  switches: [left, right]
  hosts: [n1, n2, n3, n4]
  cables:
    - [n1, left]
    - [n2, left]
    - [n3, right]
    - [n4, right]
    - [left, right]
    - [left, right, 4xQDR]
  tables:
    left: "- - 4 5"
    right: 4 5 - -
node:
  cores: 16
  memory: 64GiB
  adapter_efficiency: 91%
  memory_bandwidth: 25GB/s
  copy_bandwidth: 5.9GB/s
  reduce_bandwidth: 2.9GB/s
messages:
  inter_node:
    send_overhead: 150ns
    receive_overhead: 150ns
    latency: 635ns
    handshake: 2.3us
    eager_copy_in: 5.9GB/s
    eager_copy_out: 5.9GB/s
  intra_node:
    send_overhead: 100ns
    receive_overhead: 100ns
    latency: 100ns
    handshake: 600ns
    eager_copy_in: 5.9GB/s
