# The GPUs that `validate` knows beside those that are simulated, which are in gpus/. A log's list of devices must have
# the name as one of its words. Their runs are held against published bus bandwidths of nccl-tests:
#   allreduce, ring   of the largest sizes inside one NVLink domain: an allreduce on 8 or more GPUs, and any other call
#   nodes_of          the platform whose adapters, one of 400 Gb/s for each GPU, carry what leaves a domain
#   half_rate_size    at which an allreduce on 8 GPUs has half its rate
#   latency           of the smallest call
#   domain            the GPUs that NVLink joins. `direct` links join each pair, without a switch
format_version: 1
gpus:
  - name: B200
    allreduce: 840GB/s      # published: stas00/ml-engineering
    ring: 722GB/s           # what NCCL assumes of 18 links
    nodes_of: dgx-h100      # datasheet
    half_rate_size: 64MiB   # published: 401 GB/s there
    latency: 20us           # published: Oracle's example on GB200
    domain: 8               # datasheet
  - name: GB200
    aliases: [NVL72]
    allreduce: 835GB/s      # published: coreweave/nccl-tests, 72 GPUs
    ring: 722GB/s           # these four as for the B200
    nodes_of: dgx-h100
    half_rate_size: 64MiB
    latency: 20us
    domain: 72              # datasheet
  - name: MI300X
    allreduce: 317GB/s      # published: Azure/AI-benchmarking-guide
    ring: 317GB/s           # assumed: the same links
    nodes_of: dgx-h100      # recalled
    half_rate_size: 6MiB    # published: 266 GB/s at 64 MiB
    latency: 30us           # assumed
    domain: 8               # datasheet
    direct: yes
