// The common part of the C library, for simulated programs.
//
// Each function is a door (target/x64/simulator/processor.h). It takes its arguments from where the
// x86-64 convention puts them, and reaches the program's memory only by checked accesses. So
// `strlen` of a stale pointer faults, as it does natively, and `long` has 64 bits on every host.
//
//     Library library(processor);
//     const Address puts = library.find("puts");  // For the linker.
//     library.exit(static_cast<int>(processor.call(main)));
//
// The three standard streams are the host's own, and there are no other files.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "target/x64/simulator/processor.h"

namespace rootwalk::simulator {

// The library maps its variables in the first of these ranges, and what `malloc` gives in the
// second. Nothing else may be mapped there.
inline constexpr Address library_variables_begin = doors_end;
inline constexpr Address library_variables_end = 0x30'0000;
inline constexpr Address malloc_begin = 0x5000'0000'0000;
inline constexpr Address malloc_end = 0x6000'0000'0000;

// Besides a Fault, the library ends a run by throwing one of these two. It flushes no stream.
struct Exit {
  int status = 0;
  bool flushes = true;  // Whether the streams are to be flushed, which `_exit` doesn't do.
};
struct LibraryStop {
  enum class Kind : std::uint8_t {
    Abort,        // SIGABRT: `abort`, a failed `assert`, or a bad `free`.
    Unsupported,  // Such as a `long double` for `printf`.
  };
  Kind kind = Kind::Abort;
  std::string message;  // A sentence without its full stop. Empty for a plain `abort`.
};

class Library {
 public:
  // `program` is the name that a failed `assert` gives.
  explicit Library(Processor& processor, std::string program = "program");
  ~Library();

  // The address of a function or a variable, or 0 if this library lacks it.
  Address find(std::string_view name);
  // Whether `find` would give a variable.
  static bool is_variable(std::string_view name);

  // As `atexit` does. Give it the program's destructors before `main` runs.
  void at_exit(Address function);
  // As `exit` does: calls those functions, the last first, and throws Exit.
  [[noreturn]] void exit(int status);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace rootwalk::simulator
