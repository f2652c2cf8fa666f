#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/tune/target.hpp"

// MPICH's selection tree. Among siblings the first test that holds is followed, and a leaf names an algorithm.
// MPICH 4.0.2 takes `comm_size<` for `comm_size<=` in some places, so only the latter is used.
namespace collsim::mpich {

struct Branch {
  std::string test;
  std::vector<Branch> then;
};
using Tree = std::vector<Branch>;

/// A leaf: `use("reduce_scatter", "intra_pairwise")`.
[[nodiscard]] Tree use(std::string_view collective, std::string_view algorithm);
/// The dissemination barrier, as MPICH names it from 4.1 on.
[[nodiscard]] Tree dissemination_barrier();
/// `yes` where the test holds, and otherwise `no`.
[[nodiscard]] Tree either(const std::string& test, Tree yes, Tree no);
/// `tree` on a communicator of several nodes that MPICH has divided by node, and otherwise `flat`.
[[nodiscard]] Tree on_two_levels(Tree tree, const Tree& flat);

/// What the library does with one collective.
struct Default {
  std::string collective;
  Tree within_group;
  /// On an intercommunicator. Empty if there is one tree for both.
  Tree between_groups;
};

/// Every collective of MPICH 4.0 to 5.0. Those that collsim models follow libraries/mpich.yaml.
[[nodiscard]] std::vector<Default> defaults(MpichReleases releases);

}  // namespace collsim::mpich
