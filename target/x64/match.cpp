// Matching: covers the DAG with x86-64 instructions.
//
// Nodes are visited from the last to the first, so a node is matched before its inputs. Each starts
// as the plain instruction for its operation, and takes in what it can of the nodes beneath it: an
// immediate, a load, an address with its additions and scaling. Only the inputs that are left
// outside are marked as needed. So of these four nodes
//
//     t1 = Constant 16    t2 = add (p, t1)    t3 = load (t2)    t4 = sub (x, t3)
//
// the last becomes `sub x, [p + 16]`, and the others need no instruction.

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "target/x64/select_parts.h"

namespace rootwalk::x64 {
namespace {

using namespace isel;
using machine::AddressKind;
using machine::Condition;
using machine::Form;
using machine::Opcode;
using machine::OpcodeInfo;
using machine::Register;
using machine::Role;

// The plain instruction for an operation. The opcode's form says what operands it takes.
struct Plain {
  std::optional<Opcode> opcode;
  Register result = machine::no_register;  // If its answer is in a certain register.

  constexpr bool has(unsigned flags) const { return opcode && info(*opcode).has(flags); }
};

constexpr std::optional<Plain> plain_row(Op op) {
  // clang-format off
  switch (op) {
    case Op::Add:             return Plain{Opcode::Add};
    case Op::Sub:             return Plain{Opcode::Sub};
    case Op::Mul:             return Plain{Opcode::Multiply};
    case Op::And:             return Plain{Opcode::And};
    case Op::Or:              return Plain{Opcode::Or};
    case Op::Xor:             return Plain{Opcode::Xor};
    case Op::Shl:             return Plain{Opcode::ShiftLeft};
    case Op::LShr:            return Plain{Opcode::ShiftRight};
    case Op::AShr:            return Plain{Opcode::ShiftRightSigned};
    case Op::RotateLeft:      return Plain{Opcode::RotateLeft};
    case Op::UDiv:            return Plain{Opcode::Divide, Register::Rax};
    case Op::SDiv:            return Plain{Opcode::DivideSigned, Register::Rax};
    case Op::URem:            return Plain{Opcode::Divide, Register::Rdx};
    case Op::SRem:            return Plain{Opcode::DivideSigned, Register::Rdx};
    case Op::MulHighUnsigned: return Plain{Opcode::MultiplyWide, Register::Rdx};
    case Op::MulHighSigned:   return Plain{Opcode::MultiplyWideSigned, Register::Rdx};
    case Op::ByteSwap:        return Plain{Opcode::ByteSwap};
    case Op::LowestBit:       return Plain{Opcode::ScanForward};
    case Op::HighestBit:      return Plain{Opcode::ScanReverse};
    case Op::Compare:         return Plain{Opcode::SetIf};
    case Op::Select:          return Plain{Opcode::ConditionalMove};

    case Op::FAdd:            return Plain{Opcode::FloatAdd};
    case Op::FSub:            return Plain{Opcode::FloatSub};
    case Op::FMul:            return Plain{Opcode::FloatMultiply};
    case Op::FDiv:            return Plain{Opcode::FloatDivide};
    case Op::FSqrt:           return Plain{Opcode::FloatSqrt};
    case Op::FMin:            return Plain{Opcode::FloatMin};
    case Op::FMax:            return Plain{Opcode::FloatMax};
    case Op::FAnd:            return Plain{Opcode::FloatAnd};
    case Op::FXor:            return Plain{Opcode::FloatXor};

    case Op::Truncate:        return Plain{Opcode::Copy};
    case Op::ZeroExtend:      return Plain{Opcode::ZeroExtend};
    case Op::SignExtend:      return Plain{Opcode::SignExtend};
    case Op::Copy:            return Plain{Opcode::Copy};
    case Op::Bitcast:         return Plain{Opcode::MoveBits};
    case Op::IntToFloat:      return Plain{Opcode::IntegerToFloat};
    case Op::FloatToInt:      return Plain{Opcode::FloatToInteger};
    case Op::FloatToFloat:    return Plain{Opcode::FloatToFloat};

    case Op::Packed:          return Plain{Opcode::PackedAdd};  // Or another of the same form.
    case Op::JoinHalves:      return Plain{Opcode::InterleaveLow};
    case Op::HighHalf:        return Plain{Opcode::Shuffle};

    case Op::OutgoingAddress: return Plain{Opcode::Lea};
    case Op::Load:
    case Op::OrderedLoad:     return Plain{Opcode::Load};
    case Op::Store:           return Plain{Opcode::Store};
    case Op::Fence:           return Plain{Opcode::Fence};
    case Op::Barrier:         return Plain{Opcode::Barrier};
    case Op::Exchange:        return Plain{Opcode::Exchange};
    case Op::ExchangeAdd:     return Plain{Opcode::ExchangeAdd};
    case Op::CompareExchange: return Plain{Opcode::CompareExchange, Register::Rax};
    case Op::AtomicUpdate:    return Plain{Opcode::AtomicUpdate, Register::Rax};
    case Op::GrowStack:       return Plain{Opcode::GrowStack};
    case Op::SaveStack:       return Plain{Opcode::SaveStack};
    case Op::RestoreStack:    return Plain{Opcode::RestoreStack};

    case Op::Entry:           return Plain{Opcode::Entry};
    case Op::Call:            return Plain{Opcode::Call};
    case Op::TailCall:        return Plain{Opcode::TailCall};
    case Op::TransitionStart: return Plain{Opcode::TransitionStart};
    case Op::TransitionEnd:   return Plain{Opcode::TransitionEnd};
    case Op::Return:          return Plain{Opcode::Return};
    case Op::Branch:          return Plain{Opcode::Branch};
    case Op::Trap:            return Plain{Opcode::Trap};
    case Op::Breakpoint:      return Plain{Opcode::Breakpoint};
    case Op::Pause:           return Plain{Opcode::Pause};
    case Op::Unreachable:     return Plain{Opcode::Unreachable};

    // These are never matched.
    case Op::EntryToken: case Op::Constant: case Op::Symbol: case Op::FrameAddress:
    case Op::CopyFromReg: case Op::TokenFactor: case Op::Result: case Op::Glued:
    // And these are built only for PTX.
    case Op::ToGeneric: case Op::FromGeneric: case Op::CallStart: case Op::CallEnd:
    case Op::DeclareParameter: case Op::StoreParameter: case Op::LoadParameter: case Op::Builtin:
      return Plain{};
  }
  // clang-format on
  return std::nullopt;
}

constexpr EnumTable<plain_row> plain;

// vectors.cpp has chosen most of these already. SSE would insist that a 16-byte memory operand be
// aligned, so none is folded.
machine::Instruction packed_instruction(Opcode opcode, const Node& node) {
  constexpr int high_half_twice = 0b11'10'11'10;  // Four 4-byte lanes, the last first.
  const bool is_chosen = node.op == Op::Packed;
  return {.opcode = is_chosen ? static_cast<Opcode>(node.id) : opcode,
          .size = chunk_bytes,
          .source_size = is_chosen ? node.size : std::uint8_t{8},
          .has_immediate = is_chosen ? node.value != no_immediate : opcode == Opcode::Shuffle,
          .immediate = is_chosen ? static_cast<std::int32_t>(node.value) : high_half_twice};
}

// An instruction that computes a 32-bit result clears the rest of its register. We count on that
// for arithmetic, comparisons and loads that can't be folded, but not for a copy, which may come to
// no code at all.
bool clears_upper_half(const Node& node) {
  const Plain& row = plain[node.op];
  const bool is_computed = row.has(OpcodeInfo::tied | OpcodeInfo::reads_flags) ||
                           row.result != machine::no_register ||
                           (node.op == Op::Load && (node.uses > 1 || node.is_pinned));
  return node.kind == Kind::I32 && is_computed;
}

// The instruction that is being put together for a node.
struct Pattern {
  machine::Instruction instruction;
  std::array<Input, 4> operands;  // The nodes that are left outside it.
  std::size_t count = 0;

  void add(NodeId node, Role role = Role::Source, Register reg = machine::no_register) {
    operands[count++] = {node, role, reg};
  }
  void add(const AddressMatch& match) {
    instruction.address = match.address;
    if (match.base) add(match.base, Role::Base);
    if (match.index) add(match.index, Role::Index);
  }
  void set_immediate(std::int64_t value) {
    instruction.has_immediate = true;
    instruction.immediate = static_cast<std::int32_t>(value);
  }
};

class Matcher {
 public:
  Matcher(Context& context, Dag& dag) : context_(context), dag_(dag) {}

  void run() {
    for (std::uint32_t index = dag_.size(); index-- > 0;) {
      root_ = NodeId{index};
      Node& root = dag_[root_];
      root.is_needed |= root.is_pinned;
      const Plain& row = plain[root.op];
      if (!root.is_needed || !row.opcode) continue;
      root.reg = row.result;
      // Dropping the high half of a register takes no instruction.
      if (root.op == Op::Truncate && !root.is_pinned) root.timing = Timing::Never;
      match(*row.opcode);
      if (row.has(OpcodeInfo::terminator)) exit_compare_ = dag_[root_].glue;
    }
  }

 private:
  // Chooses the operands for the root, and a better instruction than the plain one if there is.
  void match(Opcode opcode) {
    const Op op = dag_[root_].op;
    Pattern pattern{{.opcode = opcode, .size = size_of(dag_.kind(root_))}};
    machine::Instruction& instruction = pattern.instruction;
    switch (info(opcode).form) {
      case Form::Binary:
      case Form::Add:
      case Form::Multiply:
        // These two would read 16 bytes of memory, so they take only registers.
        if (op == Op::FAnd || op == Op::FXor) return take_inputs(instruction);
        if (!match_shortcut(pattern)) match_binary(pattern);
        put_off_if_increment(pattern);
        break;
      case Form::Packed: return take_inputs(packed_instruction(opcode, dag_[root_]));
      case Form::Shift: match_shift(pattern); break;
      case Form::Wide:
      case Form::Divide:
      case Form::DivideSigned:
        pattern.add(input(0), Role::Source, Register::Rax);
        pattern.add(input(1));
        break;
      case Form::ZeroExtend:
      case Form::Convert:
      case Form::ConvertToFloat:
        if (op == Op::ZeroExtend || op == Op::SignExtend) {
          match_extension(pattern, input(0), dag_[root_].size);
          break;
        }
        instruction.source_size = size_of(dag_.kind(input(0)));
        return take_inputs(instruction);
      case Form::SetIf: match_flags(pattern, root_); break;
      case Form::ConditionalMove:
        pattern.add(input(2), Role::Tied);
        pattern.add(input(1));
        match_flags(pattern, input(0));
        break;
      case Form::Branch:
        // branches.cpp reads from this which of the IR's successors it leaves for.
        instruction.immediate = static_cast<std::int32_t>(dag_[root_].value);
        match_flags(pattern, input(0));
        break;
      case Form::Lea: add_address(pattern, root_); break;
      case Form::Load: match_load(pattern); break;
      case Form::Store: match_store(pattern); break;
      case Form::Atomic:
      case Form::AtomicUpdate: match_atomic(pattern); break;
      case Form::Transition: break;  // x86-64 has no use for the transition's values.
      case Form::Call:
      case Form::TailCall: instruction.call = {dag_[root_].id}; return take_inputs(instruction);

      // The rest have nothing to fold.
      // clang-format off
      case Form::Bare: case Form::InPlace: case Form::Unary: case Form::Test: case Form::Compare:
      case Form::Move: case Form::Materialize: case Form::Entry:
      case Form::Prologue: case Form::LandingPad: case Form::GrowStack: case Form::SaveStack:
      case Form::RestoreStack: case Form::Jump: case Form::JumpTable: case Form::Return:
        return take_inputs(instruction);
        // clang-format on
    }
    commit(root_, pattern);
  }

  // Gives the root an instruction whose operands are just its inputs.
  void take_inputs(const machine::Instruction& instruction) {
    Node& root = dag_[root_];
    root.instruction = instruction;
    root.operands = root.inputs;
    if (is_tied(instruction)) dag_.inputs(root.inputs).front().role = Role::Tied;
    for (const Input& operand : dag_.inputs(root.inputs)) dag_[operand.node].is_needed = true;
  }

  void commit(NodeId id, const Pattern& pattern) {
    const auto operands = std::span(pattern.operands).first(pattern.count);
    for (const Input& operand : operands) dag_[operand.node].is_needed = true;
    dag_[id].instruction = pattern.instruction;
    dag_[id].operands = dag_.add_operands(operands);
  }

  // Operands.

  NodeId input(std::size_t index) const { return dag_.input(root_, index); }
  bool can_absorb(NodeId id, Op op) const { return x64::can_absorb(dag_, root_, id, op); }
  // A load moves down to its user only if no side effect lies between them.
  bool can_absorb_load(NodeId id, unsigned size) const {
    return can_absorb(id, Op::Load) && dag_[id].size == size &&
           dag_[id].chain == dag_[root_].last_effect;
  }
  bool is_immediate(NodeId id) const {
    return dag_.is_constant(id) && !is_floating(dag_.kind(id)) && fits_immediate(dag_[id].value);
  }

  void add_address(Pattern& pattern, NodeId address) {
    pattern.add(match_address(context_, dag_, root_, address));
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
    const bool is_literal =
        is_floating(dag_.kind(id)) && dag_.is_constant(id) && dag_[id].value != 0;
    if (!is_literal) return pattern.add(id);
    pattern.instruction.address = {.kind = AddressKind::Literal,
                                   .id = context_.literal(dag_[id].value).id};
  }

  // Arithmetic.

  // If the order is free, what can be an immediate or a memory operand goes second.
  void match_binary(Pattern& pattern) {
    NodeId a = input(0);
    NodeId b = input(1);
    const unsigned size = pattern.instruction.size;
    const auto suits_second = [&](NodeId id) {
      return is_immediate(id) || can_absorb_load(id, size);
    };
    if (dag_[root_].has(OpInfo::commutes) && !suits_second(b) &&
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

  // Memory.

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
      pattern.instruction.opcode = *plain[dag_[value].op].opcode;
      value = change;
    }
    if (dag_.is_constant(value) && (size < 8 || is_immediate(value))) {
      pattern.set_immediate(sign_extend(dag_.unsigned_value(value), 8 * size));
    } else {
      pattern.add(value);
    }
    add_address(pattern, input(1));
  }

  void match_atomic(Pattern& pattern) {
    const bool compares = dag_[root_].op == Op::CompareExchange;
    pattern.instruction.size = dag_[root_].size;
    pattern.instruction.immediate = static_cast<std::int32_t>(dag_[root_].value);
    if (compares) pattern.add(input(0), Role::Source, Register::Rax);
    pattern.add(input(compares ? 1 : 0), role_of_first_source(pattern.instruction));
    add_address(pattern, input(compares ? 2 : 1));
  }

  // Reading, changing and writing back one place is one instruction. If `stored` is what was at
  // `address`, combined with some other value, returns that other value.
  NodeId find_change_in_place(NodeId stored, NodeId address, unsigned size) const {
    const Op op = dag_[stored].op;
    const bool works_in_memory = plain[op].has(OpcodeInfo::writes_memory);
    if (!works_in_memory || !can_absorb(stored, op) || dag_.kind(stored) == Kind::Reference) {
      return {};
    }
    const auto is_old_value = [&](NodeId id) {
      return can_absorb_load(id, size) && dag_.input(id, 0) == address;
    };
    const NodeId a = dag_.input(stored, 0);
    const NodeId b = dag_.input(stored, 1);
    if (is_old_value(a)) return b;
    return info(op).has(OpInfo::commutes) && is_old_value(b) ? a : NodeId{};
  }

  // Comparisons.

  // Glues a compare to the root, and gives the root the condition to read from it.
  void match_flags(Pattern& reader, NodeId condition) {
    Pattern flags{{.opcode = Opcode::Test, .size = 4}};
    const Node& node = dag_[condition];
    if (node.op == Op::Compare && node.last_call == dag_[root_].last_call) {
      const bool is_only_reader = node.uses + (node.is_pinned ? 1 : 0) == 1;
      reader.instruction.condition = condition_of(match_compare(flags, condition, is_only_reader));
    } else {
      flags.add(condition);
      flags.add(condition);
      reader.instruction.condition = Condition::NotEqual;
    }
    const NodeId glued =
        dag_.add({.op = Op::Glued, .origin = dag_[condition].origin, .is_needed = true});
    commit(glued, flags);
    dag_[root_].glue = glued;
  }

  // A compare is repeated for each of its readers, so only a lone reader may fold its inputs.
  // Returns the predicate that the reader is to test.
  ir::Predicate match_compare(Pattern& flags, NodeId compare, bool may_absorb) {
    NodeId a = dag_.input(compare, 0);
    NodeId b = dag_.input(compare, 1);
    ir::Predicate predicate = dag_[compare].predicate;
    const unsigned size = size_of(dag_.kind(a));
    flags.instruction.size = size;
    const bool is_floating = info(predicate).is_floating();
    flags.instruction.opcode = is_floating ? Opcode::FloatCompare : Opcode::Compare;

    if (!is_floating && may_absorb && can_absorb_load(a, size)) {
      if (is_immediate(b)) {
        flags.set_immediate(dag_[b].value);
        add_address(flags, dag_.input(a, 0));
        return predicate;
      }
      std::swap(a, b);
      predicate = info(predicate).swapped;
    }
    // `test` sets the flags as comparing with 0 does, and can apply a mask on the way.
    if (!is_floating && dag_.is_constant(b, 0)) {
      flags.instruction.opcode = Opcode::Test;
      const bool is_masked = may_absorb && can_absorb(a, Op::And);
      flags.add(is_masked ? dag_.input(a, 0) : a);
      add_constant_or_register(flags, is_masked ? dag_.input(a, 1) : a);
      return predicate;
    }
    flags.add(a);
    if (may_absorb) {
      add_last_source(flags, b);
    } else {
      add_constant_or_register(flags, b);
    }
    return predicate;
  }

  // Timing.

  // An *increment* adds a constant to a value, for the next block's sake alone: the `i + 1` of a
  // loop. Made late, it can overwrite the old value, and then the back edge needs no move. It goes
  // before the compare that ends the block, unless that still wants the old value. Then it goes
  // after, as a `lea`, which leaves the flags alone.
  void put_off_if_increment(Pattern& pattern) {
    const machine::Instruction sum = pattern.instruction;
    Node& root = dag_[root_];
    const bool adds_immediate = sum.opcode == Opcode::Add && sum.has_immediate && !sum.has_memory();
    if (!adds_immediate || !dag_.is(root_, Op::Add) || !root.is_pinned || root.uses != 0) return;

    const auto compared = dag_.inputs(exit_compare_ ? dag_[exit_compare_].operands : Range{});
    const bool is_compared = std::ranges::find(compared, input(0), &Input::node) != compared.end();
    root.timing = is_compared ? Timing::Last : Timing::Late;
    if (!is_compared) return;
    const NodeId base = pattern.operands[0].node;
    pattern = {{.opcode = Opcode::Lea, .size = sum.size}};
    pattern.add(AddressMatch{.address = {AddressKind::Registers, 1, sum.immediate}, .base = base});
  }

  Context& context_;
  Dag& dag_;
  NodeId root_;          // The node being matched.
  NodeId exit_compare_;  // The one that is glued to the first terminator after the root, if any.
};

}  // namespace

void match_instructions(Context& context, Dag& dag) { Matcher(context, dag).run(); }

// Comparing floating-point numbers sets the flags as comparing unsigned integers does. A NaN sets
// them for both "equal" and "below", and sets the parity flag too.
Condition condition_of(ir::Predicate predicate) {
  using enum ir::Predicate;
  // clang-format off
  switch (predicate) {
    case Eq:  case Ueq:  return Condition::Equal;
    case Ne:  case One:  return Condition::NotEqual;
    case Ugt: case Ogt:  return Condition::Above;
    case Uge: case Oge:  return Condition::AboveOrEqual;
    case Ult: case Fult: return Condition::Below;
    case Ule: case Fule: return Condition::BelowOrEqual;
    case Sgt:            return Condition::Greater;
    case Sge:            return Condition::GreaterOrEqual;
    case Slt:            return Condition::Less;
    case Sle:            return Condition::LessOrEqual;
    case Ord:            return Condition::NoParity;
    case Uno:            return Condition::Parity;
    // No one condition says any of these, and the combiner has replaced them.
    case False: case True: case Oeq: case Une: case Olt: case Ole: case Fugt: case Fuge: break;
  }
  // clang-format on
  throw Error("unsupported: `fcmp " + std::string(info(predicate).name) + "` as one comparison");
}

}  // namespace rootwalk::x64
