# Rates are in one direction. Those marked NCCL are what its tuning model counts on. docs/gpus.md gives the format.
name: H200
device: NVIDIA H200
names: [H200]
platform: dgx-h200
compute_capability: 90                      # datasheet
nvlinks: 18                                 # datasheet
nvlink_bandwidth: 20.6GB/s                  # NCCL
pcie_bandwidth: 48GB/s                      # NCCL
memory_bandwidth: 4800GB/s                  # datasheet
ll_channel: 5.875GB/s                       # NCCL: its cap of 141 GB/s on a node, over 24 channels
ll128_channel: 18.35GB/s                    # NCCL: half its cap on a route of two channels
simple_channel: 24GB/s                      # NCCL: half of a route that fills an NDR adapter
peak_tflops: 989                            # datasheet: dense BF16
matmul_tflops: 795                          # published: stas00/ml-engineering
memory: 141GiB                              # datasheet, whose GB are taken as GiB
