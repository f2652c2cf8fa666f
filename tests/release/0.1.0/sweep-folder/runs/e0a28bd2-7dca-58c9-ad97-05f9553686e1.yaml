format_version: 1
algorithm: pairwise
bottleneck: routing collisions
t_min: 0.020211816275564887s
t_max: 0.02086762805563604s
t_avg: 0.02061304963255094s
bound: 0.008458513066666668s
spread: 0.010320541328016956s
key: e0a28bd2-7dca-58c9-ad97-05f9553686e1
