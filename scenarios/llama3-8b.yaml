# The model is from Meta's report on Llama 3, 2024 (recalled). The batch and the layout are assumed.
format_version: 1
description: A training step of Llama 3 with 8 billion parameters
ranks: 64
training:
  layers: 32
  hidden: 4096
  heads: 32
  kv_heads: 8
  ffn_hidden: 14336
  sequence: 8192
  vocabulary: 128256
  global_batch: 1024
  tensor: 2
  gated: yes
  tied_embeddings: no
  sequence_parallel: yes
  flash_attention: yes
  zero: 1
