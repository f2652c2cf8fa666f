# Nodes like NVIDIA's DGX A100, for NCCL. The GPUs' rates and latencies follow from `gpu.model`; docs/gpus.md gives
# their sources. The comments give the sources of the other values; fdr-fat-tree.yaml defines the labels.
format_version: 2
based_on: dgx-h100
name: dgx-a100
description: 8 A100 GPUs per node on NVLink, one HDR adapter per GPU, rail-optimized

fabric:
  radix: 40                 # datasheet: QM8700
  link: HDR                 # datasheet
  switch_latency: 130ns     # recalled

node:
  cores: 128                # datasheet

gpu:
  model: A100
  amd_host: yes
