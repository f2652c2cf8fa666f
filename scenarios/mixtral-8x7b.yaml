# The model is from Jiang et al. 2024 (recalled). The sequence, the batch and the layout are assumed.
format_version: 1
description: A training step of Mixtral, with 8 experts of which a token uses 2
ranks: 256
training:
  layers: 32
  hidden: 4096
  heads: 32
  kv_heads: 8
  ffn_hidden: 14336
  experts: 8
  experts_per_token: 2
  sequence: 4096
  vocabulary: 32000
  global_batch: 1024
  pipeline: 4
  expert: 8
  gated: yes
  tied_embeddings: no
  sequence_parallel: yes
  flash_attention: yes
  zero: 1
