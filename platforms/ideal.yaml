# Hockney's machine. A message of m bytes takes 1 us + m ns, ranks share nothing, and copies and reductions are free.
# A simulation on it gives an algorithm's closed form.
format_version: 2
based_on: none
name: ideal
description: "Hockney's machine: 1 us per message, 1 ns per byte, no contention"

fabric:
  topology: single-switch
  link: 1GB/s
  sharp_latency: 0

node:
  cores: 1

messages:
  one_at_a_time: yes
  inter_node:
    latency: 1us
  intra_node:
    latency: 1us
