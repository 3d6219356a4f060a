#include "isel/dag/match.h"

#include <array>
#include <utility>

#include "isel/x86.h"

namespace rootwalk::isel {
namespace {

using machine::AddressKind;
using machine::Opcode;
using machine::Register;
using machine::Role;

// base + index * scale + offset, where the base may be a slot, a symbol or the outgoing arguments.
struct AddressMatch {
  machine::Address address{.kind = AddressKind::Registers};
  NodeId base;
  NodeId index;
  unsigned operations = 0;  // The additions and shifts that it covers.

  bool has_base() const { return base || address.kind != AddressKind::Registers; }
};

// An instruction being put together.
struct Pattern {
  machine::Instruction instruction;
  std::array<Input, 4> operands;
  std::size_t count = 0;

  void add(NodeId node, Role role = Role::Source, Register reg = Register::None) {
    operands[count++] = {node, role, reg};
  }
};

Opcode opcode_of(Op op) {
  switch (op) {
    case Op::Add: return Opcode::Add;
    case Op::Sub: return Opcode::Sub;
    case Op::Mul: return Opcode::Multiply;
    case Op::And: return Opcode::And;
    case Op::Or: return Opcode::Or;
    case Op::Xor: return Opcode::Xor;
    case Op::Shl: return Opcode::ShiftLeft;
    case Op::LShr: return Opcode::ShiftRight;
    case Op::AShr: return Opcode::ShiftRightSigned;
    case Op::RotateLeft: return Opcode::RotateLeft;
    case Op::MulHighUnsigned: return Opcode::MultiplyWide;
    case Op::MulHighSigned: return Opcode::MultiplyWideSigned;
    case Op::UDiv:
    case Op::URem: return Opcode::Divide;
    case Op::SDiv:
    case Op::SRem: return Opcode::DivideSigned;
    case Op::ByteSwap: return Opcode::ByteSwap;
    case Op::ScanForward: return Opcode::ScanForward;
    case Op::ScanReverse: return Opcode::ScanReverse;
    case Op::ZeroExtend: return Opcode::ZeroExtend;
    case Op::SignExtend: return Opcode::SignExtend;
    case Op::MoveBits: return Opcode::MoveBits;
    case Op::Compare: return Opcode::SetIf;
    case Op::Select: return Opcode::ConditionalMove;
    case Op::FAdd: return Opcode::FloatAdd;
    case Op::FSub: return Opcode::FloatSub;
    case Op::FMul: return Opcode::FloatMultiply;
    case Op::FDiv: return Opcode::FloatDivide;
    case Op::FAnd: return Opcode::FloatAnd;
    case Op::FXor: return Opcode::FloatXor;
    case Op::FSqrt: return Opcode::FloatSqrt;
    case Op::IntToFloat: return Opcode::IntegerToFloat;
    case Op::FloatToInt: return Opcode::FloatToInteger;
    case Op::FloatToFloat: return Opcode::FloatToFloat;
    case Op::JoinHalves: return Opcode::JoinHalves;
    case Op::HighHalf: return Opcode::HighHalf;
    case Op::OutgoingAddress: return Opcode::Lea;
    case Op::Load: return Opcode::Load;
    case Op::Store: return Opcode::Store;
    case Op::Branch: return Opcode::Branch;
    case Op::Transition: return Opcode::Transition;
    default: return Opcode::Copy;
  }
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

  // Whether the instruction for the root may do a node's work itself.
  bool can_fold(NodeId id, Op op) const {
    const Node& node = dag_[id];
    return node.op == op && !node.is_pinned && node.last_call == dag_[root_].last_call;
  }
  bool can_absorb(NodeId id, Op op) const { return can_fold(id, op) && dag_[id].uses == 1; }
  // A load moves down to its user only if no side effect lies between them.
  bool can_fold_load(NodeId id, unsigned size) const {
    return can_absorb(id, Op::Load) && dag_[id].size == size &&
           dag_[id].chain == dag_[root_].last_effect;
  }
  bool is_immediate(NodeId id) const {
    return dag_.is_constant(id) && bank_of(dag_.kind(id)) == machine::Bank::General &&
           fits_immediate(dag_[id].value);
  }

  void match(Pattern& pattern) {
    const Op op = dag_[root_].op;
    if (dag_.kind(root_) == Kind::Bytes16 && dag_[root_].inputs.count == 2) {
      // SSE would insist that a memory operand be aligned, so none is folded.
      pattern.instruction.source_size = dag_[root_].size;
      pattern.add(input(0), Role::Tied);
      return pattern.add(input(1));
    }
    switch (op) {
      case Op::Add:
      case Op::Sub:
      case Op::Mul:
      case Op::And:
      case Op::Or:
      case Op::Xor:
        if (!match_shortcut(pattern)) match_binary(pattern, op != Op::Sub);
        return;
      case Op::FAdd:
      case Op::FSub:
      case Op::FMul:
      case Op::FDiv: return match_binary(pattern, op == Op::FAdd || op == Op::FMul);
      case Op::Shl:
      case Op::LShr:
      case Op::AShr:
      case Op::RotateLeft:
        pattern.add(input(0), Role::Tied);
        if (!dag_.is_constant(input(1))) return pattern.add(input(1), Role::Source, Register::Rcx);
        return set_immediate(pattern, dag_[input(1)].value & (8 * pattern.instruction.size - 1));
      case Op::MulHighUnsigned:
      case Op::MulHighSigned:
      case Op::UDiv:
      case Op::SDiv:
      case Op::URem:
      case Op::SRem:
        pattern.add(input(0), Role::Source, Register::Rax);
        return pattern.add(input(1));
      case Op::FAnd:
      case Op::FXor: pattern.add(input(0), Role::Tied); return pattern.add(input(1));
      case Op::ByteSwap:
      case Op::FSqrt: return pattern.add(input(0), Role::Tied);
      case Op::ZeroExtend:
      case Op::SignExtend: return match_extension(pattern, input(0), dag_[root_].size);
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
        pattern.instruction.immediate = static_cast<std::int32_t>(dag_[root_].value);
        return match_flags(pattern, input(0));
      case Op::OutgoingAddress: return add_address(pattern, root_);
      case Op::Load:
        if (dag_[root_].size < pattern.instruction.size) {
          pattern.instruction.opcode = Opcode::ZeroExtend;
          pattern.instruction.source_size = dag_[root_].size;
        }
        return add_address(pattern, input(0));
      case Op::Store: return match_store(pattern);
      case Op::Transition: return set_immediate(pattern, dag_[root_].value);
      default: return pattern.add(input(0));
    }
  }

  static void set_immediate(Pattern& pattern, std::int64_t value) {
    pattern.instruction.has_immediate = true;
    pattern.instruction.immediate = static_cast<std::int32_t>(value);
  }

  // The operand that may be an immediate or in memory.
  void add_last_source(Pattern& pattern, NodeId id, bool may_load = true) {
    if (is_immediate(id)) return set_immediate(pattern, dag_[id].value);
    if (may_load && can_fold_load(id, pattern.instruction.size))
      return add_address(pattern, dag_.input(id, 0));
    if (dag_.is_constant(id) && bank_of(dag_.kind(id)) == machine::Bank::Sse &&
        dag_[id].value != 0) {
      pattern.instruction.address = {.kind = AddressKind::Literal,
                                     .id = context_.literal(dag_[id].value).id};
      return;
    }
    pattern.add(id);
  }

  void match_binary(Pattern& pattern, bool is_commutative) {
    NodeId a = input(0);
    NodeId b = input(1);
    const unsigned size = pattern.instruction.size;
    if (is_commutative && !is_immediate(b) && !can_fold_load(b, size) &&
        (can_fold_load(a, size) || dag_.is_constant(a))) {
      std::swap(a, b);
    }
    pattern.add(a, Role::Tied);
    add_last_source(pattern, b);
    const machine::Instruction& instruction = pattern.instruction;
    if ((instruction.opcode == Opcode::Add && !instruction.has_memory()) ||
        (instruction.opcode == Opcode::Multiply && instruction.has_immediate)) {
      pattern.operands[0].role = Role::Source;
    }
  }

  // Arithmetic that another instruction does in less: `lea`, `neg`, `not` and `movzx`.
  bool match_shortcut(Pattern& pattern) {
    const Op op = dag_[root_].op;
    const NodeId a = input(0);
    const NodeId b = input(1);
    const std::uint64_t number = dag_.is_constant(b) ? dag_.unsigned_value(b) : 0;
    Opcode& opcode = pattern.instruction.opcode;
    if (op == Op::Add) {
      AddressMatch sum;
      if (!match_sum(root_, sum, 0, true) || sum.operations < 2) return false;
      opcode = Opcode::Lea;
      add_match(pattern, sum);
    } else if (op == Op::Mul && (number == 3 || number == 5 || number == 9)) {
      opcode = Opcode::Lea;
      add_match(pattern, {{AddressKind::Registers, static_cast<std::uint8_t>(number - 1)}, a, a});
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
    // A 32-bit operation has cleared the upper half already.
    const Op made_by = dag_[source].op;
    if (instruction.opcode == Opcode::ZeroExtend && size == 4 && dag_.kind(source) == Kind::I32 &&
        ((made_by >= Op::Add && made_by <= Op::ByteSwap) || made_by == Op::Compare ||
         made_by == Op::Select)) {
      instruction.opcode = Opcode::Copy;
      return pattern.add(source);
    }
    if (instruction.opcode == Opcode::ZeroExtend && can_fold_load(source, dag_[source].size)) {
      instruction.source_size = std::min<unsigned>(size, dag_[source].size);
    } else if (!can_fold_load(source, size)) {
      return pattern.add(source);
    }
    add_address(pattern, dag_.input(source, 0));
  }

  void match_store(Pattern& pattern) {
    const unsigned size = pattern.instruction.size = dag_[root_].size;
    NodeId value = input(0);
    // Reading, changing and writing back one place is one instruction.
    for (const Op op : {Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor}) {
      if (!can_absorb(value, op) || dag_.kind(value) > Kind::I64) continue;
      for (std::size_t side = 0; side < (op == Op::Sub ? 1 : 2); ++side) {
        const NodeId old = dag_.input(value, side);
        if (!can_fold_load(old, size) || dag_.input(old, 0) != input(1)) continue;
        pattern.instruction.opcode = opcode_of(op);
        value = dag_.input(value, 1 - side);
        break;
      }
      break;
    }
    const unsigned unread = 64 - 8 * std::min(size, 8U);
    if (dag_.is_constant(value) && (size < 8 || is_immediate(value))) {
      set_immediate(pattern,
                    static_cast<std::int64_t>(dag_.unsigned_value(value) << unread) >> unread);
    } else {
      pattern.add(value);
    }
    add_address(pattern, input(1));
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
    const unsigned size = flags.instruction.size = size_of(dag_.kind(a));
    const bool is_floating = bank_of(dag_.kind(a)) == machine::Bank::Sse;
    flags.instruction.opcode = is_floating ? Opcode::FloatCompare : Opcode::Compare;

    if (!is_floating && may_absorb && can_fold_load(a, size)) {
      if (is_immediate(b)) {
        set_immediate(flags, dag_[b].value);
        add_address(flags, dag_.input(a, 0));
        return condition;
      }
      std::swap(a, b);
      condition = mirrored(condition);
    }
    if (!is_floating &&
        dag_.is_constant(b, 0)) {  // `test` sets the flags as comparing with 0 does.
      flags.instruction.opcode = Opcode::Test;
      const bool is_masked = may_absorb && can_absorb(a, Op::And);
      flags.add(is_masked ? dag_.input(a, 0) : a);
      add_last_source(flags, is_masked ? dag_.input(a, 1) : a, false);
      return condition;
    }
    flags.add(a);
    add_last_source(flags, b, may_absorb);
    return condition;
  }

  void add_address(Pattern& pattern, NodeId address) {
    const Node& node = dag_[address];
    if (node.op == Op::Symbol && context_.is_defined_here({node.id}) && node.value >= 0 &&
        node.value < (1 << 24)) {
      pattern.instruction.address = {AddressKind::Symbol, 1, static_cast<std::int32_t>(node.value),
                                     node.id};
      return;
    }
    AddressMatch match;
    if (!match_term(address, match, 0, false) || (!match.has_base() && !match.index))
      match = {.base = address};
    add_match(pattern, match);
  }

  static void add_match(Pattern& pattern, const AddressMatch& match) {
    pattern.instruction.address = match.address;
    if (match.base) pattern.add(match.base, Role::Base);
    if (match.index) pattern.add(match.index, Role::Index);
  }

  static bool add_offset(AddressMatch& match, std::int64_t offset) {
    // Room is left for the slot's own offset, which is not known yet.
    constexpr std::int64_t reach = 1 << 29;
    if (offset < -reach || offset > reach || std::abs(match.address.offset + offset) > reach)
      return false;
    match.address.offset += static_cast<std::int32_t>(offset);
    return true;
  }

  bool match_sum(NodeId sum, AddressMatch& match, unsigned depth, bool only_unshared) {
    AddressMatch tried = match;
    ++tried.operations;
    if (!match_term(dag_.input(sum, 0), tried, depth + 1, only_unshared) ||
        !match_term(dag_.input(sum, 1), tried, depth + 1, only_unshared)) {
      // The first term may have taken both registers. Give it just one.
      tried = match;
      ++tried.operations;
      if (!match_register(dag_.input(sum, 0), tried) ||
          !match_term(dag_.input(sum, 1), tried, depth + 1, only_unshared))
        return false;
    }
    match = tried;
    return true;
  }

  // Adds one term to the address, if there is room for it.
  bool match_term(NodeId id, AddressMatch& match, unsigned depth, bool only_unshared) {
    const Node& node = dag_[id];
    const auto can_cover = [&](Op op) {
      return depth < 4 && (only_unshared ? can_absorb(id, op) : can_fold(id, op));
    };
    if (node.op == Op::Constant && node.kind != Kind::Reference && add_offset(match, node.value))
      return true;
    const bool is_in_frame =
        node.op == Op::FrameAddress || (node.op == Op::OutgoingAddress && depth <= 1);
    if (is_in_frame && !match.has_base() && add_offset(match, node.value)) {
      match.address.kind = node.op == Op::FrameAddress ? AddressKind::Slot : AddressKind::Outgoing;
      match.address.id = node.id;
      return true;
    }
    if (can_cover(Op::Add) && match_sum(id, match, depth, only_unshared)) return true;
    if (can_cover(Op::Shl) && !match.index && dag_.is_constant(dag_.input(id, 1)) &&
        dag_.unsigned_value(dag_.input(id, 1)) <= 3) {
      match.index = dag_.input(id, 0);
      match.address.scale = 1U << dag_[dag_.input(id, 1)].value;
      ++match.operations;
      return true;
    }
    return match_register(id, match);
  }

  static bool match_register(NodeId id, AddressMatch& match) {
    if (match.has_base() && match.index) return false;
    (match.has_base() ? match.index : match.base) = id;
    return true;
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
