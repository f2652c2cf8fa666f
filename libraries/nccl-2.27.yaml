# The constants that differ in release 2.27.7; nccl.yaml explains them. The version also selects the older estimates of
# NVLS.
format_version: 1
name: nccl-2.27
description: NCCL 2.12 to 2.27
checked: against its source; not run on GPUs
based_on: nccl
version: 2.27

nccl:
  B200: {tree: [77.4, 82.8, 72], tree_ll128: [73.4, 73.4, 58], ring_ll128: 73.4, ll: 282}
