// What the library's files share: its state, and the way that a function is written.
//
// A function is a row of a table, with ordinary parameters and an ordinary result:
//
//     {"strlen", [](Libc&, Text text) { return text.size(); }}
//
// Their types say which registers they are in. A Text is a pointer, followed to its string; a
// last parameter of the type Arguments stands for `...`.
#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "simulator/library/library.h"

namespace rootwalk::simulator {

using Size = std::uint64_t;
using Long = std::int64_t;
using Text = std::string_view;  // A zero byte follows it, unless it was cut short.
__extension__ using Int128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

// Where the variables are.
namespace variable {
inline constexpr Address streams = library_variables_begin;  // `stdin`, `stdout` and `stderr`.
inline constexpr Address error_number = streams + 3 * 8;
inline constexpr Address character_tables = streams + 0x100;  // Three, each after a pointer to it.
inline constexpr Size character_table_bytes = 0x800;
inline constexpr Address files = character_tables + 3 * character_table_bytes;  // Three `FILE`s.
inline constexpr Size file_bytes = 0x100;
inline constexpr Address end = files + 3 * file_bytes;
}  // namespace variable

// Linux's values for `errno`.
enum class ErrorNumber : std::int32_t {
  None = 0,
  NoMemory = 12,
  Invalid = 22,
  Domain = 33,
  Range = 34
};

// In malloc.cpp. Its records are the host's, so no bug of the program's can damage them.
class Allocator {
 public:
  explicit Allocator(Memory& memory) : memory_(memory) {}

  Address allocate(Size size, Size alignment = 16);  // 0 if that would pass the limit.
  // These stop the run unless the block is in use. `function` is blamed.
  Size size_of(Address block, std::string_view function) const;
  void release(Address block, std::string_view function);

 private:
  struct Block {
    Size size = 0;
    bool is_free = false;
  };
  Address map(Size size, Size alignment);

  Memory& memory_;
  std::unordered_map<Address, Block> blocks_;
  std::unordered_map<Size, std::vector<Address>> free_;
  Address next_ = 0, chunk_end_ = 0;  // What is left of the chunk that small blocks are cut from.
  Address unmapped_ = malloc_begin;
  Size total_ = 0;
};

struct Library::State {
  Processor& processor;
  std::string program;
  Memory& memory = processor.memory();
  Allocator allocator{memory};
  std::map<std::string_view, Address> doors;
  std::vector<std::pair<Address, Address>> exit_handlers;  // Each with its argument.
  std::vector<std::uint32_t> random;                       // The last numbers that `rand` made.
  Address rest_of_tokens = 0;                              // For `strtok`.

  // Checked accesses, which charge the budget as instructions that did the work would.
  std::span<const std::uint8_t> source(Address address, Size size) {
    return charged(memory.readable(address, size));
  }
  std::span<std::uint8_t> target(Address address, Size size) {
    return charged(memory.writable(address, size));
  }
  Text text(Address address, Size most = UINT64_MAX) {
    return charged(memory.string(address, most));
  }
  template <class Bytes>
  Bytes charged(Bytes bytes) {
    processor.spend(1 + bytes.size() / 64);
    return bytes;
  }

  Address copy(Address to, Address from, Size size);  // As `memmove`.
  Address put_text(Address to, Text text);            // With a zero byte. Returns that one's place.
  void set_error(ErrorNumber number) { memory.write(variable::error_number, number); }
  std::FILE* stream(Address file) const;
  [[noreturn]] void exit(int status);
};
using Libc = Library::State;

struct VaList;

// The arguments that are not yet taken. The first six integers and the first eight floating-point
// numbers are in registers, and the others on the stack.
class Arguments {
 public:
  explicit Arguments(Libc& libc) : libc_(libc), stack_(libc.processor[Register::Rsp] + 8) {}
  // Those of a `va_list`, for which the function that began it has saved the registers in memory.
  Arguments(Libc& libc, Address list);

  template <class T>
  T take() {
    if constexpr (std::is_same_v<T, Arguments>) {
      return *this;
    } else if constexpr (std::is_same_v<T, VaList>) {
      return T{{libc_, integer()}};
    } else if constexpr (std::is_same_v<T, Text>) {
      return libc_.text(integer());
    } else if constexpr (std::is_same_v<T, std::FILE*>) {
      return libc_.stream(integer());
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(floating());
    } else if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(floating()));
    } else {
      const Unsigned128 low = integer();
      return static_cast<T>(sizeof(T) == 16 ? Unsigned128{integer()} << 64 | low : low);
    }
  }

 private:
  std::uint64_t integer();
  std::uint64_t floating();
  std::uint64_t from_stack() { return libc_.memory.read<std::uint64_t>((stack_ += 8) - 8); }

  Libc& libc_;
  Address stack_ = 0;
  Address saved_ = 0;
  unsigned integers_ = 0, floats_ = 0;  // How many registers of each kind are used up.
};

struct VaList : Arguments {};

template <class T>
void set_result(Processor& processor, T result) {
  if constexpr (std::is_floating_point_v<T>) {
    std::memcpy(&processor[Register::Xmm0], &result, sizeof result);
  } else {
    processor[Register::Rax] = static_cast<std::uint64_t>(result);
    if constexpr (sizeof(T) == 16) processor[Register::Rdx] = result >> 64;
  }
}

template <class Result, class... Parameters>
void call_with_arguments(Libc& libc, Result (*function)(Libc&, Parameters...)) {
  [[maybe_unused]] Arguments arguments(libc);
  // Braces take them from left to right.
  const std::tuple<Libc&, Parameters...> taken{libc, arguments.take<Parameters>()...};
  if constexpr (std::is_void_v<Result>) {
    std::apply(function, taken);
  } else {
    set_result(libc.processor, std::apply(function, taken));
  }
}

// Lets a named function stand in a row, where a lambda would.
template <auto function>
struct Plain {
  constexpr auto operator+() const { return function; }
};
template <auto function>
inline constexpr Plain<function> plain;

struct LibraryFunction {
  template <class Lambda>
  constexpr LibraryFunction(std::string_view name, Lambda /*function*/)
      : name(name), run([](Libc& libc) { call_with_arguments(libc, +Lambda{}); }) {}

  std::string_view name;
  void (*run)(Libc& libc);
};

// Each is in the file of its name.
std::span<const LibraryFunction> stdio_functions();
std::span<const LibraryFunction> string_functions();
std::span<const LibraryFunction> malloc_functions();
std::span<const LibraryFunction> math_functions();
void fill_character_tables(Memory& memory);  // In string.cpp.

// In formats.cpp. What `printf` prints; and `scanf`, of a stream or, if that is null, of `input`.
std::string print_formatted(Libc& libc, Text format, Arguments arguments);
int scan_formatted(Libc& libc, std::FILE* stream, Text input, Text format, Arguments arguments);

// What the `_chk` functions of _FORTIFY_SOURCE add to the plain ones.
inline void require_room(Size needed, Size room) {
  if (needed > room) throw LibraryStop{LibraryStop::Kind::Abort, "buffer overflow detected"};
}

}  // namespace rootwalk::simulator
