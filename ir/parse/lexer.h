// Cuts LLVM's textual IR into tokens, one at a time.
//
// A token is a view of the source, so nothing is copied or allocated unless it holds an escape. It
// comes with the hash of its text, ready for a NameTable. The parser sees one token ahead, and can
// go back to any position to read something again.
#pragma once

#include <cstdint>
#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "ir/containers.h"
#include "ir/diagnostic.h"

namespace rootwalk::ir {

// Names are hashed by FNV-1a, a letter at a time, so that the lexer can do it as it scans.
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

// A hash table from names to whatever the parser knows about them. Emptying it keeps its storage
// and costs only as much as it held, so one table serves the local names of every function.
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

// The words of LLVM's syntax are sorted into classes, so that one look-up tells the parser what to
// do. A word that can appear in only one place has no class: the parser compares its text there.
enum class WordClass : std::uint8_t {
  None,
  Type,        // The value is a TypeId.
  Opcode,      // The value is an Opcode.
  Flag,        // Of an instruction: `nsw`, `fast`, ...
  Attribute,   // The value is an Attribute.
  Property,    // An attribute that is more than a flag: `align`, `memory`, ...
  Harmless,    // An attribute that can be skipped.
  Unsupported  // The value says which construct it belongs to, for the message.
};

struct Keyword {
  WordClass word_class = WordClass::None;
  std::uint8_t value = 0;
};

enum class TokenKind : std::uint8_t {
  End,
  Symbol,    // ( ) [ ] { } < > , = * | : and a lone !
  Word,      // add, i64, ..., $comdat
  Number,    // 12, -1.5e+3, 0x3FF0000000000000
  String,    // "text"
  Label,     // name:
  Local,     // %name
  Global,    // @name
  Metadata,  // !name
  Hash,      // #0, #dbg_value
  Summary,   // ^0
};

// The text leaves out sigil, colon and quotes, and has its escapes replaced.
struct Token : Name {
  TokenKind kind = TokenKind::End;
  char symbol = 0;
  Keyword keyword;
  Position position;

  explicit operator bool() const { return kind != TokenKind::End; }
};

class Lexer {
 public:
  explicit Lexer(const std::string& text);

  bool is_lenient =
      false;  // What is unsupported is passed over, where it can be: see recovery.cpp.

  const Token& token() const { return token_; }
  Position position() const { return token_.position; }
  void advance();
  void seek(Position position);

  bool at(TokenKind kind) const { return token_.kind == kind; }
  bool at(WordClass word_class) const { return token_.keyword.word_class == word_class; }
  bool at(char symbol) const { return token_.symbol == symbol; }
  bool at(std::string_view word) const { return at(TokenKind::Word) && token_.text == word; }

  template <class What>
  bool accept(const What& what) {
    if (!at(what)) return false;
    advance();
    return true;
  }
  void expect(char symbol) {
    if (!accept(symbol)) fail_expecting_text({&symbol, 1});
  }
  void expect(std::string_view word) {
    if (!accept(word)) fail_expecting_text(word);
  }
  Token expect(TokenKind kind, std::string_view description) {
    if (!at(kind)) fail_expecting(description);
    const Token taken = token_;
    advance();
    return taken;
  }
  // Passes and returns the token if it is of this kind, and otherwise returns an End token.
  Token take(TokenKind kind) { return at(kind) ? expect(kind, {}) : Token{}; }
  std::uint64_t expect_unsigned(std::string_view description, std::uint64_t most = UINT64_MAX);

  // Reads items separated by commas, and the closing bracket.
  template <class ReadItem>
  void list_until(char closer, ReadItem read_item) {
    if (accept(closer)) return;
    do read_item();
    while (accept(','));
    expect(closer);
  }
  bool accept_unsupported_attribute();
  // Passes one token, or if it opens a bracket, everything up to its partner.
  void skip_group();

  // Counts one level of the parser's recursion for as long as it lives.
  struct Level {
    std::uint32_t& depth;
    ~Level() { --depth; }
  };
  // Throws at a depth that might use up the stack.
  [[nodiscard]] Level descend();

  // Says what was expected instead of the token, or that the token is unsupported if it is.
  [[noreturn]] void fail_expecting(std::string_view description) const;

  // A copy of the text that lasts as long as the lexer.
  Name keep(std::string text);

 private:
  [[noreturn]] void fail_expecting_text(std::string_view text) const;
  void skip_blanks();
  const char* last_of_comment() const;
  void scan_name();
  void scan_quoted();
  void scan_named(TokenKind kind);
  void scan_bare();
  void scan_string();

  const char* begin_;
  const char* end_;  // Points at a zero, which stops every scan.
  const char* next_;
  Token token_;
  std::uint32_t depth_ = 0;
  const NameTable<Keyword>& keywords_;
  std::deque<std::string> kept_;
};

}  // namespace rootwalk::ir
