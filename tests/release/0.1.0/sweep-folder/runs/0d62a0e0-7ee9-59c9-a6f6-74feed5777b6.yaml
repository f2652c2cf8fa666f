format_version: 1
algorithm: pairwise
bottleneck: routing collisions
t_min: 0.016088433637246033s
t_max: 0.01650816128363629s
t_avg: 0.01629638851644068s
bound: 0.007943059223443223s
spread: 0.008817565969367967s
key: 0d62a0e0-7ee9-59c9-a6f6-74feed5777b6
