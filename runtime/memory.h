// The program's memory, as the runtime reaches it.
//
// A program that runs natively shares the runtime's addresses, so `word_at(0x7008)` is just that
// number as a pointer. A simulated one has an address space of its own, and the same call finds the
// host's bytes that stand for 0x7008. So no other code casts between addresses and pointers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/events.h"
#include "runtime/steps/words.h"

namespace rootwalk::runtime {

using steps::word_size;

// Whether use_simulator (system.h) has been called. That comes before all else, so the C++ compiler
// may take the answer for a constant.
[[gnu::const, gnu::visibility("hidden")]] bool is_simulated();

class SimulatedSystem;
[[gnu::visibility("hidden")]] extern constinit SimulatedSystem* simulated_system;

// Asking that at every access would slow the collector by a quarter. So its busiest code is given
// to this, which has it compiled twice. In the native copy the question is gone.
template <class Work>
[[gnu::flatten]] auto for_this_system(Work work) {
  if (simulated_system) [[unlikely]] {
    return [](Work same) __attribute__((noinline)) { return same(); }(work);
  }
  if (is_simulated()) __builtin_unreachable();
  return work();
}

[[gnu::pure, gnu::cold]] void* translate(Address address, std::uint64_t bytes);
[[gnu::pure, gnu::cold]] Address translate_back(const void* byte);

// If a simulated program has no such memory, these stop the run.
inline std::uint8_t* bytes_at(Address address, std::uint64_t count) {
  if (is_simulated()) [[unlikely]] {
    return static_cast<std::uint8_t*>(translate(address, count));
  }
  return reinterpret_cast<std::uint8_t*>(address);
}

inline Address* word_at(Address address) {
  return reinterpret_cast<Address*>(bytes_at(address, word_size));
}

inline std::span<Address> words_at(Address address, std::uint64_t count) {
  return {reinterpret_cast<Address*>(bytes_at(address, count * word_size)),
          static_cast<std::size_t>(count)};
}

// The other way. In a simulated run, it is 0 for a word that is the runtime's own.
inline Address address_in_program(const void* byte) {
  return is_simulated() ? translate_back(byte) : reinterpret_cast<Address>(byte);
}

}  // namespace rootwalk::runtime
