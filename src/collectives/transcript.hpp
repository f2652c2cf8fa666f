#pragma once

#include <functional>
#include <map>
#include <string>

#include "collectives/choice.hpp"

namespace collsim {

/// The steps that registered algorithms take in some calls, for an SMPI child, which lacks their code.
struct Transcript {
  /// Takes all the steps that it makes, and keeps the ones that come from registered algorithms.
  void listen_to(const std::function<Steps()>& make);
  /// The one that this thread is filling, if any.
  [[nodiscard]] static Transcript* listening();
  /// `resolved` are the steps that it runs for that call, which may be a fallback's.
  void keep(const Choice& wanted, const Call& call, Steps resolved);
  /// The same again. It must outlive them. Throws InternalError if it never heard that call.
  [[nodiscard]] Steps replay(std::string_view algorithm, const Call& call) const;

  /// By call and rank, each as numbers in a text.
  std::map<std::string, std::string> steps;
};

}  // namespace collsim
