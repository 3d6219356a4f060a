// A hash table from names to whatever the parser knows about them.
//
// Names are views of the source, which the lexer has already hashed. Emptying the table keeps its
// storage and costs only as much as it held, so one table serves every function.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "ir/containers.h"

namespace rootwalk::ir {

// FNV-1a.
inline constexpr std::uint32_t empty_hash = 2166136261;
constexpr std::uint32_t extend_hash(std::uint32_t hash, char letter) {
  return (hash ^ static_cast<unsigned char>(letter)) * 16777619;
}

struct Name {
  std::string_view text;
  std::uint32_t hash = empty_hash;
};

constexpr Name hashed(std::string_view text) {
  Name name{text};
  for (const char letter : text) name.hash = extend_hash(name.hash, letter);
  return name;
}

// For a short name, two overlapping words cover it, and comparing them beats calling memcmp.
inline bool same_text(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  const auto ends_match = [&](std::size_t width) {
    return std::memcmp(a.data(), b.data(), width) == 0 &&
           std::memcmp(&a[size - width], &b[size - width], width) == 0;
  };
  if (size != b.size() || size == 0 || size > 16) return a == b;
  if (size >= 8) return ends_match(8);
  if (size >= 4) return ends_match(4);
  return a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1];
}

template <class T>
class NameTable {
 public:
  struct Entry : T {
    Name name;
    std::uint32_t slot = 0;
  };

  // The index of a name's entry, or no_index.
  std::uint32_t find(const Name& name) const { return slots_[slot_of(name)]; }

  // The index of a name's entry, which is made if need be. Entries are numbered as they are made.
  std::uint32_t insert(const Name& name) {
    if (2 * entries_.size() >= slots_.size()) grow();
    const std::uint32_t slot = slot_of(name);
    if (slots_[slot] == no_index) {
      slots_[slot] = entries_.size();
      entries_.push_back({T{}, name, slot});
    }
    return slots_[slot];
  }

  // References are invalidated by `insert`.
  Entry& operator[](std::uint32_t index) { return entries_[index]; }
  const Entry& operator[](std::uint32_t index) const { return entries_[index]; }
  Entry& operator[](const Name& name) { return entries_[insert(name)]; }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

  void clear() {
    for (const Entry& entry : entries_) slots_[entry.slot] = no_index;
    entries_.clear();
  }

 private:
  std::uint32_t slot_of(const Name& name) const {
    const std::uint32_t mask = slots_.size() - 1;
    for (std::uint32_t at = name.hash ^ name.hash >> 15;; ++at) {
      const std::uint32_t index = slots_[at & mask];
      if (index == no_index) return at & mask;
      const Name& other = entries_[index].name;
      if (other.hash == name.hash && same_text(other.text, name.text)) return at & mask;
    }
  }

  void grow() {
    slots_.assign(4 * slots_.size(), no_index);
    for (std::uint32_t index = 0; index < entries_.size(); ++index) {
      entries_[index].slot = slot_of(entries_[index].name);
      slots_[entries_[index].slot] = index;
    }
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(1024, no_index);
};

}  // namespace rootwalk::ir
