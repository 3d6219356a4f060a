// Writes IR as text: exactly, so that LLVM 22 reads it, or in brief, so that a person can.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ir/module.h"

namespace rootwalk::ir {

// Throws if the module holds something that LLVM has no spelling for.
std::string print(const Module& module);

std::string print_type(const Module& module, TypeId type);
std::string print_constant(const Module& module, ValueId constant);  // Without its type.
std::string global_name(const Module& module, GlobalId global);      // `@f`
// A name without its `%` or `@`, in quotes if it needs them.
std::string spell_name(std::string_view name);

// What a message calls a value: the input's name for the value that it stands for. So a relocation
// of `%obj` is `%obj`, and a base that the rewrite added for it is `%obj.base`. A constant is
// printed. Takes constant time.
std::string source_name(const Module& module, const Function& function, ValueId value);

enum class Style : std::uint8_t {
  Llvm,   // Exact.
  Brief,  // For pictures and narration: `ref` for references, short statepoints, no attributes.
};

// A unique name for each value and block of a function. Values removed by a pass keep their names,
// which the values that replace them may share.
struct LocalNames {
  Table<ValueId, std::string> values;
  Table<BlockId, std::string> blocks;
};
LocalNames choose_names(const Module& module, const Function& function);

// Prints a function, or any part of it, with the names that `choose_names` gives.
class FunctionPrinter {
 public:
  FunctionPrinter(const Module& module, const Function& function);

  std::string name(ValueId value) const;  // `%obj.relocated`; a constant is printed.
  std::string name(BlockId block) const;  // `%loop`
  std::string header(Style style) const;  // `define ...`, without the brace.
  std::string instruction(ValueId value, Style style) const;
  std::string text(Style style) const;  // The whole definition.

 private:
  class InstructionWriter;

  const Module& module_;
  const Function& function_;
  LocalNames names_;
  Table<ValueId, ValueId> statepoints_;  // See `statepoints_of_tokens`.
  bool has_token_pads_;                  // Whether landing pads are written with the type `token`.
};

}  // namespace rootwalk::ir
