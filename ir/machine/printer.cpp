#include "ir/machine/printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "ir/machine/assembly.h"
#include "ir/printer.h"

namespace rootwalk::machine {
namespace {

// Appends an item to a list.
void join(std::string& list, std::string_view separator, std::string_view item) {
  if (!list.empty() && !item.empty()) list += separator;
  list += item;
}

std::string with_offset(std::string terms, std::int64_t offset) {
  if (terms.empty()) return std::to_string(offset);
  if (offset == 0) return terms;
  const auto bits = static_cast<std::uint64_t>(offset);
  return fmt::format("{} {} {}", terms, offset < 0 ? '-' : '+', offset < 0 ? -bits : bits);
}

std::string address_text(std::string base, std::string_view index, unsigned scale,
                         std::int64_t offset) {
  if (!index.empty()) {
    join(base, " + ", scale == 1 ? std::string(index) : fmt::format("{}*{}", index, scale));
  }
  return "[" + with_offset(std::move(base), offset) + "]";
}

std::string_view size_name(unsigned size) {
  constexpr std::string_view names[] = {"byte", "word", "dword", "qword", "xmmword"};
  return names[std::countr_zero(size | 16)];
}

std::string block_name(BlockId block) { return fmt::format("bb{}", block.index); }
std::string slot_name(SlotId slot) { return fmt::format("slot{}", slot.index); }

class Printer {
 public:
  Printer(const ir::Module& module, const Function& function)
      : module_(module), function_(function), source_(module.functions[function.origin]) {}

  std::string instruction(BlockId block, BlockId next_block, const Instruction& instruction) const {
    if (!function_.is_allocated) return virtual_instruction(block, instruction);
    std::vector<Assembly> code;
    expand({module_, function_, block, next_block}, instruction, code);
    std::string text;
    for (const Assembly& assembly : code) join(text, "; ", assembly_text(assembly));
    return text;
  }

  std::string whole() const {
    std::string text = ir::global_name(module_, source_.global) + ":\n";
    const std::vector<BlockId>& layout = function_.layout;
    for (std::size_t i = 0; i < layout.size(); ++i) {
      const BlockId block = layout[i];
      const BlockId next_block = i + 1 < layout.size() ? layout[i + 1] : BlockId{};
      text += block_name(block) + value_list(function_.parameters(block)) + ":\n";
      for (const Instruction& each : function_.instructions(block)) {
        const std::string code = instruction(block, next_block, each);
        if (code.empty()) continue;
        const std::string origin = source_name(each.origin);
        text += origin.empty() ? fmt::format("  {}\n", code)
                               : fmt::format("  {:<44}  # {}\n", code, origin);
        if (each.call && function_.calls[each.call].has_record) text += record(each);
      }
    }
    return text;
  }

 private:
  std::string symbol_name(std::uint32_t id) const {
    return name(module_, function_.symbols[SymbolId{id}]);
  }
  std::string literal_name(std::uint32_t id) const {
    return fmt::format("literal({:#x})", function_.literals[id]);
  }
  std::string source_name(ir::ValueId value) const {
    if (!value || (value.is_local() && !source_[source_[value].origin].name)) return "";
    return ir::source_name(module_, source_, value);
  }

  // Before allocation.

  std::string value_name(VirtualId value) const {
    const Recipe& recipe = function_.virtuals[value].recipe;
    switch (recipe.kind) {
      case Recipe::Kind::None: break;
      case Recipe::Kind::Number: return std::to_string(recipe.value);
      case Recipe::Kind::Literal: return literal_name(recipe.id);
      case Recipe::Kind::Symbol: return with_offset(symbol_name(recipe.id), recipe.value);
      case Recipe::Kind::Slot: return with_offset("&" + slot_name(SlotId{recipe.id}), recipe.value);
    }
    return fmt::format("v{}", value.index);
  }

  std::string value_list(std::span<const VirtualId> values) const {
    if (values.empty() || function_.is_allocated) return "";
    std::string list;
    for (const VirtualId value : values) join(list, ", ", value_name(value));
    return "(" + list + ")";
  }

  std::string virtual_address(const Address& address, std::string base,
                              std::string_view index) const {
    switch (address.kind) {
      case AddressKind::None: return "";
      case AddressKind::Registers: break;
      case AddressKind::Slot: base = slot_name(SlotId{address.id}); break;
      case AddressKind::Symbol: base = symbol_name(address.id); break;
      case AddressKind::Literal: base = literal_name(address.id); break;
      case AddressKind::Outgoing: base = "outgoing"; break;
    }
    return address_text(std::move(base), index, address.scale, address.offset);
  }

  std::string operation(const Instruction& instruction) const {
    const Opcode opcode = instruction.opcode;
    std::string text(mnemonic(opcode));
    if (opcode == Opcode::SetIf || opcode == Opcode::ConditionalMove || opcode == Opcode::Branch) {
      text += fmt::format(".{}", name(instruction.condition));
    }
    if (instruction.source_size != 0) text += fmt::format(".{}to", 8 * instruction.source_size);
    if (instruction.source_size != 0 || instruction.size != 8) {
      text += fmt::format("{}{}", instruction.source_size != 0 ? "" : ".", 8 * instruction.size);
    }
    return text;
  }

  std::string virtual_instruction(BlockId block, const Instruction& instruction) const {
    std::string results, sources, base, index;
    if (instruction.call && function_.calls[instruction.call].callee) {
      sources = symbol_name(function_.calls[instruction.call].callee.index);
    }
    for (const Operand& operand : function_.operands(instruction)) {
      std::string text = value_name(operand.value);
      if (operand.reg != Register::None) text += fmt::format(":{}", name(operand.reg));
      if (operand.role == Role::Result) join(results, ", ", text);
      if (operand.role == Role::Base) base = text;
      if (operand.role == Role::Index) index = text;
      if (operand.role == Role::Source || operand.role == Role::Tied ||
          operand.role == Role::Callee) {
        join(sources, ", ", text);
      }
    }
    std::string memory = virtual_address(instruction.address, base, index);
    const bool writes_memory = results.empty() && instruction.opcode != Opcode::Compare &&
                               instruction.opcode != Opcode::FloatCompare;
    if (writes_memory) std::swap(sources, memory);
    join(sources, ", ", memory);
    if (instruction.has_immediate) join(sources, ", ", std::to_string(instruction.immediate));
    if (instruction.is_terminator()) {
      for (const Edge& edge : function_.successors(block)) {
        join(sources, ", ", block_name(edge.target) + value_list(function_.arguments(edge)));
      }
    }
    join(results, " = ", operation(instruction));
    join(results, " ", sources);
    return results;
  }

  // After allocation.

  std::string memory_text(const Argument& memory) const {
    std::string base;
    switch (memory.anchor) {
      case Anchor::None: base = memory.reg == Register::None ? "" : name(memory.reg); break;
      case Anchor::Symbol: base = symbol_name(memory.id); break;
      case Anchor::GotEntry: base = fmt::format("got({})", symbol_name(memory.id)); break;
      case Anchor::Literal: base = literal_name(memory.id); break;
      case Anchor::JumpTable: base = fmt::format("table{}", memory.id); break;
    }
    const std::string_view index = memory.index == Register::None ? "" : name(memory.index);
    return address_text(std::move(base), index, memory.scale, memory.value);
  }

  std::string argument_text(const Argument& argument, bool with_size) const {
    switch (argument.kind) {
      case Argument::Kind::None: break;
      case Argument::Kind::Register: return std::string(name(argument.reg, argument.size));
      case Argument::Kind::Immediate: return std::to_string(argument.value);
      case Argument::Kind::Symbol: return symbol_name(argument.id);
      case Argument::Kind::Block: return block_name(BlockId{argument.id});
      case Argument::Kind::Memory:
        if (!with_size || argument.size == 0) return memory_text(argument);
        return fmt::format("{} {}", size_name(argument.size), memory_text(argument));
    }
    return "";
  }

  std::string assembly_text(const Assembly& assembly) const {
    const Mnemonic mnemonic = assembly.mnemonic;
    std::string text(name(mnemonic));
    if (mnemonic >= Mnemonic::Set && mnemonic <= Mnemonic::J) text += name(assembly.condition);
    // Memory needs its size spelled out only where no register or mnemonic gives it.
    const auto& [first, second, third] = assembly.arguments;
    const bool with_size =
        (first.kind != Argument::Kind::Register || second.kind != Argument::Kind::Memory ||
         (bank_of(first.reg) == Bank::General && first.size != second.size) ||
         mnemonic == Mnemonic::Cvtsi2ss || mnemonic == Mnemonic::Cvtsi2sd) &&
        second.kind != Argument::Kind::Register;
    std::string arguments;
    for (const Argument& argument : assembly.arguments) {
      join(arguments, ", ", argument_text(argument, with_size));
    }
    join(text, " ", mnemonic == Mnemonic::J && arguments.empty() ? "1b" : arguments);
    return text;
  }

  // Records.

  std::string slot_address(SlotId slot, std::int64_t offset) const {
    if (!function_.is_allocated) return with_offset(slot_name(slot), offset);
    const FrameAddress address = function_.frame.address_of(slot);
    return with_offset(std::string(name(address.base)), address.offset + offset);
  }

  std::string place_of(const Instruction& call, const Recorded& recorded) const {
    switch (recorded.kind) {
      case Recorded::Kind::Constant: return std::to_string(recorded.value);
      case Recorded::Kind::SlotAddress: return slot_address(recorded.slot, recorded.value);
      case Recorded::Kind::InSlot: return "[" + slot_address(recorded.slot, recorded.value) + "]";
      case Recorded::Kind::Operand: break;
    }
    const Operand& operand = function_.operands(call)[recorded.value];
    if (!function_.is_allocated) return value_name(operand.value);
    if (operand.reg != Register::None) return std::string(name(operand.reg));
    const Virtual& value = function_.virtuals[operand.value];
    return "[" + slot_address(value.slot, value.slot_offset) + "]";
  }

  std::string record(const Instruction& instruction) const {
    const Call& call = function_.calls[instruction.call];
    const auto describe = [&](const Recorded& recorded) {
      std::string text = recorded.origin.is_local() ? source_name(recorded.origin) : "";
      join(text, " at ", place_of(instruction, recorded));
      return text;
    };
    std::string text = fmt::format("      # record {:#x}\n", call.id);
    for (const Recorded& value : function_.recorded[call.deopt]) {
      text += fmt::format("      #   deopt {}\n", describe(value));
    }
    const std::span<const Recorded> pairs = function_.recorded[call.pairs];
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      const std::string base = describe(pairs[i]);
      const std::string derived = describe(pairs[i + 1]);
      text += base == derived ? fmt::format("      #   base {}\n", base)
                              : fmt::format("      #   derived {}, of {}\n", derived, base);
    }
    for (const Recorded& cell : function_.recorded[call.cells]) {
      text += fmt::format("      #   cell {}\n", describe(cell));
    }
    return text;
  }

  const ir::Module& module_;
  const Function& function_;
  const ir::Function& source_;
};

}  // namespace

std::string_view mnemonic(Opcode opcode) {
  // clang-format off
  static constexpr std::string_view names[] = {
      "copy", "move", "spill", "reload", "materialize", "movebits",
      "load", "store", "zext", "sext", "lea",
      "add", "sub", "and", "or", "xor", "imul", "shl", "shr", "sar", "rol", "neg", "not", "bswap",
      "bsf", "bsr", "mulwide", "imulwide", "div", "idiv",
      "cmp", "test", "set", "cmov",
      "fadd", "fsub", "fmul", "fdiv", "fand", "fxor", "fsqrt", "fcmp", "itof", "ftoi", "ftof",
      "join", "high",
      "entry", "prologue", "landingpad", "call", "transition", "fence", "growstack", "savestack",
      "restorestack", "trap",
      "jump", "branch", "jumptable", "ret", "tailcall", "unreachable"};
  // clang-format on
  static_assert(std::size(names) == static_cast<std::size_t>(Opcode::Unreachable) + 1);
  return names[static_cast<std::size_t>(opcode)];
}

std::string_view name(Condition condition) {
  static constexpr std::string_view names[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                               "s", "ns", "p", "np", "l", "ge", "le", "g"};
  return names[static_cast<std::size_t>(condition)];
}

std::string name(const ir::Module& module, const Symbol& symbol) {
  return symbol.global ? ir::global_name(module, symbol.global) : "@" + symbol.library_name;
}

std::string print(const ir::Module& module, const Function& function, BlockId block,
                  const Instruction& instruction) {
  BlockId next_block;
  if (function.is_allocated && instruction.is_terminator()) {
    const auto place = std::ranges::find(function.layout, block);
    if (function.layout.end() - place > 1) next_block = place[1];
  }
  return Printer(module, function).instruction(block, next_block, instruction);
}

std::string print(const ir::Module& module, const Function& function) {
  return Printer(module, function).whole();
}

}  // namespace rootwalk::machine
