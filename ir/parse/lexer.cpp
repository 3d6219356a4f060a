// The words that the lexer knows, including those that are skipped and those that are refused, and
// then the scanner.
#include "ir/parse/lexer.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "ir/input.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

constexpr std::pair<std::string_view, TypeId> type_names[] = {
    {"void", types::void_type}, {"token", types::token}, {"metadata", types::metadata},
    {"i1", types::i1},          {"i8", types::i8},       {"i16", types::i16},
    {"i32", types::i32},        {"i64", types::i64},     {"float", types::f32},
    {"double", types::f64},     {"ptr", types::pointer}};

constexpr std::string_view flags =
    "nsw nuw nusw exact inbounds inrange disjoint nneg samesign volatile atomic "
    "fast nnan ninf nsz arcp contract afn reassoc";

constexpr std::string_view properties =
    "align captures dereferenceable elementtype memory readnone readonly writeonly argmemonly "
    "inaccessiblememonly inaccessiblemem_or_argmemonly";

// With those of ir/attribute.h and the unsupported ones below, these are all of LLVM 22's. None
// changes what a right program does. Each is a promise that an optimizer may use, a hint, a request
// to a pass that has already run, or a defence against a wrong program.
constexpr std::string_view harmless_attributes =
    "allocalign allockind allocptr allocsize alwaysinline builtin byref convergent "
    "coro_elide_safe coro_only_destroy_when_complete dead_on_return dead_on_unwind "
    "denormal_fpenv dereferenceable_or_null disable_sanitizer_instrumentation flatten "
    "fn_ret_thunk_extern hot immarg initializes inlinehint jumptable minsize "
    "mustprogress nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate "
    "noext nofpclass noimplicitfloat noinline nomerge nonlazybind nooutline noprofile norecurse "
    "noredzone nosanitize_bounds nosanitize_coverage null_pointer_is_valid optdebug optforfuzzing "
    "optnone optsize presplitcoroutine range safestack sanitize_address sanitize_alloc_token "
    "sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability "
    "sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack "
    "skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp "
    "uwtable vscale_range willreturn writable";

struct UnsupportedWords {
  std::string_view construct;
  std::string_view words;
};

constexpr UnsupportedWords unsupported_words[] = {
    {"type", "half bfloat fp128 ppc_fp128 x86_mmx x86_amx"},
    {"scalable vector", "vscale"},
    {"instruction", "callbr"},
    {"atomic operation", "fmaximum fminimum fmaximumnum fminimumnum"},
    {"Windows funclet instruction", "catchswitch catchpad catchret cleanuppad cleanupret"},
    {"constant", "ptrauth"},
    {"attribute",
     "alignstack hybrid_patchable inalloca naked preallocated swiftasync swifterror swiftself"},
    {"function data", "prefix prologue"},
    {"indirect function", "ifunc"},
};

// A parameter is no instruction, and the text has a gc.result or gc.relocate as a call.
bool is_written_by_name(Opcode opcode) {
  return opcode != Opcode::Parameter && opcode != Opcode::GcResult && opcode != Opcode::GcRelocate;
}

NameTable<Keyword> make_keywords() {
  NameTable<Keyword> table;
  const auto add = [&](std::string_view words, WordClass word_class, auto value) {
    for (const std::string_view word : split(words, " ")) {
      static_cast<Keyword&>(table[keyed(word)]) = {word_class, static_cast<std::uint8_t>(value)};
    }
  };
  for (const auto& [name, type] : type_names) add(name, WordClass::Type, type.index);
  add("ptrtoaddr", WordClass::Opcode, Opcode::PtrToInt);
  add("tail musttail notail", WordClass::Opcode, Opcode::Call);
  for (const Attribute attribute : attribute_names.keys()) {
    add(attribute_names[attribute], WordClass::Attribute, attribute);
  }
  add(flags, WordClass::Flag, 0);
  add(properties, WordClass::Property, 0);
  add(harmless_attributes, WordClass::Harmless, 0);
  for (std::size_t at = 0; at < std::size(unsupported_words); ++at) {
    add(unsupported_words[at].words, WordClass::Unsupported, at);
  }
  // Last, so that a word which is given a row in ir/opcode.h loses any meaning that it has above.
  for (const Opcode opcode : opcodes.keys()) {
    if (is_written_by_name(opcode)) add(info(opcode).name, WordClass::Opcode, opcode);
  }
  return table;
}

const NameTable<Keyword>& keywords() {
  static const NameTable<Keyword> table = make_keywords();
  return table;
}

// What a letter can be part of. The first three make up names.
enum class Letter : std::uint8_t { Word, Digit, Minus, Symbol, Blank, Other };

constexpr std::array<Letter, 256> letter_kinds = [] {
  std::array<Letter, 256> table{};
  table.fill(Letter::Other);
  for (int letter = 0; letter < 128; ++letter) {
    if (is_name_letter(letter)) table[letter] = is_digit(letter) ? Letter::Digit : Letter::Word;
  }
  table['-'] = Letter::Minus;
  for (const char letter : std::string_view("()[]{}<>,=*|:")) table[letter] = Letter::Symbol;
  for (const char letter : std::string_view(" \t\r\n")) table[letter] = Letter::Blank;
  return table;
}();

Letter kind_of(char letter) { return letter_kinds[static_cast<unsigned char>(letter)]; }

bool continues_name(char letter) {
  const Letter kind = kind_of(letter);
  return kind == Letter::Word || kind == Letter::Digit || kind == Letter::Minus;
}

// The digit's value, or more than 9 for any other letter.
std::uint64_t digit_at(const char* at) {
  return static_cast<unsigned char>(*at) - std::uint64_t{'0'};
}

bool starts_comment(const char* at) { return *at == ';' || (*at == '/' && at[1] == '*'); }

const char* skip_blanks(const char* at) {
  while (kind_of(*at) == Letter::Blank) ++at;
  return at;
}

// Passes text such as `line: 5, scope: !7`, in which nothing can be wrong and nothing opens or
// closes. Most of a file with debug information is that, and there is no need to cut it into
// tokens.
const char* skip_inert(const char* at) {
  static constexpr std::array<bool, 256> is_inert = [] {
    std::array<bool, 256> table{};
    for (int letter = 0; letter < 128; ++letter) table[letter] = is_name_letter(letter);
    for (const char letter : std::string_view(" ,:|!")) table[letter] = true;
    return table;
  }();
  while (is_inert[static_cast<unsigned char>(*at)]) ++at;
  return at;
}

// `\\` is a backslash and `\41` a byte; any other backslash stands for itself.
std::string unescape(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view escape = text[at] == '\\' ? text.substr(at + 1, 2) : "";
    const std::optional<std::uint64_t> code =
        escape.size() == 2 ? numeral_value(escape, 16) : std::nullopt;
    result += code ? static_cast<char>(*code) : text[at];
    if (code) at += 2;
    if (escape.starts_with('\\')) ++at;
  }
  return result;
}

}  // namespace

Lexer::Lexer(const std::string& text)
    : begin_(text.c_str()), end_(begin_ + text.size()), next_(begin_), keywords_(keywords()) {
  advance();
}

void Lexer::seek(Position position) {
  next_ = begin_ + position.index;
  advance();
}

Name Lexer::keep(std::string text) { return keyed(kept_.emplace_back(std::move(text))); }

const char* Lexer::end_of_comment(const char* first) const {
  if (*first == ';') {
    // `strcspn` also stops at a zero byte, which a comment may hold.
    const char* at = first;
    do at += 1 + std::strcspn(at + 1, "\r\n");
    while (*at == '\0' && at != end_);
    return at;
  }
  const std::size_t close = std::string_view(first, end_).find("*/", 2);
  if (close != std::string_view::npos) return first + close + 2;
  throw Error(Position{static_cast<std::uint32_t>(first - begin_)}, "this comment never ends");
}

void Lexer::scan_past_comments(const char* first) {
  next_ = first;
  while (starts_comment(next_)) next_ = skip_blanks(end_of_comment(next_));
  advance();
}

[[gnu::noinline]] void Lexer::scan_letters(const char* first) {
  const char* at = first;
  std::uint64_t letters = Name::no_letters;
  for (; continues_name(*at); ++at) letters = Name::extend(letters, *at);
  const std::string_view text(first, at);
  token_.text = text;
  token_.key = Name::is_short(text) ? letters | Name::word_bit : Name::key_of_long(text);
  next_ = at;
}

inline void Lexer::scan_name(const char* first) {
  const char* at = first;
  std::uint64_t value = 0;
  for (; digit_at(at) < 10; ++at) value = value * 10 + digit_at(at);
  if (continues_name(*at) || !Name::is_number({first, at})) return scan_letters(first);
  token_.text = {first, at};
  token_.key = value;
  next_ = at;
}

void Lexer::scan_quoted(const char* first) {
  const std::string_view rest(first + 1, end_);
  const std::size_t length = rest.find('"');
  if (length == std::string_view::npos) throw Error(position(), "this string never ends");
  const std::string_view text = rest.substr(0, length);
  Name& name = token_;
  name = text.find('\\') == std::string_view::npos ? keyed(text) : keep(unescape(text));
  // `%"5"` is not `%5`, so it keeps its quotes.
  const bool is_local = token_.kind == TokenKind::Local || rest.substr(length).starts_with("\":");
  if (is_local && is_numeral(text)) name = keyed({first, length + 2});
  next_ = first + length + 2;
}

// What follows a sigil, if that is no plain name.
[[gnu::noinline]] void Lexer::scan_quoted_name(const char* first) {
  const bool is_quoted = first[1] == '"';
  if (is_quoted) scan_quoted(first + 1);
  if (!is_quoted || token_.text.empty()) fail_at(position(), "expected a name after '{}'", *first);
}

[[gnu::noinline]] void Lexer::scan_named(TokenKind kind, const char* first) {
  token_.kind = kind;
  continues_name(first[1]) ? scan_name(first + 1) : scan_quoted_name(first);
}

inline bool Lexer::accept_colon() {
  if (*next_ != ':') return false;
  ++next_;
  token_.kind = TokenKind::Label;
  return true;
}

inline void Lexer::look_up(const Name& word) {
  const std::uint32_t index = keywords_.find(word);
  if (index != no_index) token_.keyword = keywords_[index];
}

[[gnu::noinline]] void Lexer::scan_long_word(const char* first) {
  scan_letters(first);
  if (!accept_colon()) look_up(token_);
}

[[gnu::noinline]] void Lexer::scan_word(const char* first) {
  const char* at = first;
  std::uint64_t letters = Name::no_letters;
  do letters = Name::extend(letters, *at);
  while (continues_name(*++at));
  const Name word{{first, at}, letters | Name::word_bit};
  token_.kind = TokenKind::Word;
  if (!Name::is_short(word.text)) return scan_long_word(first);
  token_.text = word.text;
  token_.key = word.key;
  next_ = at;
  if (accept_colon()) return;
  // The commonest type of all is one token.
  constexpr Name pointer = keyed("ptr");
  constexpr std::string_view reference = "ptr addrspace(1)";
  if (word.key == pointer.key && end_ - first >= std::ssize(reference) &&
      std::memcmp(first, reference.data(), reference.size()) == 0) {
    token_.keyword = {WordClass::Type, types::reference.index};
    next_ = first + reference.size();
  } else {
    look_up(word);
  }
}

[[gnu::noinline]] void Lexer::scan_number(const char* first) {
  scan_name(first);
  if (accept_colon()) return;
  token_.kind = TokenKind::Number;
  if (*next_ != '+') return;
  while (*next_ == '+' || continues_name(*next_)) ++next_;
  static_cast<Name&>(token_) = {{first, next_}};
}

inline void Lexer::scan_symbol(const char* first) {
  token_.kind = TokenKind::Symbol;
  token_.symbol = *first;
  token_.text = {first, 1};
  next_ = first + 1;
}

[[gnu::noinline]] void Lexer::scan_other(const char* first) {
  if (starts_comment(first)) return scan_past_comments(first);
  switch (*first) {
    case '@': return scan_named(TokenKind::Global, first);
    case '#': return scan_named(TokenKind::Hash, first);
    case '^': return scan_named(TokenKind::Summary, first);
    case '-':
    case '+': return scan_number(first);
    case '"':
      token_.kind = TokenKind::String;
      scan_quoted(first);
      accept_colon();
      return;
    default: break;
  }
  const unsigned char byte = *first;
  if (first == end_) {
    token_.kind = TokenKind::End;
    token_.text = {};
    next_ = first;
  } else if (byte > ' ' && byte <= '~') {
    fail_at(position(), "unexpected character '{}'", *first);
  } else {
    fail_at(position(), "unexpected byte 0x{:02X}{}", byte,
            byte == 0 ? "; if the file is UTF-16, it needs a byte-order mark" : "");
  }
}

// This runs ten times for each line. It ends in a jump to one of the functions above, which are
// kept out of line so that it needs no frame.
void Lexer::advance() {
  const char* first = skip_blanks(next_);
  token_.position = {static_cast<std::uint32_t>(first - begin_)};
  token_.symbol = 0;
  token_.keyword = {};
  const Letter kind = kind_of(*first);
  if (kind == Letter::Word) return scan_word(first);
  if (kind == Letter::Symbol) return scan_symbol(first);
  if (*first == '%') return scan_named(TokenKind::Local, first);
  if (kind == Letter::Digit) return scan_number(first);
  if (*first != '!') return scan_other(first);
  return continues_name(first[1]) ? scan_named(TokenKind::Metadata, first) : scan_symbol(first);
}

std::uint64_t Lexer::expect_unsigned(std::string_view description, std::uint64_t most) {
  if (!at(TokenKind::Number) || !(token_.is_number() || is_numeral(token_.text))) {
    fail_expecting(description);
  }
  const std::optional<std::uint64_t> value =
      token_.is_number() ? token_.key : numeral_value(token_.text);
  if (!value || *value > most) {
    fail_at(position(), "{} is over the limit of {}", description, most);
  }
  advance();
  return *value;
}

bool Lexer::accept_unsupported_attribute() {
  return at(WordClass::Unsupported) &&
         unsupported_words[token_.keyword.value].construct == "attribute" &&
         accept(WordClass::Unsupported);
}

void Lexer::skip_group() {
  const Position start = position();
  std::int64_t depth = 0;
  do {
    if (at(TokenKind::End) && depth == 0) fail_expecting("more text");
    if (at(TokenKind::End)) throw Error(start, "this bracket is never closed");
    depth += at('(') || at('[') || at('{') || at('<');
    depth -= at(')') || at(']') || at('}') || at('>');
    if (depth > 0) next_ = skip_inert(next_);
    advance();
  } while (depth > 0);
}

bool Lexer::skip_flat_group() {
  const char* last = at('(') ? skip_inert(next_) : end_;
  if (*last != ')') return false;
  next_ = last + 1;
  advance();
  return true;
}

Lexer::Level Lexer::descend() {
  if (depth_ == limits::nesting) {
    fail_at(position(), "nested deeper than the limit of {} levels", limits::nesting);
  }
  return {++depth_};
}

void Lexer::fail_expecting(std::string_view description) const {
  if (at(WordClass::Unsupported)) {
    fail_at(position(), "unsupported {} '{}'", unsupported_words[token_.keyword.value].construct,
            token_.text);
  }
  if (at(TokenKind::End)) {
    fail_at(position(), "expected {}, but the file ends", description);
  }
  constexpr std::size_t most_shown = 60;
  const std::string_view written(begin_ + position().index, next_);
  fail_at(position(), "expected {}, found '{}'", description,
          written.substr(0, std::min(written.find('\n'), most_shown)));
}

void Lexer::fail_expecting_text(std::string_view text) const {
  fail_expecting(fmt::format("'{}'", text));
}

}  // namespace rootwalk::ir
