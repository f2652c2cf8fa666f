#pragma once

#include <mpi.h>

#include <memory>
#include <unordered_map>

#include "engines/smpi/exec/data/type_contents.hpp"

namespace collsim::smpi::exec {

/// MPI lets a program free a datatype or an operation that a pending call still uses, and SMPI rejects a freed one at
/// once. So freeing waits for the last holder.
template <typename Handle, int (*Free)(Handle*)>
class Held {
 public:
  explicit Held(Handle handle) : handle_(handle) {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    all().erase(handle_);
    if (is_freed_) Free(&handle_);
  }

  [[nodiscard]] static std::shared_ptr<Held> hold(Handle handle) {
    std::weak_ptr<Held>& known = all()[handle];
    std::shared_ptr<Held> held = known.lock();
    if (!held) known = held = std::make_shared<Held>(handle);
    return held;
  }

  /// In place of MPI's function. Leaves `null` in the handle.
  static int free(Handle* handle, Handle null) {
    if (handle == nullptr || !all().contains(*handle)) return Free(handle);
    hold(*handle)->is_freed_ = true;
    *handle = null;
    return MPI_SUCCESS;
  }

 private:
  static std::unordered_map<Handle, std::weak_ptr<Held>>& all() {
    static std::unordered_map<Handle, std::weak_ptr<Held>> held;
    return held;
  }

  Handle handle_;
  bool is_freed_ = false;
};

using HeldType = Held<MPI_Datatype, destroy_type>;
using HeldOp = Held<MPI_Op, MPI_Op_free>;

}  // namespace collsim::smpi::exec
