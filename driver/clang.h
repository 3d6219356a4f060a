// An input in C or in bitcode. The user's clang or llvm-dis turns it into IR as text, and from
// there on it is like any other input.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace rootwalk::driver {

// By its name, as for any C compiler.
bool is_c_file(std::string_view path);

// Throws if the name is that of a file in C++.
void refuse_cxx_file(std::string_view path);

// What clang can't write, and each function of a C file gets.
inline constexpr std::string_view strategy_for_c = "statepoint-example";

struct Translation {
  std::string messages;  // clang's errors and warnings, as it printed them.
  std::string failure;   // Our own message, if there is no IR.
  std::string ir;
};

// The flags come after ours, and so prevail. Throws if there is no clang.
Translation translate_c(const std::string& path, std::span<const std::string> flags,
                        std::uint32_t seconds = 600);

// By what it holds, whatever it is called.
bool is_bitcode(std::string_view bytes);

// The name is for messages. Throws if there is no llvm-dis that can read it.
std::string disassemble(const std::string& name, std::string bitcode);

}  // namespace rootwalk::driver
