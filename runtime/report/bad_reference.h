// The reports on references that aren't what they should be.
//
// A *stale* pointer points into a space that a collection has emptied: its object moved, and the
// pointer wasn't updated. Anything else that is neither null nor a base is just bad.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/events.h"

namespace rootwalk::runtime {

// For a fault at an address outside the current space, with the registers by DWARF number. Returns
// if no collection is to blame. `heap` is the current space.
void stop_if_stale_access(Address address, std::span<const Address> registers, const Space& heap);

// For what the collector found while it was emptying `from`.
[[noreturn]] void stop_on_bad_root(const Root& root, const CodePoint& frame, const Space& from);
[[noreturn]] void stop_on_bad_field(Address value, Address object, std::size_t field,
                                    const Space& from);
[[noreturn]] void stop_on_damaged_header(Address object);

// For a store past the end of this object, or of the last one in the space.
[[noreturn]] void stop_on_overrun(const Object& object);
[[noreturn]] void stop_on_overrun_of_last(const Space& space);

// For a root updater that asked to move something that is no pair's base.
[[noreturn]] void stop_on_bad_move(Address value, const CodePoint& frame);

// A stale pointer is found long after the mistake that made it. Its address tells which space it
// points into, hence which collection emptied that space; the calls on the stack at that collection
// are the suspects.

// Each call must have one CodePoint, as the pointers are kept and compared. They must last until a
// library is unloaded, which makes the history forget all calls.
using Calls = std::vector<const CodePoint*>;

// `calls` are the distinct calls on the stack, innermost first.
void remember_collection(std::uint64_t number, const Space& emptied, const Calls& calls);

// Whether the address is in a space that some collection has emptied.
bool is_stale(Address address);

}  // namespace rootwalk::runtime
