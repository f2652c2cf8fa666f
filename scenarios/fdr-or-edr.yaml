format_version: 1
description: FDR or EDR, with the same nodes?
collective: [allreduce, alltoall]
ranks: 256
ppn: 4
sizes: [8, 256KiB]
sweep:
  fabric.link: [FDR, EDR]
