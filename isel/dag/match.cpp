#include "isel/dag/match.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <utility>

#include "isel/dag/address.h"
#include "isel/dag/folding.h"
#include "isel/dag/pattern.h"
#include "isel/x86.h"

namespace rootwalk::isel {
namespace {

using machine::AddressKind;
using machine::Opcode;
using machine::Register;
using machine::Role;

// On x86-64, an instruction that computes a 32-bit result clears the rest of its register.
bool clears_upper_half(const Node& node) {
  const bool is_computed = (node.op >= Op::Add && node.op <= Op::ByteSwap) ||
                           node.op == Op::Compare || node.op == Op::Select;
  return node.kind == Kind::I32 && is_computed;
}

class Matcher {
 public:
  Matcher(Context& context, Dag& dag) : context_(context), dag_(dag) {}

  void run() {
    for (std::uint32_t index = dag_.size(); index-- > 0;) {
      root_ = NodeId{index};
      Node& node = dag_[root_];
      node.is_needed |= node.is_pinned;
      if (!node.is_needed || !node.is_instruction()) continue;
      if (node.op == Op::Machine) {
        node.operands = node.inputs;
        for (const Input& input : dag_.inputs(node.inputs)) dag_[input.node].is_needed = true;
        continue;
      }
      Pattern pattern{{.opcode = opcode_of(node.op), .size = size_of(node.kind)}};
      match(pattern);
      commit(root_, pattern);
    }
  }

 private:
  NodeId input(std::size_t index) const { return dag_.input(root_, index); }

  void commit(NodeId id, const Pattern& pattern) {
    const auto operands = std::span(pattern.operands).first(pattern.count);
    for (const Input& operand : operands) dag_[operand.node].is_needed = true;
    dag_[id].instruction = pattern.instruction;
    dag_[id].operands = dag_.add_operands(operands);
  }

  bool can_absorb(NodeId id, Op op) const { return isel::can_absorb(dag_, root_, id, op); }
  bool can_absorb_load(NodeId id, unsigned size) const {
    return isel::can_absorb_load(dag_, root_, id, size);
  }
  bool is_immediate(NodeId id) const {
    return dag_.is_constant(id) && bank_of(dag_.kind(id)) == machine::Bank::General &&
           fits_immediate(dag_[id].value);
  }

  // Chooses the operands for the root, and a better instruction than the plain one if there is.
  void match(Pattern& pattern) {
    const Node& root = dag_[root_];
    // SSE would insist that a 16-byte memory operand be aligned, so none is folded.
    const bool is_packed = root.kind == Kind::Bytes16 && root.inputs.count == 2;
    if (is_packed) pattern.instruction.opcode = packed_opcode_of(root.op);
    if (is_packed || root.op == Op::FAnd || root.op == Op::FXor) {
      pattern.instruction.source_size = root.size;
      pattern.add(input(0), Role::Tied);
      return pattern.add(input(1));
    }
    switch (root.op) {
      case Op::Add:
      case Op::Sub:
      case Op::Mul:
      case Op::And:
      case Op::Or:
      case Op::Xor:
      case Op::FAdd:
      case Op::FSub:
      case Op::FMul:
      case Op::FDiv:
        if (!match_shortcut(pattern)) match_binary(pattern);
        return;
      case Op::Shl:
      case Op::LShr:
      case Op::AShr:
      case Op::RotateLeft: return match_shift(pattern);
      case Op::MulHighUnsigned:
      case Op::MulHighSigned:
      case Op::UDiv:
      case Op::SDiv:
      case Op::URem:
      case Op::SRem:
        pattern.add(input(0), Role::Source, Register::Rax);
        return pattern.add(input(1));
      case Op::ByteSwap:
      case Op::FSqrt: return pattern.add(input(0), Role::Tied);
      case Op::ZeroExtend:
      case Op::SignExtend: return match_extension(pattern, input(0), root.size);
      case Op::IntToFloat:
      case Op::FloatToInt:
      case Op::FloatToFloat:
        pattern.instruction.source_size = size_of(dag_.kind(input(0)));
        return pattern.add(input(0));
      case Op::Compare: return match_flags(pattern, root_);
      case Op::Select:
        pattern.add(input(2), Role::Tied);
        pattern.add(input(1));
        return match_flags(pattern, input(0));
      case Op::Branch:
        pattern.instruction.immediate = static_cast<std::int32_t>(root.value);
        return match_flags(pattern, input(0));
      case Op::OutgoingAddress: return add_address(pattern, root_);
      case Op::Load: return match_load(pattern);
      case Op::Store: return match_store(pattern);
      case Op::Transition:
        pattern.instruction.opcode =
            root.value == 0 ? Opcode::TransitionStart : Opcode::TransitionEnd;
        return;
      default: return pattern.add(input(0));
    }
  }

  // The operand that may be an immediate or in memory.
  void add_last_source(Pattern& pattern, NodeId id) {
    if (!can_absorb_load(id, pattern.instruction.size)) {
      return add_constant_or_register(pattern, id);
    }
    add_address(pattern, dag_.input(id, 0));
  }

  // A floating-point constant is read from memory, but 0 is quicker to make in a register.
  void add_constant_or_register(Pattern& pattern, NodeId id) {
    if (is_immediate(id)) return pattern.set_immediate(dag_[id].value);
    const bool is_floating = bank_of(dag_.kind(id)) == machine::Bank::Sse;
    if (!is_floating || !dag_.is_constant(id) || dag_[id].value == 0) return pattern.add(id);
    pattern.instruction.address = {.kind = AddressKind::Literal,
                                   .id = context_.literal(dag_[id].value).id};
  }

  // If the order is free, what can be an immediate or a memory operand goes second.
  void match_binary(Pattern& pattern) {
    NodeId a = input(0);
    NodeId b = input(1);
    const unsigned size = pattern.instruction.size;
    const auto suits_second = [&](NodeId id) {
      return is_immediate(id) || can_absorb_load(id, size);
    };
    if (is_commutative(dag_[root_].op) && !suits_second(b) &&
        (suits_second(a) || dag_.is_constant(a))) {
      std::swap(a, b);
    }
    pattern.add(a);
    add_last_source(pattern, b);
    pattern.operands[0].role = role_of_first_source(pattern.instruction);
  }

  void match_shift(Pattern& pattern) {
    pattern.add(input(0), Role::Tied);
    if (!dag_.is_constant(input(1))) return pattern.add(input(1), Role::Source, Register::Rcx);
    pattern.set_immediate(dag_[input(1)].value & (8 * pattern.instruction.size - 1));
  }

  // Arithmetic that another instruction does in less: `lea`, `neg`, `not` and `movzx`.
  bool match_shortcut(Pattern& pattern) {
    const Op op = dag_[root_].op;
    const NodeId a = input(0);
    const NodeId b = input(1);
    const std::uint64_t number = dag_.is_constant(b) ? dag_.unsigned_value(b) : 0;
    Opcode& opcode = pattern.instruction.opcode;
    if (op == Op::Add) {
      const std::optional<AddressMatch> sum = match_lea(dag_, root_);
      if (!sum) return false;
      opcode = Opcode::Lea;
      pattern.add(*sum);
    } else if (op == Op::Mul && (number == 3 || number == 5 || number == 9)) {
      opcode = Opcode::Lea;
      const auto scale = static_cast<std::uint8_t>(number - 1);
      pattern.add(AddressMatch{.address = {AddressKind::Registers, scale}, .base = a, .index = a});
    } else if (op == Op::Sub && dag_.is_constant(a, 0)) {
      opcode = Opcode::Negate;
      pattern.add(b, Role::Tied);
    } else if (op == Op::Xor && dag_.is_constant(b, -1)) {
      opcode = Opcode::Not;
      pattern.add(a, Role::Tied);
    } else if (op == Op::And && (number == 0xFF || number == 0xFFFF || number == 0xFFFFFFFF)) {
      opcode = Opcode::ZeroExtend;
      match_extension(pattern, a, std::bit_width(number) / 8);
    } else {
      return false;
    }
    return true;
  }

  void match_extension(Pattern& pattern, NodeId source, unsigned size) {
    machine::Instruction& instruction = pattern.instruction;
    instruction.source_size = size;
    const bool is_with_zeros = instruction.opcode == Opcode::ZeroExtend;
    if (is_with_zeros && size == 4 && clears_upper_half(dag_[source])) {
      instruction.opcode = Opcode::Copy;
      return pattern.add(source);
    }
    // A load extends with zeros itself, so for that it may be of any size.
    const unsigned loaded = is_with_zeros ? dag_[source].size : size;
    if (!can_absorb_load(source, loaded)) return pattern.add(source);
    instruction.source_size = std::min(size, loaded);
    add_address(pattern, dag_.input(source, 0));
  }

  void match_load(Pattern& pattern) {
    if (dag_[root_].size < pattern.instruction.size) {
      pattern.instruction.opcode = Opcode::ZeroExtend;
      pattern.instruction.source_size = dag_[root_].size;
    }
    add_address(pattern, input(0));
  }

  void match_store(Pattern& pattern) {
    const unsigned size = dag_[root_].size;
    pattern.instruction.size = size;
    NodeId value = input(0);
    if (const NodeId change = find_change_in_place(value, input(1), size)) {
      pattern.instruction.opcode = opcode_of(dag_[value].op);
      value = change;
    }
    if (dag_.is_constant(value) && (size < 8 || is_immediate(value))) {
      pattern.set_immediate(sign_extend(dag_.unsigned_value(value), 8 * size));
    } else {
      pattern.add(value);
    }
    add_address(pattern, input(1));
  }

  // Reading, changing and writing back one place is one instruction. If `stored` is what was at
  // `address`, combined with some other value, returns that other value.
  NodeId find_change_in_place(NodeId stored, NodeId address, unsigned size) const {
    const Op op = dag_[stored].op;
    const bool works_in_memory =
        op == Op::Add || op == Op::Sub || op == Op::And || op == Op::Or || op == Op::Xor;
    if (!works_in_memory || !can_absorb(stored, op) || dag_.kind(stored) > Kind::I64) return {};
    const auto is_old_value = [&](NodeId id) {
      return can_absorb_load(id, size) && dag_.input(id, 0) == address;
    };
    const NodeId a = dag_.input(stored, 0);
    const NodeId b = dag_.input(stored, 1);
    if (is_old_value(a)) return b;
    return op != Op::Sub && is_old_value(b) ? a : NodeId{};
  }

  // Glues a compare to the root, and gives the root the condition to read from it.
  void match_flags(Pattern& reader, NodeId condition) {
    Pattern flags{{.opcode = Opcode::Test, .size = 4}};
    const Node& node = dag_[condition];
    if (node.op == Op::Compare && node.last_call == dag_[root_].last_call) {
      const bool is_only_reader = node.uses + (node.is_pinned ? 1 : 0) == 1;
      reader.instruction.condition = match_compare(flags, condition, is_only_reader);
    } else {
      flags.add(condition);
      flags.add(condition);
      reader.instruction.condition = Condition::NotEqual;
    }
    const NodeId glued =
        dag_.add({.op = Op::Machine, .is_needed = true, .origin = dag_[condition].origin});
    commit(glued, flags);
    dag_[root_].glue = glued;
  }

  // A compare is repeated for each of its readers, so only a lone reader may fold its inputs.
  Condition match_compare(Pattern& flags, NodeId compare, bool may_absorb) {
    NodeId a = dag_.input(compare, 0);
    NodeId b = dag_.input(compare, 1);
    Condition condition = dag_[compare].condition;
    const unsigned size = size_of(dag_.kind(a));
    flags.instruction.size = size;
    const bool is_floating = bank_of(dag_.kind(a)) == machine::Bank::Sse;
    flags.instruction.opcode = is_floating ? Opcode::FloatCompare : Opcode::Compare;

    if (!is_floating && may_absorb && can_absorb_load(a, size)) {
      if (is_immediate(b)) {
        flags.set_immediate(dag_[b].value);
        add_address(flags, dag_.input(a, 0));
        return condition;
      }
      std::swap(a, b);
      condition = mirrored(condition);
    }
    // `test` sets the flags as comparing with 0 does, and can apply a mask on the way.
    if (!is_floating && dag_.is_constant(b, 0)) {
      flags.instruction.opcode = Opcode::Test;
      const bool is_masked = may_absorb && can_absorb(a, Op::And);
      flags.add(is_masked ? dag_.input(a, 0) : a);
      add_constant_or_register(flags, is_masked ? dag_.input(a, 1) : a);
      return condition;
    }
    flags.add(a);
    if (may_absorb) {
      add_last_source(flags, b);
    } else {
      add_constant_or_register(flags, b);
    }
    return condition;
  }

  void add_address(Pattern& pattern, NodeId address) {
    pattern.add(match_address(context_, dag_, root_, address));
  }

  Context& context_;
  Dag& dag_;
  NodeId root_;  // The node being matched.
};

}  // namespace

void count_uses(Dag& dag) {
  for (std::uint32_t index = dag.size(); index-- > 0;) {
    const Node& node = dag[NodeId{index}];
    if (!node.is_pinned && node.uses == 0) continue;
    for (const Input& input : dag.inputs(node.inputs)) ++dag[input.node].uses;
  }
}

void match_instructions(Context& context, Dag& dag) { Matcher(context, dag).run(); }

}  // namespace rootwalk::isel
