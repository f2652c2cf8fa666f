# Rates are in one direction. Those marked NCCL are what its tuning model counts on. docs/gpus.md gives the format.
name: A100
device: NVIDIA A100-SXM4
names: [A100]
nearest_to: [A800]                          # assumed
platform: dgx-a100
compute_capability: 80                      # datasheet
nvlinks: 12                                 # datasheet
nvlink_bandwidth: 20GB/s                    # NCCL
pcie_bandwidth: 24GB/s                      # NCCL
memory_bandwidth: 2039GB/s                  # datasheet
ll_channel: 3.654167GB/s                    # NCCL: its cap of 87.7 GB/s on a node, over 24 channels
ll128_channel: 10GB/s                       # NCCL: half its cap on a route of two channels
simple_channel: 12GB/s                      # NCCL: the same
peak_tflops: 312                            # datasheet: dense BF16
matmul_tflops: 271                          # published: stas00/ml-engineering
memory: 80GiB                               # datasheet, whose GB are taken as GiB
