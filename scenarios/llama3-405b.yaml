# The model, its batch and its degrees are from Meta's report on Llama 3, 2024 (recalled). The rest is assumed.
format_version: 1
description: A training step of Llama 3 with 405 billion parameters
ranks: 16384
training:
  layers: 126
  hidden: 16384
  heads: 128
  kv_heads: 8
  ffn_hidden: 53248
  sequence: 8192
  vocabulary: 128256
  global_batch: 2048
  tensor: 8
  pipeline: 16
  interleave: 8
  gated: yes
  tied_embeddings: no
  sequence_parallel: yes
  flash_attention: yes
  zero: 1
