format_version: 1
description: An allgatherv in which one rank of eight holds most of the data
collective: allgatherv
algorithm: all
ppn: 1
counts: [1MiB, 4KiB, 4KiB, 4KiB, 0, 4KiB, 4KiB, 4KiB]
