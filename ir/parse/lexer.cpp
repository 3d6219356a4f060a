// The words that the lexer knows, including those that are skipped and those that are refused, and
// then the scanner.
#include "ir/parse/lexer.h"

#include <algorithm>
#include <array>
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
      static_cast<Keyword&>(table[hashed(word)]) = {word_class, static_cast<std::uint8_t>(value)};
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

constexpr std::array<bool, 256> name_letters = [] {
  std::array<bool, 256> table{};
  for (int letter = 0; letter < 128; ++letter) table[letter] = is_name_letter(letter);
  return table;
}();

bool continues_name(char letter) { return name_letters[static_cast<unsigned char>(letter)]; }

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

Name Lexer::keep(std::string text) { return hashed(kept_.emplace_back(std::move(text))); }

inline void Lexer::skip_blanks() {
  for (const char* at = next_;; ++at) {
    if (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r') continue;
    next_ = at;
    if (*at != ';' && (*at != '/' || at[1] != '*')) return;
    at = last_of_comment();
  }
}

// The last letter of the comment that starts at `next_`.
[[gnu::noinline]] const char* Lexer::last_of_comment() const {
  if (*next_ == ';') {
    // `strcspn` also stops at a zero byte, which a comment may hold.
    const char* at = next_;
    do at += 1 + std::strcspn(at + 1, "\r\n");
    while (*at == '\0' && at != end_);
    return at - 1;
  }
  const std::size_t close = std::string_view(next_, end_).find("*/", 2);
  if (close != std::string_view::npos) return next_ + close + 1;
  throw Error(Position{static_cast<std::uint32_t>(next_ - begin_)}, "this comment never ends");
}

inline void Lexer::scan_name() {
  const char* at = next_;
  std::uint32_t hash = empty_hash;
  for (; continues_name(*at); ++at) hash = extend_hash(hash, *at);
  token_.text = {next_, at};
  token_.hash = hash;
  next_ = at;
}

void Lexer::scan_quoted() {
  const std::string_view rest(next_ + 1, end_);
  const std::size_t length = rest.find('"');
  if (length == std::string_view::npos) throw Error(position(), "this string never ends");
  const std::string_view text = rest.substr(0, length);
  Name& name = token_;
  name = text.find('\\') == std::string_view::npos ? hashed(text) : keep(unescape(text));
  // `%"5"` is not `%5`, so it keeps its quotes.
  const bool is_local = token_.kind == TokenKind::Local || rest.substr(length).starts_with("\":");
  if (is_local && is_numeral(text)) name = hashed({next_, length + 2});
  next_ += length + 2;
}

inline void Lexer::scan_named(TokenKind kind) {
  token_.kind = kind;
  const char sigil = *next_++;
  if (*next_ == '"') {
    scan_quoted();
  } else {
    scan_name();
  }
  if (token_.text.empty()) fail_at(position(), "expected a name after '{}'", sigil);
}

void Lexer::scan_string() {
  token_.kind = TokenKind::String;
  scan_quoted();
  if (*next_ == ':') {
    token_.kind = TokenKind::Label;
    ++next_;
  }
}

// A word, a number or a label.
inline void Lexer::scan_bare() {
  const char* first = next_;
  if (!continues_name(*first) && *first != '+') {
    const unsigned char byte = *first;
    if (byte > ' ' && byte <= '~') fail_at(position(), "unexpected character '{}'", *first);
    fail_at(position(), "unexpected byte 0x{:02X}{}", byte,
            byte == 0 ? "; if the file is UTF-16, it needs a byte-order mark" : "");
  }
  scan_name();
  if (*next_ == ':') {
    token_.kind = TokenKind::Label;
    ++next_;
  } else if (is_digit(*first) || *first == '-' || *first == '+') {
    token_.kind = TokenKind::Number;
    while (*next_ == '+' || continues_name(*next_)) ++next_;
    token_.text = {first, next_};
  } else {
    token_.kind = TokenKind::Word;
    // The commonest type of all is one token.
    constexpr std::string_view reference = "ptr addrspace(1)";
    if (std::string_view(first, end_).starts_with(reference)) {
      token_.keyword = {WordClass::Type, types::reference.index};
      next_ = first + reference.size();
    } else if (const std::uint32_t index = keywords_.find(token_); index != no_index) {
      token_.keyword = keywords_[index];
    }
  }
}

void Lexer::advance() {
  skip_blanks();
  token_.position = {static_cast<std::uint32_t>(next_ - begin_)};
  token_.symbol = 0;
  token_.keyword = {};
  switch (*next_) {
    case '%': return scan_named(TokenKind::Local);
    case '@': return scan_named(TokenKind::Global);
    case '#': return scan_named(TokenKind::Hash);
    case '^': return scan_named(TokenKind::Summary);
    case '"': return scan_string();
    case '!':
      if (continues_name(next_[1])) return scan_named(TokenKind::Metadata);
      [[fallthrough]];
      // clang-format off
    case '(': case ')': case '[': case ']': case '{': case '}': case '<': case '>':
    case ',': case '=': case '*': case '|': case ':':
      // clang-format on
      token_.kind = TokenKind::Symbol;
      token_.symbol = *next_;
      token_.text = {next_++, 1};
      return;
    default:
      if (next_ != end_) return scan_bare();
      token_.kind = TokenKind::End;
      token_.text = {};
  }
}

std::uint64_t Lexer::expect_unsigned(std::string_view description, std::uint64_t most) {
  if (!at(TokenKind::Number) || !is_numeral(token_.text)) fail_expecting(description);
  const std::optional<std::uint64_t> value = numeral_value(token_.text);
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
    advance();
  } while (depth > 0);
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
