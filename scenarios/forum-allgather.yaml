format_version: 1
description: The Allgather of the forum report, with the 4 MiB row that the real run never reached
platform: fdr-fat-tree
library: openmpi-1.6
method: imb3
collective: allgather
ranks: 1024
ppn: 16
sizes: 1:4MiB
