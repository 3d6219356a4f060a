// The step that decides which stores need a write barrier.
//
// A minor collection looks at no old object, so it must be told of each old field that comes to
// point at a young one. A *barrier* after a store tells it. Leaving one out is safe only if the
// store can't put a reference into an old object.
//
//     %pair = call @rw_alloc(2, 0)
//     store %a, %pair                  ; none: %pair is *fresh*, and so young
//     %b = call @make()                ; a safepoint, which may make %pair old
//     store %b, %pair + 8              ; a barrier
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace rootwalk::steps {

// Block 0 is the entry, and no edge leads back to it. The others come in any order. One that the
// entry doesn't reach is empty: it has no successors, safepoints or stores. Each safepoint has a
// number of its own, which may be any number, and an allocation is a safepoint too.
struct BarrierBlock {
  std::span<const std::uint32_t> successors;
  std::optional<std::uint32_t> last_safepoint;  // Absent if it has none.
};

enum class Stored : std::uint8_t {
  Constant,  // Null, a literal number or a global's address.
  Number,    // Computed in a way that can't give an object's address, or a piece of one.
  Anything,
};

// Any instruction that writes to memory: a copy and an atomic exchange count too.
struct BarrierStore {
  std::uint32_t block = 0;
  std::optional<std::uint32_t> last_safepoint;  // The nearest before it in its block.
  // The safepoint that allocated the object that it writes to, if that is known. Every path to the
  // store passes it.
  std::optional<std::uint32_t> allocation;
  bool is_outside_heap = false;  // It writes to the frame or a global.
  Stored value = Stored::Anything;
};

// If there are several reasons for leaving a barrier out, the verdict is the first of them.
enum class BarrierVerdict : std::uint8_t {
  OutsideHeap,
  Constant,
  Number,
  FreshObject,  // On every path to the store, the last safepoint is its `allocation`.
  Barrier,
};

// A verdict for each store, in their order. A store gets Barrier only if no other verdict fits.
std::vector<BarrierVerdict> place_barriers(std::span<const BarrierBlock> blocks,
                                           std::span<const BarrierStore> stores);

using PlaceBarriers = decltype(&place_barriers);

}  // namespace rootwalk::steps
