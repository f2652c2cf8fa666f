format_version: 1
description: Which allreduce is fastest on 256 ranks, and how far behind is Open MPI's choice?
collective: allreduce
algorithm: all
ranks: 256
sizes: [8, 4KiB, 1MiB]
