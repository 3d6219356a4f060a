// Writes IR as text that LLVM 22 reads.
#pragma once

#include <string>

#include "ir/module.h"

namespace rootwalk::ir {

// Throws if the module holds something that LLVM has no spelling for.
std::string print(const Module& module);

std::string print_type(const Module& module, TypeId type);
std::string print_constant(const Module& module, ValueId constant);  // Without its type.
std::string global_name(const Module& module, GlobalId global);      // `@f`

// The name, as the input wrote it, of the value that `value` stands for: `%obj`. For messages;
// takes constant time. A constant is printed.
std::string source_name(const Module& module, const Function& function, ValueId value);

enum class Style : std::uint8_t {
  Llvm,   // Exact.
  Brief,  // For pictures and narration: `ref` for references, short statepoints, no attributes.
};

// Gives each value and block of a function a unique name, and prints with those names. Values
// removed by a pass keep their names, which the values that replace them may share.
class FunctionPrinter {
 public:
  FunctionPrinter(const Module& module, const Function& function);

  std::string name(ValueId value) const;  // `%obj.relocated`; a constant is printed.
  std::string name(BlockId block) const;  // `%loop`
  std::string header(Style style) const;  // `define ...`, without the brace.
  std::string instruction(ValueId value, Style style) const;
  std::string text(Style style) const;  // The whole definition.

 private:
  friend class InstructionWriter;

  void choose_names();

  const Module& module_;
  const Function& function_;
  Table<ValueId, std::string> value_names_;
  Table<BlockId, std::string> block_names_;
  Table<ValueId, ValueId> statepoints_;  // Of tokens.
  bool has_token_pads_;
};

}  // namespace rootwalk::ir
