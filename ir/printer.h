// Writes IR as text: exactly, so that LLVM 22 reads it, or in brief, so that a person can.
#pragma once

#include <cstdint>
#include <span>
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

// The input's name for the value that this one stands for. So a relocation of `%obj` is `%obj`, and
// a base that the rewrite added for it is `%obj.base`. A constant is printed. Takes constant time.
std::string input_name(const Module& module, const Function& function, ValueId value);
// What a message calls a value: that name, beside its variable's if it has one: `node (%call)`.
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

// ---- The pieces of text that the files of ir/print/ share ----

// operands.cpp

// With escapes, so that any bytes read back the same.
std::string in_quotes(std::string_view bytes);
std::string spell_type(const Module& module, TypeId type, Style style);
std::string spell_struct_body(const Module& module, const Type& type, Style style);
// ` addrspace(1)`, or nothing for address space 0.
std::string spell_address_space(std::uint32_t space);
// The suffix that tells an intrinsic's overloads apart: `p1`, `v2p1`, `i64`.
std::string mangle(const Module& module, TypeId type);
std::string spell_constant(const Module& module, ValueId constant, Style style);
std::string spell_typed_constant(const Module& module, ValueId constant, Style style);

// instructions.cpp

// Those of an instruction's annotations that LLVM allows on it.
Annotations printed_annotations(const Module& module, const Function& function, ValueId value);
// The declaration that a statepoint, gc.result or gc.relocate needs. Empty for other instructions.
std::string gc_intrinsic_declaration(const Module& module, const Function& function, ValueId value);
// Throws if the function does something that LLVM's text has no way to write.
void require_llvm_spelling(const Module& module, const Function& function);

// module.cpp. Each text is empty, or starts with a space.

std::string spell_convention(CallingConvention convention);
std::string spell_value_attributes(const Module& module, const Attributes& attributes);
std::string spell_function_attributes(const Module& module, const AttributeList& list);
// What follows `define` or `declare`, up to the function's attributes. A declaration has no names.
std::string spell_prototype(const Module& module, GlobalId function,
                            std::span<const std::string> parameter_names, Style style);

}  // namespace rootwalk::ir
