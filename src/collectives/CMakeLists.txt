# An algorithm is a file FOLDER/NAME.cpp that defines collsim::algorithms::FOLDER_NAME::describe(). This list only fixes
# the order in which the output shows them; other files follow it.
set(algorithms
  barrier/linear
  barrier/double_ring
  barrier/recursive_doubling
  barrier/dissemination
  barrier/two_ranks
  barrier/tree
  barrier/two_level
  barrier/han
  barrier/shared_memory
  barrier/sharp
  bcast/linear
  bcast/chain
  bcast/pipeline
  bcast/split_binary
  bcast/binary
  bcast/binomial
  bcast/binomial_mpich
  bcast/knomial
  bcast/scatter_doubling
  bcast/scatter_ring
  bcast/two_level
  bcast/two_level_root_first
  bcast/han
  bcast/shared_memory
  bcast/sharp
  reduce/linear
  reduce/chain
  reduce/pipeline
  reduce/binary
  reduce/binomial
  reduce/in_order_binary
  reduce/knomial
  reduce/rabenseifner
  reduce/rabenseifner_mpich
  reduce/two_level
  reduce/two_level_via_first
  reduce/han
  reduce/shared_memory
  reduce/sharp
  allreduce/linear
  allreduce/reduce_bcast
  allreduce/recursive_doubling
  allreduce/ring
  allreduce/segmented_ring
  allreduce/rabenseifner
  allreduce/rabenseifner_mpich
  allreduce/knomial
  allreduce/two_level
  allreduce/multi_leader
  allreduce/han
  allreduce/shared_memory
  allreduce/sharp
  gather/linear
  gather/linear_mpich
  gather/binomial
  gather/linear_sync
  gather/two_level
  scatter/linear
  scatter/binomial
  scatter/linear_nonblocking
  scatter/two_level
  allgather/linear
  allgather/bruck
  allgather/recursive_doubling
  allgather/distance_halving
  allgather/ring
  allgather/ring_by_node
  allgather/neighbor_exchange
  allgather/two_ranks
  allgather/two_level
  alltoall/linear
  alltoall/linear_in_rank_order
  alltoall/pairwise
  alltoall/pairwise_xor
  alltoall/bruck
  alltoall/linear_sync
  alltoall/two_ranks
  alltoall/scattered
  reduce_scatter/linear
  reduce_scatter/recursive_doubling
  reduce_scatter/recursive_halving
  reduce_scatter/ring
  reduce_scatter/butterfly
  reduce_scatter/pairwise
  scan/linear
  scan/recursive_doubling
  scan/two_level
  patterns/ping_pong
  patterns/shift
  patterns/both_neighbors
  patterns/stream
  patterns/pairs
  patterns/bands
)

file(GLOB found RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS */*.cpp)
list(FILTER found EXCLUDE REGEX "^(common|nccl)/")
list(TRANSFORM found REPLACE "\\.cpp$" "")
list(APPEND algorithms ${found})
list(REMOVE_DUPLICATES algorithms)

set(declarations "")
set(descriptions "")
foreach(algorithm IN LISTS algorithms)
  string(REPLACE "/" "_" name "${algorithm}")
  string(APPEND declarations "namespace collsim::algorithms::${name} {\nAlgorithm describe();\n}\n")
  string(APPEND descriptions "\n      algorithms::${name}::describe(),")
endforeach()
configure_file(all_algorithms.cpp.in all_algorithms.cpp @ONLY)
list(TRANSFORM algorithms APPEND .cpp)

collsim_library(collectives
  SOURCES call.cpp choice.cpp collective.cpp communicator.cpp condition.cpp counts.cpp library.cpp
          openmpi_rules.cpp process_grid.cpp registry.cpp transcript.cpp
          common/direct.cpp common/doubling.cpp common/fold.cpp common/han.cpp common/libnbc.cpp common/pipelining.cpp
          common/rabenseifner.cpp common/ring.cpp common/shared_memory.cpp common/sharp.cpp common/split_bcast.cpp
          common/tree.cpp
          nccl/algorithms.cpp nccl/chain.cpp nccl/channels.cpp nccl/constants.cpp nccl/multicast.cpp
          nccl/pat.cpp nccl/pipeline.cpp
          nccl/point_to_point.cpp nccl/ring.cpp nccl/tree.cpp nccl/tuning_model.cpp
          ${algorithms} "${CMAKE_CURRENT_BINARY_DIR}/all_algorithms.cpp"
  USES collsim_platform)
