// Strings, bytes and characters, in the "C" locale; and numbers read from text.
#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>

#include "simulator/library/doors.h"

namespace rootwalk::simulator {

Address Libc::copy(Address to, Address from, Size size) {
  const auto bytes = source(from, size);
  if (size != 0) std::memmove(target(to, size).data(), bytes.data(), size);
  return to;
}

Address Libc::put_text(Address to, Text text) {
  const std::span<std::uint8_t> bytes = target(to, text.size() + Size{1});
  if (!text.empty()) std::memmove(bytes.data(), text.data(), text.size());
  bytes.back() = 0;
  return to + text.size();
}

// ---- Characters ----
//
// glibc's <ctype.h> reads tables, with an entry for each of -128 to 255: one of classes, which are
// the bits of a big-endian word, and one for each change of case.

namespace {

enum CharacterClass : std::uint8_t {
  Upper,
  Lower,
  Alpha,
  Digit,
  HexDigit,
  Space,
  Print,
  Graph,
  Blank,
  Control,
  Punct,
  AlphaNumeric
};
constexpr int bit_of(int kind) { return 1 << (kind + 8) % 16; }

int classes_of(int c) {
  if (c < 0 || c > 127) return 0;
  const int answers[] = {std::isupper(c),  std::islower(c), std::isalpha(c), std::isdigit(c),
                         std::isxdigit(c), std::isspace(c), std::isprint(c), std::isgraph(c),
                         std::isblank(c),  std::iscntrl(c), std::ispunct(c), std::isalnum(c)};
  int bits = 0;
  for (int kind = Upper; kind <= AlphaNumeric; ++kind) bits |= answers[kind] ? bit_of(kind) : 0;
  return bits;
}

template <CharacterClass kind>
constexpr auto is_in_class = [](Libc&, int c) { return classes_of(c) & bit_of(kind); };

// A negative `char` becomes the byte that it stands for. -1 is the end of a file.
int as_byte(int c) { return c >= -128 && c < -1 ? c + 256 : c; }
int to_lower(int c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : as_byte(c); }
int to_upper(int c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : as_byte(c); }

constexpr Address character_table(int index) {
  return variable::character_tables + variable::character_table_bytes * index;
}

template <class Entry>
void fill_table(Memory& memory, int index, int (*entry_for)(int)) {
  const Address zero = character_table(index) + 8 + 128 * sizeof(Entry);
  memory.write(character_table(index), zero);
  for (Long c = -128; c < 256; ++c) {
    memory.write<Entry>(zero + c * Long{sizeof(Entry)}, entry_for(c));
  }
}

// ---- Strings ----

enum class Compared : std::uint8_t { Bytes, Text, TextInAnyCase };

// A byte at a time, since nothing need exist past the first difference.
int compare_bytes(Libc& c, Address a, Address b, Size most, Compared what) {
  for (Size i = 0; i < most; ++i) {
    c.processor.spend(1);
    const int x = c.memory.read<std::uint8_t>(a + i), y = c.memory.read<std::uint8_t>(b + i);
    const int difference = what == Compared::TextInAnyCase ? to_lower(x) - to_lower(y) : x - y;
    if (difference != 0 || (x == 0 && what != Compared::Bytes)) return difference;
  }
  return 0;
}

template <Compared what>
constexpr auto compare_all =
    [](Libc& c, Address a, Address b) { return compare_bytes(c, a, b, UINT64_MAX, what); };
template <Compared what>
constexpr auto compare_some =
    [](Libc& c, Address a, Address b, Size most) { return compare_bytes(c, a, b, most, what); };

Address find_byte(Libc& c, Address from, std::uint8_t byte, Size size) {
  for (Size i = 0; i < size; ++i) {
    c.processor.spend(1);
    if (c.memory.read<std::uint8_t>(from + i) == byte) return from + i;
  }
  return 0;
}

Address found_at(Address start, std::size_t place) {
  return place == Text::npos ? 0 : start + place;
}

Text with_its_zero(Text text) { return {text.data(), text.size() + 1}; }

Size span_of(Libc&, Text text, Text set) {
  return std::min(text.find_first_not_of(set), text.size());
}
Size span_until(Libc&, Text text, Text set) {
  return std::min(text.find_first_of(set), text.size());
}

Address next_token(Libc& c, Address from, Text separators) {
  if (!from) from = c.rest_of_tokens;
  from += span_of(c, c.text(from), separators);
  const Text rest = c.text(from);
  const Size length = span_until(c, rest, separators);
  c.rest_of_tokens = from + std::min<Size>(length + 1, rest.size());
  if (length < rest.size()) c.memory.write<char>(from + length, 0);
  return rest.empty() ? 0 : from;
}

Address next_token_from(Libc& c, Address from, Text separators, Address state) {
  const Address others = std::exchange(c.rest_of_tokens, from ? 0 : c.memory.read<Address>(state));
  const Address token = next_token(c, from, separators);
  c.memory.write(state, std::exchange(c.rest_of_tokens, others));
  return token;
}

Address fill_bytes(Libc& c, Address to, std::uint8_t byte, Size size) {
  std::ranges::fill(c.target(to, size), byte);
  return to;
}

Address copy_padded(Libc& c, Address to, Address from, Size size) {
  const Size length = c.text(from, size).size();
  fill_bytes(c, c.copy(to, from, length) + length, 0, size - length);
  return to;
}

Address copy_text(Libc& c, Address to, Text text) { return c.put_text(to, text) - text.size(); }

Address append_text(Libc& c, Address to, Text text) {
  c.put_text(to + c.text(to).size(), text);
  return to;
}

Address copy_checked(Libc& c, Address to, Address from, Size size, Size room) {
  require_room(size, room);
  return c.copy(to, from, size);
}

// ---- Numbers ----

// `parse` is one of the host's functions whose result has the same size on every host.
template <class Result, class... Base>
Result parse_number(Libc& c, Result (*parse)(const char*, char**, Base...), Address from,
                    Address end_pointer, Base... base) {
  const char* const text = c.text(from).data();
  char* end = const_cast<char*>(text);
  errno = 0;
  const Result result = parse(text, &end, base...);
  if (errno == ERANGE) c.set_error(ErrorNumber::Range);
  if (end_pointer) c.memory.write<Address>(end_pointer, from + (end - text));
  return result;
}

Long parse_signed(Libc& c, Address from, Address end, int base) {
  return parse_number(c, std::strtoll, from, end, base);
}
Size parse_unsigned(Libc& c, Address from, Address end, int base) {
  return parse_number(c, std::strtoull, from, end, base);
}
Long parse_decimal(Libc& c, Address from) { return parse_signed(c, from, 0, 10); }

// clang-format off
constexpr LibraryFunction string_table[] = {
    {"memcpy",  [](Libc& c, Address to, Address from, Size n) { return c.copy(to, from, n); }},
    {"memmove", [](Libc& c, Address to, Address from, Size n) { return c.copy(to, from, n); }},
    {"memset", plain<fill_bytes>},
    {"bzero", [](Libc& c, Address to, Size size) { fill_bytes(c, to, 0, size); }},
    {"memchr", plain<find_byte>},
    {"memcmp", compare_some<Compared::Bytes>}, {"bcmp", compare_some<Compared::Bytes>},
    {"strcmp", compare_all<Compared::Text>},   {"strncmp", compare_some<Compared::Text>},
    {"strcasecmp",  compare_all<Compared::TextInAnyCase>},
    {"strncasecmp", compare_some<Compared::TextInAnyCase>},

    {"strlen",  [](Libc&, Text text) { return text.size(); }},
    {"strnlen", [](Libc& c, Address s, Size most) { return c.text(s, most).size(); }},
    {"strcpy", plain<copy_text>}, {"strncpy", plain<copy_padded>}, {"strcat", plain<append_text>},
    {"stpcpy",  [](Libc& c, Address to, Text text) { return c.put_text(to, text); }},
    {"strncat", [](Libc& c, Address to, Address from, Size most) {
       return append_text(c, to, c.text(from, most));
     }},
    {"strchr",  [](Libc& c, Address s, char x) { return found_at(s, with_its_zero(c.text(s)).find(x)); }},
    {"strrchr", [](Libc& c, Address s, char x) { return found_at(s, with_its_zero(c.text(s)).rfind(x)); }},
    {"strstr",  [](Libc& c, Address s, Text part) { return found_at(s, c.text(s).find(part)); }},
    {"strpbrk", [](Libc& c, Address s, Text set) { return found_at(s, c.text(s).find_first_of(set)); }},
    {"strspn", plain<span_of>}, {"strcspn", plain<span_until>}, {"strtok", plain<next_token>},
    {"strtok_r", plain<next_token_from>},

    {"__memcpy_chk", plain<copy_checked>}, {"__memmove_chk", plain<copy_checked>},
    {"__memset_chk", [](Libc& c, Address to, std::uint8_t byte, Size size, Size room) {
       require_room(size, room);
       return fill_bytes(c, to, byte, size);
     }},
    {"__strcpy_chk", [](Libc& c, Address to, Text text, Size room) {
       require_room(text.size() + 1, room);
       return copy_text(c, to, text);
     }},
    {"__strcat_chk", [](Libc& c, Address to, Text text, Size room) {
       require_room(c.text(to).size() + text.size() + 1, room);
       return append_text(c, to, text);
     }},

    {"isupper", is_in_class<Upper>}, {"islower", is_in_class<Lower>},
    {"isalpha", is_in_class<Alpha>}, {"isalnum", is_in_class<AlphaNumeric>},
    {"isdigit", is_in_class<Digit>}, {"isxdigit", is_in_class<HexDigit>},
    {"isspace", is_in_class<Space>}, {"isblank", is_in_class<Blank>},
    {"isprint", is_in_class<Print>}, {"isgraph", is_in_class<Graph>},
    {"ispunct", is_in_class<Punct>}, {"iscntrl", is_in_class<Control>},
    {"tolower", [](Libc&, int c) { return to_lower(c); }},
    {"toupper", [](Libc&, int c) { return to_upper(c); }},
    {"__ctype_b_loc",       [](Libc&) { return character_table(0); }},
    {"__ctype_tolower_loc", [](Libc&) { return character_table(1); }},
    {"__ctype_toupper_loc", [](Libc&) { return character_table(2); }},

    {"atoi", plain<parse_decimal>}, {"atol", plain<parse_decimal>}, {"atoll", plain<parse_decimal>},
    {"strtol",  plain<parse_signed>},   {"strtoll",  plain<parse_signed>},
    {"strtoul", plain<parse_unsigned>}, {"strtoull", plain<parse_unsigned>},
    {"atof",   [](Libc& c, Address s) { return parse_number(c, std::strtod, s, 0); }},
    {"strtod", [](Libc& c, Address s, Address end) { return parse_number(c, std::strtod, s, end); }},
    {"strtof", [](Libc& c, Address s, Address end) { return parse_number(c, std::strtof, s, end); }},
};
// clang-format on

}  // namespace

void fill_character_tables(Memory& memory) {
  fill_table<std::uint16_t>(memory, 0, classes_of);
  fill_table<std::int32_t>(memory, 1, to_lower);
  fill_table<std::int32_t>(memory, 2, to_upper);
}

std::span<const LibraryFunction> string_functions() { return string_table; }

}  // namespace rootwalk::simulator
