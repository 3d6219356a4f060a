// Cuts LLVM's textual IR into tokens, one at a time.
//
// A token is a view of the source, so nothing is copied or allocated unless it holds an escape. It
// comes with the key of its text, ready for a NameTable. The parser sees one token ahead, and can
// go back to any position to read something again.
#pragma once

#include <cstdint>
#include <cstring>
#include <deque>
#include <string>
#include <string_view>

#include "ir/containers.h"
#include "ir/diagnostic.h"
#include "ir/name_table.h"

namespace rootwalk::ir {

// The C++ compiler makes a comparison or two of this, where `==` would often call the C library.
template <std::size_t size>
bool is_spelled(std::string_view text, const char (&literal)[size]) {
  return text.size() == size - 1 && std::memcmp(text.data(), literal, text.size()) == 0;
}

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

// The text leaves out sigil, colon and quotes, and has its escapes replaced. A Symbol and the End
// have no key.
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
  template <std::size_t size>
  bool at(const char (&word)[size]) const {
    return is_spelled(token_.text, word) && at(TokenKind::Word);
  }

  template <class What>
  bool accept(const What& what) {
    if (!at(what)) return false;
    advance();
    return true;
  }
  void expect(char symbol) {
    if (!accept(symbol)) fail_expecting_text({&symbol, 1});
  }
  template <std::size_t size>
  void expect(const char (&word)[size]) {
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
  // Passes `(line: 5, scope: !7)`, if such a group comes next: one line with no string or group in
  // it.
  bool skip_flat_group();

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
  const char* end_of_comment(const char* first) const;
  // Each takes the place of the first letter, and leaves `next_` after the last.
  void scan_past_comments(const char* first);
  void scan_letters(const char* first);
  void scan_name(const char* first);
  void scan_quoted(const char* first);
  void scan_quoted_name(const char* first);
  void scan_named(TokenKind kind, const char* first);
  void look_up(const Name& word);
  void scan_long_word(const char* first);
  void scan_word(const char* first);
  void scan_number(const char* first);
  void scan_symbol(const char* first);
  void scan_other(const char* first);
  bool accept_colon();  // Which makes the token a label.

  const char* begin_;
  const char* end_;  // Points at a zero, which stops every scan.
  const char* next_;
  Token token_;
  std::uint32_t depth_ = 0;
  const NameTable<Keyword>& keywords_;
  std::deque<std::string> kept_;
};

}  // namespace rootwalk::ir
