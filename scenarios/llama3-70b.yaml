# The model is from Meta's report on Llama 3, 2024 (recalled). The batch and the layout are assumed.
format_version: 1
description: A training step of Llama 3 with 70 billion parameters
ranks: 1024
training:
  layers: 80
  hidden: 8192
  heads: 64
  kv_heads: 8
  ffn_hidden: 28672
  sequence: 8192
  vocabulary: 128256
  global_batch: 2048
  tensor: 8
  pipeline: 4
  gated: yes
  tied_embeddings: no
  sequence_parallel: yes
  flash_attention: yes
  zero: 1
