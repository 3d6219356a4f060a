// The formats of `printf` and `scanf`.
//
// The host does each conversion, once its size is one that all hosts agree on. For `%5hd` we take
// an argument, cut it to 16 bits, and have the host print that with `%5lld`.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ir/bits.h"
#include "simulator/library/doors.h"

namespace rootwalk::simulator {
namespace {

// The host has to hold all that one call prints.
constexpr int widest_field = 1 << 24;
constexpr std::size_t longest_output = 1 << 26;

// Takes one conversion, such as `%-8.3lf`, from the start of a format, a part at a time.
class Conversion {
 public:
  Conversion(Text& format, std::string_view family)
      : format_(format), whole_(format), family_(family) {
    format.remove_prefix(1);
  }

  Text take(std::size_t count) {
    const Text taken = format_.substr(0, count);
    format_.remove_prefix(taken.size());
    return taken;
  }
  Text take_any_of(Text set) { return take(format_.find_first_not_of(set)); }
  bool take_if(char c) { return format_.starts_with(c) && !take(1).empty(); }

  int take_number() {
    int number = 0;
    for (const char digit : take_any_of("0123456789")) number = checked(10 * number + digit - '0');
    return number;
  }
  int checked(int width) const {
    if (width > widest_field || width < -widest_field) refuse();
    return width;
  }

  // Takes the end, and sets `letter`. Returns the size in bytes that an integer would have.
  unsigned take_size_and_letter() {
    const Text size = take_any_of("hljzt");
    letter = format_.empty() ? '\0' : take(1)[0];
    return size.empty() ? 4 : size == "h" ? 2 : size == "hh" ? 1 : 8;
  }
  bool is_one_of(Text letters) const { return letters.find(letter) != letters.npos; }

  [[noreturn]] void refuse() const {
    const std::size_t end = whole_.find_first_not_of("-+ #0123456789.*$'hljztL", 1);
    throw LibraryStop{LibraryStop::Kind::Unsupported,
                      fmt::format("the simulator's {} has no conversion '{}'", family_,
                                  whole_.substr(0, end == Text::npos ? end : end + 1))};
  }

  char letter = 0;

 private:
  Text& format_;
  Text whole_;
  std::string_view family_;
};

void store_integer(Libc& c, Address to, std::uint64_t value, unsigned bytes) {
  std::memcpy(c.target(to, bytes).data(), &value, bytes);
}

template <class T>
std::string host_print(const std::string& format, int width, int precision, T value) {
  std::string text(std::snprintf(nullptr, 0, format.c_str(), width, precision, value), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), width, precision, value);
  return text;
}

void print_one(Libc& c, Text& format, Arguments& arguments, std::string& out) {
  Conversion conversion(format, "printf");
  std::string flags(conversion.take_any_of("-+ #0'"));
  std::erase(flags, '\'');  // The "C" locale doesn't group digits.
  const auto number = [&] {
    return conversion.take_if('*') ? conversion.checked(arguments.take<int>())
                                   : conversion.take_number();
  };
  const int width = number();
  const int precision = conversion.take_if('.') ? number() : -1;
  const unsigned bytes = conversion.take_size_and_letter();

  const auto has = [&](char flag) { return flags.find(flag) != flags.npos; };
  const auto by_host = [&](Text size, auto value) {
    const std::string explicit_format = fmt::format("%{}*.*{}{}", flags, size, conversion.letter);
    out += host_print(explicit_format, width, precision, value);
  };
  const auto padded = [&](Text text) {
    const std::string spaces(std::max<Long>(std::abs(width) - Long(text.size()), 0), ' ');
    (has('-') || width < 0) ? out.append(text).append(spaces) : out.append(spaces).append(text);
  };

  if (conversion.is_one_of("di")) {
    by_host("ll", static_cast<long long>(sign_extend(arguments.take<Size>(), 8 * bytes)));
  } else if (conversion.is_one_of("uoxX")) {
    by_host("ll", static_cast<unsigned long long>(arguments.take<Size>() & low_mask(8 * bytes)));
  } else if (conversion.is_one_of("fFeEgGaA")) {
    const auto value = arguments.take<double>();
    if (!std::isnan(value)) return by_host("", value);
    // Not every host prints the sign of a NaN.
    const std::string sign = std::signbit(value) ? "-" : has('+') ? "+" : has(' ') ? " " : "";
    padded(sign + (conversion.is_one_of("FEGA") ? "NAN" : "nan"));
  } else if (conversion.letter == 'p') {
    const auto pointer = arguments.take<unsigned long long>();
    if (pointer == 0) return padded("(nil)");
    flags += '#';
    conversion.letter = 'x';
    by_host("ll", pointer);
  } else if (conversion.letter == 's' && bytes == 4) {
    const auto pointer = arguments.take<Address>();
    const Size most = precision < 0 ? UINT64_MAX : precision;
    padded(pointer ? c.text(pointer, most) : most < 6 ? "" : "(null)");
  } else if (conversion.letter == 'c' && bytes == 4) {
    padded(std::string(1, arguments.take<char>()));
  } else if (conversion.letter == 'n') {
    store_integer(c, arguments.take<Address>(), out.size(), bytes);
  } else if (conversion.letter == '%') {
    out += '%';
  } else {
    conversion.refuse();
  }
}

// What `scanf` reads.
struct ScannedInput {
  std::FILE* stream = nullptr;
  Text text;
  Size taken = 0;
  bool has_ended = false;

  // Has the host match one directive, which fills in at most one value.
  template <class... Value>
  bool match(std::string directive, Value*... value) {
    directive += "%n";
    int length = -1;
    const int count = stream
                          ? std::fscanf(stream, directive.c_str(), value..., &length)
                          : std::sscanf(text.data() + taken, directive.c_str(), value..., &length);
    has_ended = length < 0 && count == EOF;
    taken += std::max(length, 0);
    return length >= 0;
  }
};

bool scan_one(Libc& c, ScannedInput& input, Text& format, Arguments& arguments, int& assigned) {
  Conversion conversion(format, "scanf");
  const bool is_kept = !conversion.take_if('*');
  const int width = conversion.take_number();
  const unsigned bytes = conversion.take_size_and_letter();
  const std::string start = width != 0 ? fmt::format("%{}", width) : "%";
  const auto keep = [&](const void* value, Size size) {
    if (!is_kept) return true;
    std::memcpy(c.target(arguments.take<Address>(), size).data(), value, size);
    assigned += conversion.letter != 'n';
    return true;
  };

  if (conversion.letter == '%') return input.match("%%");
  if (conversion.letter == 'n') return keep(&input.taken, bytes);
  if (long long value = 0; conversion.is_one_of("diuoxX")) {
    return input.match(start + "ll" + conversion.letter, &value) && keep(&value, bytes);
  }
  if (conversion.is_one_of("fFeEgGaA")) {
    if (float value = 0; bytes == 4) return input.match(start + 'f', &value) && keep(&value, 4);
    double value = 0;
    return input.match(start + "lf", &value) && keep(&value, 8);
  }
  if (!conversion.is_one_of("sc[") || bytes != 4) conversion.refuse();

  std::string end(1, conversion.letter);
  if (conversion.letter == '[') {
    // A `]` that comes first is a member of the set.
    const std::size_t close = format.find(']', format.starts_with('^') ? 2 : 1);
    if (close == Text::npos) conversion.refuse();
    end += conversion.take(close + 1);
  }
  if (conversion.letter == 's') input.match(" ");
  // The host must be told how much room it has, so a word without a width is read in parts.
  const bool is_text = conversion.letter != 'c', is_unbounded = is_text && width == 0;
  const int part = is_unbounded ? 256 : std::max(width, 1);
  if (conversion.letter == 's') end = "[^ \t\n\v\f\r]";
  std::string word, buffer(part + 1, '\0');
  for (Size before = input.taken; input.match(fmt::format("%{}{}", part, end), buffer.data());
       before = input.taken) {
    word.append(buffer, 0, c.charged(Text(buffer.data(), input.taken - before)).size());
    if (!is_unbounded || word.size() % part != 0) break;
  }
  return !word.empty() && keep(word.c_str(), word.size() + is_text);
}

}  // namespace

std::string print_formatted(Libc& libc, Text format, Arguments arguments) {
  std::string out;
  while (!format.empty()) {
    const std::size_t before = out.size();
    if (format[0] == '%') {
      print_one(libc, format, arguments, out);
    } else {
      out += format.substr(0, format.find('%'));
      format.remove_prefix(out.size() - before);
    }
    libc.processor.spend(50 + out.size() - before);
    if (out.size() > longest_output) {
      throw LibraryStop{LibraryStop::Kind::Unsupported,
                        "the simulator's printf can't print more than 64 MiB at once"};
    }
  }
  return out;
}

int scan_formatted(Libc& libc, std::FILE* stream, Text input, Text format, Arguments arguments) {
  ScannedInput scanned{stream, input};
  int assigned = 0;
  for (bool has_matched = true; has_matched && !format.empty();) {
    libc.processor.spend(50);
    if (format[0] == '%') {
      has_matched = scan_one(libc, scanned, format, arguments, assigned);
    } else {
      const Text literal = format.substr(0, format.find('%'));
      format.remove_prefix(literal.size());
      has_matched = scanned.match(std::string(literal));
    }
  }
  return assigned == 0 && scanned.has_ended ? -1 : assigned;
}

}  // namespace rootwalk::simulator
