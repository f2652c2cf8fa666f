# Rates are in one direction. Those marked NCCL are what its tuning model counts on. docs/gpus.md gives the format.
name: V100
device: Tesla V100-SXM2
names: [V100]
platform: dgx-v100
compute_capability: 70                      # datasheet
nvlinks: 6                                  # datasheet
nvlink_bandwidth: 20GB/s                    # NCCL
pcie_bandwidth: 12GB/s                      # NCCL
memory_bandwidth: 900GB/s                   # datasheet
ll_channel: 3.25GB/s                        # NCCL: its cap of 39 GB/s on a node, over 12 channels
ll128_channel: 10GB/s                       # NCCL: half its cap on a route of two channels
simple_channel: 13.25GB/s                   # NCCL: the same
peak_tflops: 125                            # datasheet: dense FP16
matmul_tflops: 100                          # recalled
memory: 32GiB                               # datasheet, whose GB are taken as GiB
