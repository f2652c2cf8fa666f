# Nodes like NVIDIA's DGX-1, for NCCL. The GPUs' rates and latencies follow from `gpu.model`; docs/gpus.md gives
# their sources. The comments give the sources of the other values; fdr-fat-tree.yaml defines the labels.
format_version: 2
based_on: dgx-h100
name: dgx-v100
description: 8 V100 GPUs per node on NVLink, one EDR adapter per 2 GPUs, rail-optimized

fabric:
  radix: 36                 # datasheet: SB7800
  link: EDR                 # datasheet
  adapters: 4               # datasheet
  switch_latency: 90ns      # recalled

node:
  cores: 40                 # datasheet

gpu:
  model: V100
  nvlink: switch  # assumed: its cube mesh carries rings as a switch would
