# A network of 12 layers. Each is split over 4 ranks, and these groups train on different data. Nothing overlaps with
# computation, and data is reduced by the processor. Sizes and compute times are made up; put in your own.
format_version: 1
description: What does one step of tensor- and data-parallel training cost?
ranks: 256
ppn: 4
workload:
  - repeat: 12
    steps:
      - {name: forward, compute: 10ms}
      - {name: sum activations, collective: allreduce, size: 4MiB, group: 4}
  - repeat: 12
    steps:
      - {name: backward, compute: 20ms}
      - {name: sum errors, collective: allreduce, size: 4MiB, group: 4}
      - {name: scatter gradients, collective: reduce_scatter, buffer: 16MiB, stride: 4}
  - {name: optimiser, compute: 5ms}
  - {name: gather weights, collective: allgather, buffer: 192MiB, stride: 4}
