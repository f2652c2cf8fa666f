format_version: 1
algorithm: pairwise
bottleneck: routing collisions
t_min: 0.011340951785824269s
t_max: 0.01153787702604676s
t_avg: 0.011474320901964706s
bound: 0.007943059223443223s
spread: 0.00830173396920593s
key: bb2ab343-d6f7-5171-9807-4bb221bfe9da
