// Looking names up, which is most of what reading IR comes to.
//
// Nearly every name is a number, as in `%12` and `!7`, or a short word, such as `load` or `i64`. So
// a name comes with a *key*, which the lexer works out as it scans, and which is usually all that a
// table needs. A number's key is its value, and indexes an array. A short word's key is its
// letters. Only a long name's key is a hash, after which the text must still be compared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "ir/containers.h"

namespace rootwalk::ir {

struct Name {
  static constexpr std::uint64_t word_bit = std::uint64_t{1} << 63;
  static constexpr std::uint64_t long_bit = std::uint64_t{1} << 62;
  static constexpr std::uint64_t no_letters = 1;  // Shifted along, it marks the first letter.

  std::string_view text;
  std::uint64_t key = word_bit | no_letters;

  // Whether these digits count as a number. `007` is another name than `7`, and a longer numeral
  // would need too large an array.
  static constexpr bool is_number(std::string_view digits) {
    return digits.size() == 1 || (!digits.empty() && digits.size() <= 6 && digits[0] != '0');
  }
  static constexpr bool is_short(std::string_view text) { return text.size() < sizeof key; }
  static constexpr std::uint64_t extend(std::uint64_t letters, char letter) {
    return letters << 8 | static_cast<unsigned char>(letter);
  }

  // Takes eight letters at a time, and the last eight may overlap those before.
  static std::uint64_t key_of_long(std::string_view text) {
    const auto letters_at = [&](std::size_t at) {
      std::uint64_t letters = 0;
      std::memcpy(&letters, &text[at], sizeof letters);
      return letters;
    };
    const std::size_t last = text.size() - sizeof key;
    std::uint64_t hash = mix(last, letters_at(last));
    for (std::size_t at = 0; at < last; at += sizeof key) hash = mix(hash, letters_at(at));
    return hash | word_bit | long_bit;
  }

  constexpr bool is_number() const { return (key & word_bit) == 0; }
};

constexpr Name keyed(std::string_view text) {
  if (!Name::is_short(text)) return {text, Name::key_of_long(text)};
  std::uint64_t value = 0, letters = Name::no_letters;
  bool is_number = Name::is_number(text);
  for (const char letter : text) {
    is_number &= letter >= '0' && letter <= '9';
    value = value * 10 + (letter - '0');
    letters = Name::extend(letters, letter);
  }
  return {text, is_number ? value : letters | Name::word_bit};
}

// A table from names to whatever is known about them. Emptying it keeps its storage and costs only
// as much as it held, so one table serves the local names of every function.
template <class T>
class NameTable {
 public:
  struct Entry : T {
    Name name;
  };

  // The index of a name's entry, or no_index.
  std::uint32_t find(const Name& name) const {
    if (!name.is_number()) return slots_[slot_of(name)];
    return name.key < by_number_.size() ? by_number_[name.key] : no_index;
  }

  // The index of a name's entry, which is made if need be. Entries are numbered as they are made.
  std::uint32_t insert(const Name& name) {
    const std::uint32_t index = find(name);
    return index != no_index ? index : add(name);
  }

  // References are invalidated by `insert`.
  Entry& operator[](std::uint32_t index) { return entries_[index]; }
  const Entry& operator[](std::uint32_t index) const { return entries_[index]; }
  Entry& operator[](const Name& name) { return entries_[insert(name)]; }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

  void clear() {
    for (const Entry& entry : entries_) {
      if (entry.name.is_number()) by_number_[entry.name.key] = no_index;
    }
    for (const std::uint32_t slot : used_slots_) slots_[slot] = no_index;
    entries_.clear();
    used_slots_.clear();
  }

 private:
  // Where the name is, or else where it belongs.
  std::uint32_t slot_of(const Name& name) const {
    for (std::size_t at = mix(0, name.key) >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
      if (slots_[at] == no_index) return at;
      const Name& other = entries_[slots_[at]].name;
      if (other.key == name.key && (Name::is_short(name.text) || other.text == name.text))
        return at;
    }
  }

  std::uint32_t add(const Name& name) {
    const auto index = static_cast<std::uint32_t>(entries_.size());
    entries_.emplace_back().name = name;
    if (name.is_number()) {
      if (name.key >= by_number_.size()) by_number_.resize(2 * name.key + 1, no_index);
      return by_number_[name.key] = index;
    }
    slots_[used_slots_.emplace_back(slot_of(name))] = index;
    if (4 * used_slots_.size() > slots_.size()) grow();
    return index;
  }

  void grow() {
    std::vector<std::uint32_t> old(2 * slots_.size(), no_index);
    old.swap(slots_);
    --shift_;
    for (std::uint32_t& slot : used_slots_) {
      const std::uint32_t index = old[slot];
      slot = slot_of(entries_[index].name);
      slots_[slot] = index;
    }
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> by_number_;
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(1 << 10, no_index);
  unsigned shift_ = 64 - 10;  // Only the top bits of a hash depend on every letter.
  std::vector<std::uint32_t> used_slots_;
};

}  // namespace rootwalk::ir
