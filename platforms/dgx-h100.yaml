# Nodes like NVIDIA's DGX H100, for NCCL. The GPUs' rates and latencies follow from `gpu.model`; docs/gpus.md gives
# their sources. The comments give the sources of the other values; fdr-fat-tree.yaml defines the labels.
format_version: 2
based_on: none
name: dgx-h100
description: 8 H100 GPUs per node on NVLink, one NDR adapter per GPU, rail-optimized

fabric:
  topology: rail-optimized  # assumed: non-blocking, as in NVIDIA's reference designs
  radix: 64                 # datasheet: QM9700
  link: NDR                 # datasheet
  adapters: 8               # datasheet
  switch_latency: 130ns     # recalled
  cable_latency: 15ns       # assumed: 3 m at 5 ns per metre

node:
  cores: 112                # datasheet
  sockets: 2
  gpus: 8
  adapter_efficiency: 96%   # what NCCL assumes

gpu:
  model: H100
  nvlink: switch
  gpudirect: yes

solver:
  exact: no  # merges the middle of long pipelines; --exact simulates every slice

# Set from the errors on real clusters: docs/accuracy.md#gpus.
ranges:
  coverage: 85%
  usual: {low: 1.15, high: 1.5}
  all_to_all: {low: 1, high: 1.2}
  beyond_leaf: {low: 1, high: 1.15}
  algorithm_change: {low: 1.1, high: 1.15}
