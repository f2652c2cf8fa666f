#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace collsim::flow {

/// Asks for huge pages for a large array. A large job's tables are read at random, and with small pages most reads
/// would miss the TLB as well as the cache.
template <typename Item>
struct HugePageAllocator {
  using value_type = Item;

  HugePageAllocator() = default;
  template <typename Other>
  HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  [[nodiscard]] Item* allocate(std::size_t count) {
    if (!is_large(count)) return std::allocator<Item>().allocate(count);
    void* items = mmap(nullptr, count * sizeof(Item), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (items == MAP_FAILED) throw std::bad_alloc();
    madvise(items, count * sizeof(Item), MADV_HUGEPAGE);
    return static_cast<Item*>(items);
  }
  void deallocate(Item* items, std::size_t count) {
    if (is_large(count)) {
      munmap(items, count * sizeof(Item));
    } else {
      std::allocator<Item>().deallocate(items, count);
    }
  }
  bool operator==(const HugePageAllocator&) const = default;

 private:
  [[nodiscard]] static bool is_large(std::size_t count) { return count * sizeof(Item) >= std::size_t{2} << 20; }
};

template <typename Item>
using Table = std::vector<Item, HugePageAllocator<Item>>;

}  // namespace collsim::flow
