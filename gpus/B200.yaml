# Rates are in one direction. Those marked NCCL are what its tuning model counts on. docs/gpus.md gives the format.
name: B200
device: NVIDIA B200
names: [B200]
nearest_to: [B300]                          # assumed
platform: dgx-b200
compute_capability: 100                     # datasheet
nvlinks: 18                                 # datasheet
nvlink_bandwidth: 40.1GB/s                  # NCCL
pcie_bandwidth: 48GB/s                      # NCCL
memory_bandwidth: 8000GB/s                  # datasheet
ll_channel: 8.8125GB/s                      # NCCL: its cap of 282 GB/s on a node, over 32 channels
ll128_channel: 20GB/s                       # NCCL: half its cap on a route of two channels
simple_channel: 24GB/s                      # NCCL: half of a route that fills an NDR adapter
peak_tflops: 2250                           # datasheet: dense BF16
matmul_tflops: 1745                         # published: stas00/ml-engineering
memory: 180GiB                              # datasheet, whose GB are taken as GiB
