#include "target/x64/printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "ir/prose.h"
#include "target/x64/assembly.h"
#include "target/x64/instructions.h"

namespace rootwalk::machine {
namespace {

std::string with_offset(std::string terms, std::int64_t offset) {
  if (terms.empty()) return std::to_string(offset);
  if (offset == 0) return terms;
  const auto bits = static_cast<std::uint64_t>(offset);
  return fmt::format("{} {} {}", terms, offset < 0 ? '-' : '+', offset < 0 ? -bits : bits);
}

std::string address_text(std::string base, std::string_view index, unsigned scale,
                         std::int64_t offset) {
  if (!index.empty()) {
    append(base, scale == 1 ? std::string(index) : fmt::format("{}*{}", index, scale), " + ");
  }
  return "[" + with_offset(std::move(base), offset) + "]";
}

std::string_view size_name(unsigned size) {
  constexpr std::string_view names[] = {"byte", "word", "dword", "qword", "xmmword"};
  return names[std::countr_zero(size | 16)];
}

// With its condition, and its sizes in bits: `add.32`, `set.ne`, `sext.8to32`.
std::string operation(const Instruction& instruction) {
  std::string text(name(instruction.opcode));
  if (info(instruction.opcode).has(OpcodeInfo::reads_flags)) {
    text += fmt::format(".{}", name(instruction.condition));
  }
  if (instruction.opcode == Opcode::AtomicUpdate) {
    text += fmt::format(".{}", info(static_cast<ir::Update>(instruction.immediate)).name);
  }
  if (instruction.source_size != 0) {
    return text + fmt::format(".{}to{}", 8 * instruction.source_size, 8 * instruction.size);
  }
  return instruction.size == 8 ? text : text + fmt::format(".{}", 8 * instruction.size);
}

// Memory needs its size spelled out only where no register or mnemonic gives it.
bool needs_memory_size(const Assembly& assembly) {
  const auto& [first, second, third] = assembly.arguments;
  if (second.kind == Argument::Kind::Register) return false;
  if (first.kind != Argument::Kind::Register || second.kind != Argument::Kind::Memory) return true;
  if (bank_of(first.reg) == Bank::General) return first.size != second.size;
  return assembly.mnemonic.starts_with("cvtsi2");
}

class Printer {
 public:
  Printer(const ir::Module& module, const Function& function)
      : module_(module), function_(function) {}

  std::string virtual_instruction(BlockId block, const Instruction& instruction) const;
  std::string assembly_text(const Assembly& assembly) const;

 private:
  std::string symbol_name(std::uint32_t id) const {
    return name(module_, function_.symbols[SymbolId{id}]);
  }
  std::string literal_name(std::uint32_t id) const {
    return fmt::format("literal({:#x})", function_.literals[id]);
  }

  // Before allocation.

  std::string value_name(VirtualId value) const {
    const Recipe& recipe = function_.virtuals[value].recipe;
    switch (recipe.kind) {
      case Recipe::Kind::None: break;
      case Recipe::Kind::Number: return std::to_string(recipe.value);
      case Recipe::Kind::Literal: return literal_name(recipe.id);
      case Recipe::Kind::Vector: return vector_name(function_, recipe.id);
      case Recipe::Kind::Symbol: return with_offset(symbol_name(recipe.id), recipe.value);
      case Recipe::Kind::Slot: return with_offset("&" + name(SlotId{recipe.id}), recipe.value);
    }
    return name(value);
  }

  std::string edge_text(const Edge& edge) const {
    const std::string arguments = comma_separated(
        function_.arguments(edge), [&](VirtualId value) { return value_name(value); });
    return name(edge.target) + (arguments.empty() ? "" : "(" + arguments + ")");
  }

  std::string virtual_address(const Address& address, std::string base,
                              std::string_view index) const {
    switch (address.kind) {
      case AddressKind::None: return "";
      case AddressKind::Registers: break;
      case AddressKind::Slot: base = name(SlotId{address.id}); break;
      case AddressKind::Symbol: base = symbol_name(address.id); break;
      case AddressKind::Literal: base = literal_name(address.id); break;
      case AddressKind::Outgoing: base = "outgoing"; break;
    }
    return address_text(std::move(base), index, address.scale, address.offset);
  }

  // After allocation.

  std::string memory_text(const Argument& memory) const {
    std::string base;
    switch (memory.anchor) {
      case Anchor::None: base = memory.reg == no_register ? "" : name(memory.reg); break;
      case Anchor::Symbol: base = symbol_name(memory.id); break;
      case Anchor::GotEntry: base = fmt::format("got({})", symbol_name(memory.id)); break;
      case Anchor::ThreadPointer: return "fs:[0]";
      case Anchor::ThreadOffset: base = fmt::format("tpoff({})", symbol_name(memory.id)); break;
      case Anchor::FarAddress:
        return fmt::format("[got({}{:+})]", symbol_name(memory.id), memory.value);
      case Anchor::Literal:
        base = memory.size == 16 ? vector_name(function_, memory.id) : literal_name(memory.id);
        break;
      case Anchor::JumpTable: base = fmt::format("table{}", memory.id); break;
    }
    const std::string_view index = memory.index == no_register ? "" : name(memory.index);
    return address_text(std::move(base), index, memory.scale, memory.value);
  }

  std::string argument_text(const Argument& argument, bool with_size) const {
    switch (argument.kind) {
      case Argument::Kind::None: break;
      case Argument::Kind::Register: return std::string(name(argument.reg, argument.size));
      case Argument::Kind::Immediate: return std::to_string(argument.value);
      case Argument::Kind::Symbol: return symbol_name(argument.id);
      case Argument::Kind::Block: return name(BlockId{argument.id});
      case Argument::Kind::Memory:
        if (!with_size || argument.size == 0) return memory_text(argument);
        return fmt::format("{} {}", size_name(argument.size), memory_text(argument));
    }
    return "";
  }

  const ir::Module& module_;
  const Function& function_;
};

// `results = operation sources`
std::string Printer::virtual_instruction(BlockId block, const Instruction& instruction) const {
  std::string results, sources, base, index;
  if (instruction.call && function_.calls[instruction.call].callee) {
    sources = symbol_name(function_.calls[instruction.call].callee.index);
  }
  for (const Operand& operand : function_.operands(instruction)) {
    std::string text = value_name(operand.value);
    if (operand.reg != no_register) text += fmt::format(":{}", name(operand.reg));
    switch (operand.role) {
      case Role::Result: append(results, text); break;
      case Role::Source:
      case Role::Tied:
      case Role::Callee: append(sources, text); break;
      case Role::Base: base = text; break;
      case Role::Index: index = text; break;
      case Role::InSlot:
      case Role::Preserved:
      case Role::Anywhere: break;  // These are shown with the statepoint's record.
    }
  }
  // Memory that is written comes first, as a result would.
  std::string memory = virtual_address(instruction.address, base, index);
  if (results.empty() && info(instruction.opcode).has(OpcodeInfo::writes_memory)) {
    std::swap(sources, memory);
  }
  append(sources, memory);
  if (instruction.has_immediate) append(sources, std::to_string(instruction.immediate));
  if (instruction.opcode == Opcode::TransitionStart) append(sources, "start");
  if (instruction.opcode == Opcode::TransitionEnd) append(sources, "end");
  if (is_terminator(instruction)) {
    for (const Edge& edge : function_.successors(block)) append(sources, edge_text(edge));
  }
  const RecordKind record =
      instruction.call ? function_.calls[instruction.call].record_kind : RecordKind::Statepoint;
  append(results,
         record == RecordKind::StackMap     ? "stackmap"
         : record == RecordKind::PatchPoint ? "patchpoint"
                                            : operation(instruction),
         " = ");
  append(results, sources, " ");
  return results;
}

std::string Printer::assembly_text(const Assembly& assembly) const {
  if (assembly.kind == Assembly::Kind::LoopTop) return "1:";
  if (assembly.kind == Assembly::Kind::LoopBack) {
    return fmt::format("j{} 1b", name(assembly.condition));
  }
  std::string text =
      (assembly.kind == Assembly::Kind::Locked ? "lock " : "") + mnemonic_of(assembly);
  std::string arguments;
  for (const Argument& argument : assembly.arguments) {
    append(arguments, argument_text(argument, needs_memory_size(assembly)));
  }
  append(text, arguments, " ");
  return text;
}

}  // namespace

std::string print(const ir::Module& module, const Function& function, BlockId block,
                  const Instruction& instruction) {
  const Printer printer(module, function);
  if (!function.is_allocated) return printer.virtual_instruction(block, instruction);

  BlockId next_block;
  if (is_terminator(instruction)) {
    const auto place = std::ranges::find(function.layout, block);
    if (function.layout.end() - place > 1) next_block = place[1];
  }
  std::vector<Assembly> code;
  expand({module, function, block, next_block}, instruction, code);
  std::string text;
  for (const Assembly& assembly : code) append(text, printer.assembly_text(assembly), "; ");
  return text;
}

}  // namespace rootwalk::machine
