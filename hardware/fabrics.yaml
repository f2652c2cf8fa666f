# What a healthy pair of nodes measures on each fabric that `validate` and `locate` know, slowest first.
#   link, latency, bandwidth   the link's rate of data; half a round trip of a short message; the rate of long ones
#   platform                   a shipped platform with that link. Or `nodes_of`, where collsim does not simulate the
#                              fabric: that platform's nodes and tree, with the three figures above
#   providers                  the names that a log gives it. Without one it is told by its rate, if `by_rate` allows
# "published" names the public results that a figure is from. Links are from datasheets.
format_version: 1
fabrics:
  - {name: RoCE-25, aliases: [25GbE], providers: [ethernet], nodes_of: edr-fat-tree,
     link: 25Gb/s, latency: 2.1us, bandwidth: 3GB/s}         # published: stackhpc/hpc-tests, alaska
  - {name: QDR, nodes_of: fdr-fat-tree,
     link: QDR, latency: 1.4us, bandwidth: 3.4GB/s}          # recalled: 3.2 on PCIe 2, 3.7 on PCIe 3
  - {name: RoCE-50, aliases: [50GbE], providers: [ethernet], nodes_of: edr-fat-tree,
     link: 50Gb/s, latency: 1.4us, bandwidth: 5.7GB/s}       # published: stackhpc/hpc-tests, csd3
  - {name: FDR, by_rate: yes, platform: fdr-fat-tree,
     link: FDR, latency: 1.2us, bandwidth: 6.2GB/s}          # recalled: ConnectX-3 on PCIe 3 x8
  - {name: EDR, by_rate: yes, platform: edr-fat-tree,
     link: EDR, latency: 1.1us, bandwidth: 12GB/s}           # published: stackhpc/hpc-tests, alaska
  - {name: HDR100, platform: hdr-fat-tree,
     link: HDR100, latency: 1.1us, bandwidth: 12GB/s}        # published: stackhpc/hpc-tests, csd3
  - {name: Omni-Path, aliases: [OPA], providers: [psm2, opx], nodes_of: edr-fat-tree,
     link: 100Gb/s, latency: 1.1us, bandwidth: 12.3GB/s}     # recalled
  - {name: Slingshot-10, providers: [cxi], nodes_of: hdr-fat-tree,
     link: 100Gb/s, latency: 2.6us, bandwidth: 11.4GB/s}     # published: hpc-uk/archer-benchmarks, ARCHER2
  # A ping-pong has one message in flight, where a stream gets several times as much.
  - {name: EFA, providers: [efa], nodes_of: edr-fat-tree,
     link: 100Gb/s, latency: 21us, bandwidth: 2.7GB/s}       # published: aws/aws-parallelcluster, c5n.18xlarge
  - {name: RoCE-100, aliases: [100GbE], providers: [ethernet], nodes_of: edr-fat-tree,
     link: 100GbE, latency: 2.1us, bandwidth: 11.4GB/s}      # assumed: as RoCE-50, at twice the rate
  - {name: HDR, by_rate: yes, platform: hdr-fat-tree,
     link: HDR, latency: 1.4us, bandwidth: 23.75GB/s}        # published: Azure/azurehpc-health-checks
  - {name: NDR200, platform: ndr-fat-tree,
     link: NDR200, latency: 1.4us, bandwidth: 23.75GB/s}     # assumed: as HDR
  - {name: Slingshot-11, aliases: [Slingshot], providers: [cxi], nodes_of: hdr-fat-tree,
     link: 200Gb/s, latency: 2.6us, bandwidth: 23.2GB/s}     # published: EESSI/docs; the latency is Slingshot-10's
  - {name: RoCE-200, aliases: [200GbE], providers: [ethernet], nodes_of: hdr-fat-tree,
     link: 200GbE, latency: 2.1us, bandwidth: 22.8GB/s}      # assumed: as RoCE-50, at four times the rate
  - {name: NDR, by_rate: yes, platform: ndr-fat-tree,
     link: NDR, latency: 1.6us, bandwidth: 48.75GB/s}        # published: Azure/azurehpc-health-checks; latency recalled
  - {name: RoCE-400, aliases: [400GbE], providers: [ethernet], nodes_of: ndr-fat-tree,
     link: 400GbE, latency: 2.1us, bandwidth: 45.6GB/s}      # assumed: as RoCE-50, at eight times the rate
