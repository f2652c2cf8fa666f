# Rates are in one direction. Those marked NCCL are what its tuning model counts on. docs/gpus.md gives the format.
name: H100
device: NVIDIA H100 80GB HBM3
names: [H100]
nearest_to: [H800, H20, MI300]              # assumed
platform: dgx-h100
compute_capability: 90                      # datasheet
nvlinks: 18                                 # datasheet
nvlink_bandwidth: 20.6GB/s                  # NCCL
pcie_bandwidth: 48GB/s                      # NCCL
memory_bandwidth: 3350GB/s                  # datasheet
ll_channel: 5.875GB/s                       # NCCL: its cap of 141 GB/s on a node, over 24 channels
ll128_channel: 18.35GB/s                    # NCCL: half its cap on a route of two channels
simple_channel: 24GB/s                      # NCCL: half of a route that fills an NDR adapter
peak_tflops: 989                            # datasheet: dense BF16
matmul_tflops: 795                          # published: stas00/ml-engineering
memory: 80GiB                               # datasheet, whose GB are taken as GiB
