// Input and output. The program's three streams are the host's, so they are buffered as they would
// be natively, and what the runtime prints takes its place among what the program does.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "simulator/library/doors.h"

namespace rootwalk::simulator {

std::FILE* Libc::stream(Address file) const {
  if (file == variable::files) return stdin;
  if (file == variable::files + variable::file_bytes) return stdout;
  if (file == variable::files + 2 * variable::file_bytes) return stderr;
  memory.read<char>(file);  // A wild pointer is a fault.
  throw LibraryStop{LibraryStop::Kind::Abort,
                    fmt::format("{:#x} was used as a stream, but is not one", file)};
}

namespace {

using std::FILE;

// A program may assign to `stdin` and `stdout`.
FILE* in(Libc& c) { return c.stream(c.memory.read<Address>(variable::streams)); }
FILE* out(Libc& c) { return c.stream(c.memory.read<Address>(variable::streams + 8)); }

int put(Libc& c, FILE* stream, Text text) {
  c.processor.spend(20 + text.size());
  const bool is_written = std::fwrite(text.data(), 1, text.size(), stream) == text.size();
  return is_written ? static_cast<int>(text.size()) : -1;
}

int put_byte(Libc& c, std::uint8_t byte, FILE* stream) {
  c.processor.spend(20);
  return std::fputc(byte, stream);
}

int get_byte(Libc&, FILE* stream) { return std::fgetc(stream); }

Size write_items(Libc& c, Address from, Size size, Size count, FILE* stream) {
  const auto bytes = c.source(from, size * count);
  c.processor.spend(20 + bytes.size());
  return bytes.empty() ? 0 : std::fwrite(bytes.data(), 1, bytes.size(), stream) / size;
}

Size read_items(Libc& c, Address to, Size size, Size count, FILE* stream) {
  const auto bytes = c.target(to, size * count);
  return bytes.empty() ? 0 : std::fread(bytes.data(), 1, bytes.size(), stream) / size;
}

Address read_line(Libc& c, Address to, int room, FILE* stream) {
  std::string line;
  while (Long(line.size()) + 1 < room && !line.ends_with('\n')) {
    const int byte = std::fgetc(stream);
    if (byte == EOF) break;
    line += static_cast<char>(byte);
  }
  if (line.empty() && room != 1) return 0;
  c.put_text(to, line);
  return to;
}

// The host's other descriptors are not the program's to use.
int standard_descriptor(int descriptor) {
  if (descriptor >= 0 && descriptor <= 2) return descriptor;
  throw LibraryStop{LibraryStop::Kind::Unsupported,
                    fmt::format("the simulator has no file descriptor {}", descriptor)};
}

Long write_directly(Libc& c, int descriptor, const void* bytes, Size size) {
  c.processor.spend(200 + size);
  return ::write(standard_descriptor(descriptor), bytes, size);
}

int set_buffering(Libc&, FILE* stream, Address /*buffer*/, unsigned mode) {
  constexpr int modes[] = {_IOFBF, _IOLBF, _IONBF};  // In the order of glibc's numbers.
  return mode < 3 ? std::setvbuf(stream, nullptr, modes[mode], BUFSIZ) : -1;
}

// The families of `printf` and `scanf`.

int print_to(Libc& c, FILE* stream, Text format, Arguments rest) {
  return put(c, stream, print_formatted(c, format, rest));
}

int print_into(Libc& c, Address to, Size size, Text format, Arguments rest) {
  const std::string text = print_formatted(c, format, rest);
  if (size != 0) c.put_text(to, Text(text).substr(0, std::min<Size>(size - 1, text.size())));
  return static_cast<int>(text.size());
}

// `Rest` is Arguments for the functions that take `...`, and VaList for those that begin with `v`.
template <class Rest>
struct Formatted {
  static int print(Libc& c, Text format, Rest rest) { return print_to(c, out(c), format, rest); }
  static int print_stream(Libc& c, FILE* stream, Text format, Rest rest) {
    return print_to(c, stream, format, rest);
  }
  static int print_string(Libc& c, Address to, Text format, Rest rest) {
    return print_into(c, to, UINT64_MAX, format, rest);
  }
  static int print_bounded(Libc& c, Address to, Size size, Text format, Rest rest) {
    return print_into(c, to, size, format, rest);
  }
  static int print_directly(Libc& c, int descriptor, Text format, Rest rest) {
    const std::string text = print_formatted(c, format, rest);
    return write_directly(c, descriptor, text.data(), text.size());
  }

  static int checked(Libc& c, int /*level*/, Text format, Rest rest) {
    return print_to(c, out(c), format, rest);
  }
  static int checked_stream(Libc& c, FILE* stream, int /*level*/, Text format, Rest rest) {
    return print_to(c, stream, format, rest);
  }
  static int checked_string(Libc& c, Address to, int /*level*/, Size room, Text format, Rest rest) {
    const int length = print_into(c, to, room, format, rest);
    require_room(length + Size{1}, room);
    return length;
  }
  static int checked_bounded(Libc& c, Address to, Size size, int /*level*/, Size room, Text format,
                             Rest rest) {
    require_room(size, room);
    return print_into(c, to, size, format, rest);
  }

  static int scan(Libc& c, Text format, Rest rest) {
    return scan_formatted(c, in(c), {}, format, rest);
  }
  static int scan_stream(Libc& c, FILE* stream, Text format, Rest rest) {
    return scan_formatted(c, stream, {}, format, rest);
  }
  static int scan_string(Libc& c, Text input, Text format, Rest rest) {
    return scan_formatted(c, nullptr, input, format, rest);
  }
};
using Dots = Formatted<Arguments>;
using Listed = Formatted<VaList>;

// clang-format off
constexpr LibraryFunction stdio_table[] = {
    {"printf",   plain<Dots::print>},          {"vprintf",   plain<Listed::print>},
    {"fprintf",  plain<Dots::print_stream>},   {"vfprintf",  plain<Listed::print_stream>},
    {"sprintf",  plain<Dots::print_string>},   {"vsprintf",  plain<Listed::print_string>},
    {"snprintf", plain<Dots::print_bounded>},  {"vsnprintf", plain<Listed::print_bounded>},
    {"dprintf",  plain<Dots::print_directly>}, {"vdprintf",  plain<Listed::print_directly>},
    {"scanf",    plain<Dots::scan>},           {"vscanf",    plain<Listed::scan>},
    {"fscanf",   plain<Dots::scan_stream>},    {"vfscanf",   plain<Listed::scan_stream>},
    {"sscanf",   plain<Dots::scan_string>},    {"vsscanf",   plain<Listed::scan_string>},
    {"__printf_chk",   plain<Dots::checked>},         {"__vprintf_chk",   plain<Listed::checked>},
    {"__fprintf_chk",  plain<Dots::checked_stream>},  {"__vfprintf_chk",  plain<Listed::checked_stream>},
    {"__sprintf_chk",  plain<Dots::checked_string>},  {"__vsprintf_chk",  plain<Listed::checked_string>},
    {"__snprintf_chk", plain<Dots::checked_bounded>}, {"__vsnprintf_chk", plain<Listed::checked_bounded>},

    {"puts",    [](Libc& c, Text text) { return put(c, out(c), std::string(text) + '\n'); }},
    {"fputs",   [](Libc& c, Text text, FILE* stream) { return put(c, stream, text) < 0 ? -1 : 1; }},
    {"putchar", [](Libc& c, std::uint8_t byte) { return put_byte(c, byte, out(c)); }},
    {"fputc", plain<put_byte>}, {"putc", plain<put_byte>}, {"fwrite", plain<write_items>},
    {"fflush",  [](Libc& c, Address file) { return std::fflush(file ? c.stream(file) : nullptr); }},
    {"setvbuf", plain<set_buffering>},
    {"setbuf",  [](Libc& c, FILE* stream, Address to) { set_buffering(c, stream, to, to ? 0 : 2); }},
    {"write",   [](Libc& c, int descriptor, Address from, Size size) {
       return write_directly(c, descriptor, c.source(from, size).data(), size);
     }},

    {"getchar", [](Libc& c) { return get_byte(c, in(c)); }},
    {"fgetc", plain<get_byte>},  {"getc", plain<get_byte>},
    {"fgets", plain<read_line>}, {"fread", plain<read_items>},
    {"ungetc", [](Libc&, int byte, FILE* stream) { return std::ungetc(byte, stream); }},
    {"feof",   [](Libc&, FILE* stream) { return std::feof(stream) != 0; }},
    {"ferror", [](Libc&, FILE* stream) { return std::ferror(stream) != 0; }},
};
// clang-format on

}  // namespace

std::span<const LibraryFunction> stdio_functions() { return stdio_table; }

}  // namespace rootwalk::simulator
