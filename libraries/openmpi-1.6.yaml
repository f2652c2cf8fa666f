# The fixed decisions of Open MPI's "tuned" component from 1.6 to 4.0, for operations that commute.
# Thresholds: Open MPI v1.6.5, ompi/mca/coll/tuned/coll_tuned_decision_fixed.c. docs/libraries.md explains the format.
format_version: 1
name: openmpi-1.6
family: openmpi
version: 1.6
description: Open MPI 1.6 to 4.0, tuned component, over openib and vader
checked: the choices are read from the source of 1.6.5, and their algorithms are those checked for openmpi-4.1. Not run

# The default limits of the sm and openib transports. They include a header, so a payload of this size exceeds them.
eager_below:
  intra_node: 4KiB
  inter_node: 12KiB

# openib copies an eager message at both ends, and spreads a long one over all adapters. vader moves a long one with a
# single copy. Posted receives have a list for each source.
transport:
  intra_node: {polled_peers: 32}  # btl_vader_fbox_max
  inter_node:
    rails: 16
    split_from: 64KiB  # btl_openib_max_send_size

rules:
  barrier:
    - {if: ranks == 2, use: two-ranks}
    - {if: power_of_two, use: recursive-doubling}
    - dissemination
  bcast:
    - {if: bytes < 2048, use: binomial}
    - {if: count <= 1, use: binomial}
    - {if: bytes < 370728, use: "split-binary:segment=1KiB"}
    - {if: ranks < 1.6134e-6 * bytes + 2.1102, use: "pipeline:segment=128KiB"}
    - {if: ranks < 13, use: "split-binary:segment=8KiB"}
    - {if: ranks < 2.3679e-6 * bytes + 1.1787, use: "pipeline:segment=64KiB"}
    - {if: ranks < 3.2118e-6 * bytes + 8.7936, use: "pipeline:segment=16KiB"}
    - pipeline:segment=8KiB
  reduce:
    - {if: ranks < 8 and bytes < 512, use: linear}
    - {if: ranks < 8 and bytes < 20480, use: binomial}
    - {if: bytes < 2048, use: binomial}
    - {if: count <= 1, use: binomial}
    # The slopes are 0.6016, 0.0410, 0.0422 and 0.0033 per KiB.
    - {if: ranks > 5.875e-4 * bytes + 1.3496, use: "binomial:segment=1KiB"}
    - {if: ranks > 4.00390625e-5 * bytes + 9.7128, use: "pipeline:segment=1KiB"}
    - {if: ranks > 4.12109375e-5 * bytes + 1.1614, use: "binary:segment=32KiB"}
    - {if: ranks > 3.22265625e-6 * bytes + 1.6761, use: "pipeline:segment=32KiB"}
    - pipeline:segment=64KiB
  allreduce:
    - {if: bytes < 10000, use: recursive-doubling}
    - {if: count > ranks and bytes <= 1MiB * ranks, use: ring}
    - {if: count > ranks, use: "segmented-ring:segment=1MiB"}
    - reduce-bcast
  gather:
    - {if: bytes > 92160, use: "linear-sync:segment=32KiB"}
    - {if: bytes > 6000, use: "linear-sync:segment=1KiB"}
    - {if: ranks > 60, use: binomial}
    - {if: ranks > 10 and bytes < 1024, use: binomial}
    - linear
  gatherv: linear
  scatter:
    - {if: ranks > 10 and bytes < 300, use: binomial}
    - linear
  scatterv: linear
  allgather:
    - {if: ranks == 2, use: two-ranks}
    - {if: total < 50000 and power_of_two, use: recursive-doubling}
    - {if: total < 50000, use: bruck}
    - {if: even, use: neighbor-exchange}
    - ring
  allgatherv:
    - {if: ranks == 2, use: two-ranks}
    - {if: total < 50000, use: bruck}
    - {if: even, use: neighbor-exchange}
    - ring
  alltoall:
    - {if: ranks == 2, use: two-ranks}
    - {if: ranks > 12 and bytes < 200, use: bruck}
    - {if: bytes < 3000, use: linear}
    - pairwise
  alltoallv: pairwise
  reduce_scatter:
    - {if: empty_block, use: linear}
    - {if: total <= 12KiB, use: recursive-halving}
    - {if: total <= 256KiB and power_of_two, use: recursive-halving}
    - {if: ranks >= 0.0012 * total + 8, use: recursive-halving}
    - ring
  # Not in 1.6. The releases up to 4.0 that have it reduce, then scatter.
  reduce_scatter_block: linear
  scan: linear
  exscan: linear
