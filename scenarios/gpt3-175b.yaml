# The model and its batch are from Narayanan et al. 2021 (recalled). The layout is assumed.
format_version: 1
description: A training step of GPT-3 with 175 billion parameters
ranks: 1024
training:
  layers: 96
  hidden: 12288
  heads: 96
  sequence: 2048
  vocabulary: 51200
  global_batch: 1536
  tensor: 8
  pipeline: 8
  sequence_parallel: yes
  recompute: selective
  zero: 1
