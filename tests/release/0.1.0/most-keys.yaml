format_version: 1
name: most-keys
description: A platform that sets every key that goes with a fat-tree
fabric:
  topology: fat-tree
  nodes: 96
  radix: 12
  oversubscription: ["8:4", 1]
  adapters: 2
  routing: min-hop
  link: EDR
  efficiency: 85%
  switch_latency: 110ns
  cable_latency: 20ns
node:
  cores: 8
  memory: 96GiB
  adapter_efficiency: 92%
  adapter_bandwidth: 11GB/s
  memory_bandwidth: 30GB/s
  cache: 8MiB
  cache_bandwidth: 70GB/s
  copy_bandwidth: 8GB/s
  reduce_bandwidth: 4GB/s
  noise: 20ns
messages:
  one_at_a_time: no
  inter_node:
    latency: 700ns
    send_overhead: 120ns
    receive_overhead: 160ns
    handshake: 1.9us
    eager_copy_in: 7GB/s
    eager_copy_out: 6GB/s
    efficiency: 97%
    header: 80B
    eager_below: 16KiB
    by_size:
      - {from: 2KiB, latency: 950ns}
      - {from: 256KiB, efficiency: 90%}
  intra_node:
    latency: 150ns
    send_overhead: 80ns
    receive_overhead: 90ns
    handshake: 500ns
    eager_copy_in: 7GB/s
    eager_below: 8KiB
placement:
  policy: scattered
  spread: 3
  ppn: 4
  background_load: 10%
faults:
  dead_cables: 1
  slow_cables: 2
  slow_switches: 1
  slow_nodes: node5
  speed: 50%
prices: {switch: 9000, cable: 120, adapter: 700, node: 8000}
seed: 7
