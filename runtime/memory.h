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

namespace rootwalk::runtime {

inline constexpr std::size_t word_size = sizeof(Address);

// Set by use_simulator (system.h). These two are hidden and pure so that the collector's loops,
// where every access tests the flag, stay as fast as they would be without.
[[gnu::visibility("hidden")]] extern constinit bool is_simulated;
[[gnu::pure, gnu::cold]] void* translate(Address address, std::uint64_t bytes);
[[gnu::pure, gnu::cold]] Address translate_back(const void* byte);

// If a simulated program has no such memory, these stop the run.
inline std::uint8_t* bytes_at(Address address, std::uint64_t count) {
  if (is_simulated) [[unlikely]] {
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
  return is_simulated ? translate_back(byte) : reinterpret_cast<Address>(byte);
}

}  // namespace rootwalk::runtime
