// The heap during one collection, as the step `copy_and_scan` sees it.
//
//   | header | pointer fields ... | raw data ... |
//            ^ the object's address
//
// The header is one word: 30 bits of size, 30 bits for the number of pointer fields, and a 4-bit
// tag. Once the object is copied, its header is replaced by a *forwarding pointer*, the address of
// the copy. The tag is odd and addresses are even, so the two can't be confused.
//
// A list node from `rw_alloc(1, 8)` takes three words: a header that says "two words, of which one
// is a pointer", the `next` field, and eight raw bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/steps/words.h"

namespace rootwalk::steps {

struct Header {
  static constexpr int tag_bits = 4;
  static constexpr int count_bits = 30;
  static constexpr Word tag = 0b1011;
  static constexpr std::size_t most_words = (1 << count_bits) - 1;

  Word bits;

  static Header make(std::uint64_t pointer_fields, std::uint64_t words) {
    return {words << (tag_bits + count_bits) | pointer_fields << tag_bits | tag};
  }

  std::uint64_t words() const { return bits >> (tag_bits + count_bits); }  // Without the header.
  std::size_t pointer_fields() const { return (bits >> tag_bits) & most_words; }
  bool is_plausible() const { return bits % (1 << tag_bits) == tag && pointer_fields() <= words(); }

  // In bytes, with the header: the distance from this object to the next.
  std::uint64_t footprint() const { return (words() + 1) * word_size; }
};

// An object of either space, or none.
struct Object {
  Address address = 0;    // As the program knows it.
  Word* words = nullptr;  // Its pointer fields, and then its raw data. There may be none of either.

  explicit operator bool() const { return address != 0; }

  bool is_forwarded() const { return words[-1] % 2 == 0; }
  Header header() const { return {words[-1]}; }             // Only if it is not forwarded.
  Address forwarding_address() const { return words[-1]; }  // Only if it is.
};

// Copies the fields and the raw data, as many words as the header of `from` says.
void copy_words(Object from, Object to);

// One bit for each word of a space, which is set if an object is known to start there.
struct StartBits {
  Address begin = 0;
  std::uint64_t* entries = nullptr;

  std::size_t entry_of(Address address) const { return (address - begin) / word_size / 64; }
  static std::uint64_t bit_of(Address address) { return 1ULL << (address / word_size % 64); }
  bool has(Address address) const { return (entries[entry_of(address)] & bit_of(address)) != 0; }
  void add(Address address) const { entries[entry_of(address)] |= bit_of(address); }
};

class Heap {
 public:
  // Returns the address of the object's copy, which it makes if there is none yet.
  using Move = Address (*)(Heap& heap, Object object);

  // Calls `move` with each object that a root points to, perhaps several times with the same one,
  // and rewrites the roots from what it returns.
  virtual void move_roots(Move move) = 0;

  // The object that has to move for the sake of this word, which is a pointer field as the program
  // left it. The word may have a *tag* in its spare bits: that is `word - target.address`. There is
  // no target if the word is null or a number, or points to an object that stays where it is.
  Object target_of(Word word);

  // A new object at the end of the new space. It has this header, and its words hold rubbish. Now
  // and then the heap puts in some padding first, as an object that has no pointer fields.
  Object allocate(Header header);
  // Where the next object of the new space will be. Each follows the last at its `footprint()`.
  Address next_copy() const { return *top_ + word_size; }
  Object copy_at(Address address);  // The object of the new space that has this address.

  // These two are plain stores, but they also tell the log and the explorer. `forward` overwrites
  // the object's header, and is for when the copy has been given the object's words.
  void forward(Object object, Object copy);
  void set_field(Object copy, std::size_t index, Word word);

  // ---- You need read no further. ----
  //
  // Each function has a *shortcut* for the usual case, which the C++ compiler inlines into the
  // step. For all else it calls the heap's owner: the runtime, or the grader.

 protected:
  virtual Object find_target(Word word) = 0;
  virtual Object allocate_slowly(Header header) = 0;
  virtual Object find_copy(Address address) = 0;
  virtual void forward_slowly(Object object, Object copy) = 0;
  virtual void set_field_slowly(Object copy, std::size_t index, Word word) = 0;
  ~Heap() = default;

  static Object native_object(Address address) {
    return {address, reinterpret_cast<Word*>(address)};
  }

  // The object, if the word is the plain address of one that is sure to be fit to move.
  Object usual_target_of(Word word) const {
    if (!is_known_object(word)) return {};
    const Object object = native_object(word);
    return (object.is_forwarded() ? leads_to_copy(object) : is_intact(object)) ? object : Object{};
  }

  Address* top_ = nullptr;  // Of the new space: the end of its last object.

  // As they are here, no shortcut is ever taken.
  struct Shortcuts {
    bool are_on = false;
    StartBits old_starts;
    std::uint64_t old_bytes = 0;
    StartBits new_starts;
    Address limit = 0;     // The top may be raised this far.
    Word number_mask = 0;  // A word is a number if these bits of it are the pattern.
    Word number_pattern = 1;
  };
  Shortcuts shortcuts_;

 private:
  bool is_known_object(Word word) const {
    const StartBits& starts = shortcuts_.old_starts;
    return word % word_size == 0 && word - word_size - starts.begin < shortcuts_.old_bytes &&
           starts.has(word);
  }
  bool leads_to_copy(Object object) const {
    const Address begin = shortcuts_.new_starts.begin;
    const Address copy = object.forwarding_address();
    return copy % word_size == 0 && copy - word_size - begin < *top_ - begin;
  }
  // A store past an object's end lands on the next header, so the owner looks into any odd one.
  bool is_intact(Object object) const {
    const Object next = native_object(object.address + object.header().footprint());
    return object.header().is_plausible() && is_known_object(next.address) &&
           (next.header().is_plausible() || leads_to_copy(next));
  }
};

inline Object Heap::target_of(Word word) {
  if (word == 0 || (word & shortcuts_.number_mask) == shortcuts_.number_pattern) return {};
  if (const Object object = usual_target_of(word)) [[likely]] {
    return object;
  }
  return find_target(word);
}

inline Object Heap::allocate(Header header) {
  const Address top = *top_;
  if (top + header.footprint() > shortcuts_.limit) [[unlikely]] {
    return allocate_slowly(header);
  }
  const Object copy = native_object(top + word_size);
  shortcuts_.new_starts.add(copy.address);
  *top_ = top + header.footprint();
  copy.words[-1] = header.bits;
  return copy;
}

inline Object Heap::copy_at(Address address) {
  return shortcuts_.are_on ? native_object(address) : find_copy(address);
}

inline void Heap::forward(Object object, Object copy) {
  if (!shortcuts_.are_on) [[unlikely]] {
    return forward_slowly(object, copy);
  }
  object.words[-1] = copy.address;
}

inline void Heap::set_field(Object copy, std::size_t index, Word word) {
  if (!shortcuts_.are_on) [[unlikely]] {
    return set_field_slowly(copy, index, word);
  }
  copy.words[index] = word;
}

// Most objects are too small to be worth a call.
inline void copy_words(Object from, Object to) {
  constexpr std::size_t few = 8;
  const std::size_t count = from.header().words();
  if (count > few) {
    std::memcpy(to.words, from.words, count * word_size);
    return;
  }
#pragma GCC unroll few
  for (std::size_t i = 0; i < few && i < count; ++i) to.words[i] = from.words[i];
}

}  // namespace rootwalk::steps
