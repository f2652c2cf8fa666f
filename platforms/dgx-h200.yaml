# Nodes like NVIDIA's DGX H200, for NCCL. The GPUs' rates and latencies follow from `gpu.model`; docs/gpus.md gives
# their sources. The comments give the sources of the other values; fdr-fat-tree.yaml defines the labels.
format_version: 2
based_on: dgx-h100
name: dgx-h200
description: 8 H200 GPUs per node on NVLink, one NDR adapter per GPU, rail-optimized

gpu:
  model: H200
