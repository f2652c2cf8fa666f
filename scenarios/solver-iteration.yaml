# Conjugate gradients with a 7-point stencil. Each rank holds 64 x 64 x 64 doubles, so a face is 32 KiB. The ranks form
# a grid of 8 x 8 x as many as are left, which wraps around. The compute times are made up; put in your own.
format_version: 1
description: What does one iteration of an iterative solver cost?
ranks: 512
workload:
  - {name: halo x, collective: exchange, size: 32KiB, group: 8}
  - {name: halo y, collective: exchange, size: 32KiB, group: 8, stride: 8}
  - {name: halo z, collective: exchange, size: 32KiB, stride: 64}
  - {name: stencil, compute: 1.5ms}
  - repeat: 2
    steps:
      - {name: dot product, collective: allreduce, size: 8}
      - {name: vector update, compute: 0.7ms}
