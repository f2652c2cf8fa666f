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
  reduce/linear
  reduce/chain
  reduce/pipeline
  reduce/binary
  reduce/binomial
  reduce/in_order_binary
  reduce/rabenseifner
  reduce/rabenseifner_mpich
  reduce/two_level
  allreduce/linear
  allreduce/reduce_bcast
  allreduce/recursive_doubling
  allreduce/ring
  allreduce/segmented_ring
  allreduce/rabenseifner
  allreduce/rabenseifner_mpich
  allreduce/two_level
  gather/linear
  gather/linear_mpich
  gather/binomial
  gather/linear_sync
  scatter/linear
  scatter/binomial
  scatter/linear_nonblocking
  allgather/linear
  allgather/bruck
  allgather/recursive_doubling
  allgather/ring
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
  patterns/ping_pong
  patterns/shift
  patterns/both_neighbors
  patterns/stream
  patterns/pairs
)

file(GLOB found RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS */*.cpp)
list(FILTER found EXCLUDE REGEX "^common/")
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
  SOURCES call.cpp choice.cpp collective.cpp communicator.cpp condition.cpp counts.cpp library.cpp openmpi_rules.cpp registry.cpp
          common/direct.cpp common/doubling.cpp common/fold.cpp common/pipelining.cpp common/rabenseifner.cpp
          common/ring.cpp common/split_bcast.cpp common/tree.cpp
          ${algorithms} "${CMAKE_CURRENT_BINARY_DIR}/all_algorithms.cpp"
  USES collsim_platform)
