# A three-dimensional FFT on pencils. Each rank holds 16 MiB, which on 1024 ranks is 1024^3 complex doubles. The ranks
# form a grid with rows of 32. The compute times are made up; put in your own.
format_version: 1
description: What do the transposes of a 3D FFT cost?
ranks: 1024
workload:
  - {name: transform x, compute: 12ms}
  - {name: transpose rows, collective: alltoall, buffer: 16MiB, group: 32}
  - {name: transform y, compute: 12ms}
  - {name: transpose columns, collective: alltoall, buffer: 16MiB, stride: 32}
  - {name: transform z, compute: 12ms}
