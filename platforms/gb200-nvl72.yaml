# NVIDIA's GB200 NVL72 racks, for NCCL. The GPUs' rates and latencies follow from `gpu.model`; docs/gpus.md gives
# their sources. The comments give the sources of the other values; fdr-fat-tree.yaml defines the labels.
format_version: 2
based_on: dgx-h100
name: gb200-nvl72
description: racks of 72 GB200 GPUs on NVLink, 4 per node, one NDR adapter per GPU, rail-optimized

fabric:
  adapters: 4               # datasheet

node:
  cores: 144                # datasheet
  gpus: 4

gpu:
  model: GB200
  domain_nodes: 18          # datasheet
