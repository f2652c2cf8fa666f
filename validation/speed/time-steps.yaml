# Many repeats of a solver's step, for the error of --approximate.
format_version: 1
ranks: 1024
engine: flow
workload:
  - repeat: 200
    steps:
      - {name: halo, collective: exchange, size: 32KiB}
      - {name: stencil, compute: 200us}
      - {name: dot, collective: allreduce, size: 8}
      - {name: transpose, collective: alltoall, algorithm: pairwise, size: 8KiB, group: 64}
