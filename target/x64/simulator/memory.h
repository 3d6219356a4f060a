// A simulated program's memory: a 64-bit address space of its own, whatever the host's is like.
//
// The space is empty but for *regions*, each a run of addresses that stands for some of the host's
// bytes. Every access is checked, and must lie within one region that allows it:
//
//     memory.map(0x7000, 16, Rights::ReadWrite, "a variable");
//     memory.write<std::uint64_t>(0x7008, 42);
//     memory.read<std::uint64_t>(0x700C);  // Throws a Fault: four of these bytes are outside.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rootwalk::simulator {

static_assert(std::endian::native == std::endian::little, "words are copied as they are");

using Address = std::uint64_t;

// What is thrown when the program can't go on. Natively, most of these would be signals.
struct Fault {
  enum class Kind : std::uint8_t {
    Read,        // SIGSEGV, like the next two.
    Write,       //
    Execute,     // No instruction starts at the address.
    Divide,      // SIGFPE: the divisor is zero, or the quotient doesn't fit.
    Trap,        // SIGILL: `ud2`.
    Breakpoint,  // SIGTRAP: `int3`.
    Endless,     // The processor's budget is spent.
    TooDeep,     // Callbacks are nested more deeply than the host's stack can be trusted with.
  };
  Kind kind = Kind::Read;
  Address address = 0;      // For the first three: the first byte that could not be reached.
  Address instruction = 0;  // The processor fills this in. It is a door's address, within a door.
};

enum class Rights : std::uint8_t { None, Read, ReadWrite };

struct Region {
  Address begin = 0;
  std::uint64_t size = 0;
  std::uint8_t* bytes = nullptr;  // The host may use these whatever the program's rights are.
  Rights rights = Rights::None;
  std::string name;  // For reports: "the stack".

  bool holds(Address address, std::uint64_t count) const {
    return address - begin < size && count <= size - (address - begin);
  }
};

class Memory {
 public:
  Memory() { recent_.fill(&nowhere_); }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  // Makes a region of zeros, and returns the host's bytes, or null if the host has too few. They
  // are aligned as `malloc`'s are. A region must not be empty, or overlap another.
  std::uint8_t* map(Address begin, std::uint64_t size, Rights rights, std::string name);
  // Likewise, over bytes that stay the caller's.
  void borrow(Address begin, std::span<std::uint8_t> bytes, Rights rights, std::string name);

  // Each of these takes a whole region, by its first address.
  void unmap(Address begin);
  void protect(Address begin, Rights rights);
  void move(Address begin, Address new_begin);  // The host's bytes stay where they are.

  // Takes a range out of whatever regions it touches. What is left of them keeps its host bytes.
  void unmap(Address begin, std::uint64_t size);

  // The region that an address is in, or null.
  const Region* find(Address address) const;
  // The regions that begin in a range.
  std::vector<const Region*> regions_between(Address begin, Address end) const {
    std::vector<const Region*> regions;
    for (auto at = mappings_.lower_bound(begin); at != mappings_.lower_bound(end); ++at) {
      regions.push_back(&at->second.region);
    }
    return regions;
  }
  // The address that one of the host's bytes has, or 0. This searches all the regions.
  Address address_of(const void* byte) const;

  // The host's bytes for a range. These throw a Fault unless it is empty or the program may use it.
  std::span<const std::uint8_t> readable(Address address, std::uint64_t size) const {
    if (size == 0) return {};
    return {reach(address, size, Fault::Kind::Read), static_cast<std::size_t>(size)};
  }
  std::span<std::uint8_t> writable(Address address, std::uint64_t size) {
    if (size == 0) return {};
    return {reach(address, size, Fault::Kind::Write), static_cast<std::size_t>(size)};
  }

  template <class T>
  T read(Address address) const {
    T value;
    std::memcpy(&value, reach(address, sizeof value, Fault::Kind::Read), sizeof value);
    return value;
  }
  template <class T>
  void write(Address address, const T& value) {
    std::memcpy(reach(address, sizeof value, Fault::Kind::Write), &value, sizeof value);
  }

  // A C string, without its zero byte. No more than `most` bytes are looked at.
  std::string_view string(Address address, std::uint64_t most = UINT64_MAX) const;

 private:
  struct Mapping {
    Region region;
    std::shared_ptr<void> owner;  // The parts of a region that was cut share their bytes.
  };

  static bool allows(const Region& region, Fault::Kind access) {
    return access == Fault::Kind::Write ? region.rights == Rights::ReadWrite
                                        : region.rights != Rights::None;
  }

  // Like a processor's TLB, `recent_` remembers where a page was last found.
  static constexpr unsigned recent_bits = 6;
  static std::size_t place_of(Address address) {
    return ((address >> 12) * 0x9E3779B97F4A7C15) >> (64 - recent_bits);
  }

  std::uint8_t* reach(Address address, std::uint64_t size, Fault::Kind access) const {
    const Region* region = recent_[place_of(address)];
    if (!region->holds(address, size) || !allows(*region, access)) [[unlikely]] {
      region = &search(address, size, access);
    }
    return region->bytes + (address - region->begin);
  }
  const Region& search(Address address, std::uint64_t size, Fault::Kind access) const;
  void add(Mapping mapping);
  Mapping remove(Address begin);

  std::map<Address, Mapping> mappings_;  // By their first addresses.
  Region nowhere_;
  mutable std::array<const Region*, 1 << recent_bits> recent_;
};

}  // namespace rootwalk::simulator
