// Cuts LLVM's textual IR into tokens, one at a time.
//
// A token is a view of the source, so nothing is copied or allocated unless it holds an escape.
// The parser sees one token ahead, and can go back to any position to read something again.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "ir/diagnostic.h"
#include "ir/parse/keywords.h"
#include "ir/parse/name_table.h"

namespace rootwalk::ir {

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
  const NameTable<Keyword>& keywords_ = keywords();
  std::deque<std::string> kept_;
};

}  // namespace rootwalk::ir
