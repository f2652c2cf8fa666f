# The GPUs that `validate` knows beside those that are simulated, which are in gpus/. A log's list of devices must have
# the name as one of its words. Their runs are held against published bus bandwidths of nccl-tests:
#   allreduce, ring   of the largest sizes inside one node: an allreduce on 8 or more GPUs, and any other call
#   nodes_of          the platform whose adapters, one of 400 Gb/s for each GPU, carry what leaves a node
#   half_rate_size    at which an allreduce on 8 GPUs has half its rate
#   latency           of the smallest call
#   direct            whether a link joins each pair of a node's 8 GPUs, without a switch
format_version: 1
gpus:
  - name: MI300X
    allreduce: 317GB/s      # published: Azure/AI-benchmarking-guide
    ring: 317GB/s           # assumed: the same links
    nodes_of: dgx-h100      # recalled
    half_rate_size: 6MiB    # published: 266 GB/s at 64 MiB
    latency: 30us           # assumed
    direct: yes
