// The fast selector: one pass over the instructions, with no DAG, and little folding.
//
// It takes the common cases: operations on whole registers, loads, stores and tests of narrower
// integers, and calls and statepoints whose values each fit a register. It *declines* anything
// else, such as `add i8`, having appended nothing, and that one instruction goes through the DAG.
// The two mix freely because every value passes between instructions in the virtual register that
// the context gives it.
//
// regalloc/quick.cpp is its partner.

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "target/x64/select_parts.h"

namespace rootwalk::x64 {
namespace {

using namespace isel;
using machine::AddressKind;
using machine::Condition;
using machine::Instruction;
using machine::Opcode;
using machine::Role;

// Selects one instruction that is no call. Each `select_` function returns false if it declines.
class FastSelector {
 public:
  FastSelector(Context& context, ValueId instruction) : context_(context), current_(instruction) {}

  bool select_binary(Opcode opcode) { return select_binary(opcode, kind_of(current_)); }
  // These set no bit that neither operand has, so a narrow integer stays zero-extended.
  bool select_bitwise(Opcode opcode) { return select_binary(opcode, holder_of(current_)); }

  bool select_binary(Opcode opcode, Kind kind) {
    if (kind == Kind::None) return false;
    Instruction instruction = make(opcode, kind);
    const bool is_immediate = make_immediate(instruction, operand(1));
    add(current_, Role::Result);
    add(operand(0), role_of_first_source(instruction));
    if (!is_immediate) add(operand(1));
    context_.append(instruction);
    return true;
  }

  bool select_shift(Opcode opcode) {
    const Kind kind = kind_of(current_);
    if (kind == Kind::None) return false;
    Instruction instruction = make(opcode, kind);
    add(current_, Role::Result);
    add(operand(0), Role::Tied);
    if (make_immediate(instruction, operand(1))) {
      instruction.immediate &= static_cast<std::int32_t>(bits_of(kind) - 1);
    } else {
      add(operand(1), Role::Source, machine::Register::Rcx);
    }
    context_.append(instruction);
    return true;
  }

  bool select_conversion(Opcode opcode) {
    const Kind kind = kind_of(current_);
    const Kind source_kind = kind_of(operand(0));
    if (kind == Kind::None || source_kind == Kind::None) return false;
    Instruction instruction = make(opcode, kind);
    instruction.source_size = size_of(source_kind);
    add(current_, Role::Result);
    add(operand(0));
    context_.append(instruction);
    return true;
  }

  // From a narrow integer or to one, too. Only the smaller of the two sizes is read.
  bool select_resize(Opcode opcode) {
    const bool is_from_bit = context_.type_id_of(operand(0)) == ir::types::i1;
    const unsigned from = is_from_bit && opcode == Opcode::ZeroExtend ? 1 : bytes_of(operand(0));
    const unsigned to = bytes_of(current_);
    if (from == 0 || to == 0 || (to < 4 && opcode == Opcode::SignExtend)) return false;
    const bool is_copy = to >= 4 && to <= from;
    Instruction instruction = make(is_copy ? Opcode::Copy : opcode, holder_of(current_));
    instruction.source_size = std::min(from, to);
    add(current_, Role::Result);
    add(operand(0));
    context_.append(instruction);
    return true;
  }

  // A constant offset, or one 64-bit index with a scale that x86 has.
  bool select_address() {
    if (kind_of(current_) == Kind::None) return false;
    if (context_.is_repeated(current_) && !context_.values[current_].is_exported) return true;
    Instruction instruction = make(Opcode::Lea, Kind::I64);
    instruction.address = {.kind = AddressKind::Registers};
    const std::optional<std::int64_t> offset =
        ir::constant_offset(context_.module, context_.function(), current_);
    if (offset) {
      if (!fits_immediate(*offset)) return false;
      instruction.address.offset = static_cast<std::int32_t>(*offset);
    } else {
      const bool has_one_index =
          context_[current_].operands.count == 2 && kind_of(operand(1)) == Kind::I64;
      const std::uint64_t scale = context_.module.types[context_[current_].element_type].size;
      if (!has_one_index || scale > 8 || !std::has_single_bit(scale)) return false;
      instruction.address.scale = static_cast<std::uint8_t>(scale);
    }
    add(current_, Role::Result);
    add(operand(0), Role::Base);
    if (!offset) add(operand(1), Role::Index);
    context_.append(instruction);
    return true;
  }

  bool select_load() {
    const unsigned size = bytes_of(current_);
    if (size == 0) return false;
    Instruction instruction =
        make(size < 4 ? Opcode::ZeroExtend : Opcode::Load, holder_of(current_));
    if (size < 4) instruction.source_size = size;
    add(current_, Role::Result);
    add_address(instruction, operand(0));
    context_.append(instruction);
    return true;
  }

  bool select_store() {
    const bool needs_fence = context_[current_].ordering == ir::Ordering::SequentiallyConsistent;
    Instruction instruction = make(Opcode::Store);
    instruction.size = bytes_of(operand(0));
    if (instruction.size == 0 || needs_fence) return false;
    if (!make_immediate(instruction, operand(0))) add(operand(0));
    add_address(instruction, operand(1));
    context_.append(instruction);
    return true;
  }

  // Each lane has its own virtual register, so with constant indices these are only copies.
  bool select_lanes() {
    const ValueId index = context_.function().operands(current_).back();
    const bool is_known = context_[current_].opcode == ir::Opcode::ShuffleVector ||
                          ir::is_number(context_.module, index);
    const unsigned lane_bits = context_.module.types[context_.type_of(operand(0)).element].bits;
    if (!is_known || lane_bits > 64 || context_.is_packed(operand(0)) ||
        context_.is_packed(current_))
      return false;

    const std::vector<Part>& lanes = context_.shape_of(current_).parts;
    for (std::uint32_t lane = 0; lane < lanes.size(); ++lane) {
      const VirtualId source = source_of_lane(lane);
      context_.add_operand(context_.virtual_of(current_, lane), Role::Result);
      context_.add_operand(source);
      context_.append(make(Opcode::Copy, lanes[lane].kind));
    }
    return true;
  }

  // A compare whose only reader is the branch after it is left in the flags, and gets no virtual
  // register.
  bool select_compare(ValueId next) {
    const bool is_signed = ir::info(context_[current_].predicate).is_signed();
    const Kind kind = is_signed ? kind_of(operand(0)) : holder_of(operand(0));
    if (kind == Kind::None) return false;
    Instruction compare = make(Opcode::Compare, kind);
    add(operand(0));
    if (!make_immediate(compare, operand(1))) add(operand(1));
    context_.append(compare);

    const ValueInfo& info = context_.values[current_];
    const bool is_branched_on = context_[next].opcode == ir::Opcode::Branch &&
                                context_.function().operands(next)[0] == current_;
    if (is_branched_on && info.uses == 1 && !info.first_virtual) return true;
    Instruction set = make(Opcode::SetIf, Kind::I32);
    set.condition = condition_of(context_[current_].predicate);
    add(current_, Role::Result);
    context_.append(set);
    return true;
  }

  bool select_choice() {
    const Kind kind = holder_of(current_);
    if (kind == Kind::None || is_floating(kind)) return false;
    Instruction instruction = make(Opcode::ConditionalMove, kind);
    instruction.condition = test(operand(0));
    add(current_, Role::Result);
    add(operand(2), Role::Tied);
    add(operand(1));
    context_.append(instruction);
    return true;
  }

  bool select_branch() {
    Instruction branch = make(Opcode::Branch);
    branch.condition = test(operand(0));
    context_.append(branch);
    return true;
  }

 private:
  ValueId operand(std::size_t index) const { return context_.function().operands(current_)[index]; }
  Kind kind_of(ValueId value) const { return whole_kind(context_.type_id_of(value)); }
  // The same, but a narrow integer has the kind of the register that holds it.
  Kind holder_of(ValueId value) const {
    const ir::TypeId type = context_.type_id_of(value);
    const bool is_narrow = type == ir::types::i1 || type == ir::types::i8 || type == ir::types::i16;
    return is_narrow ? Kind::I32 : whole_kind(type);
  }
  // In memory. It is 0 for a type that no one move takes whole.
  unsigned bytes_of(ValueId value) const {
    return holder_of(value) == Kind::None ? 0 : context_.type_of(value).bits / 8;
  }
  Instruction make(Opcode opcode, Kind kind = Kind::None) const {
    return {.opcode = opcode, .size = size_of(kind), .origin = current_};
  }
  void add(ValueId value, Role role = Role::Source, machine::Register reg = machine::no_register) {
    context_.add_operand(context_.virtual_of(value), role, reg);
  }

  // Makes the value the instruction's immediate, if it can be one.
  bool make_immediate(Instruction& instruction, ValueId value) {
    if (!context_.is_constant(value)) return false;
    const Recipe recipe = context_.recipe_of(value);
    if (recipe.kind != Recipe::Kind::Number) return false;
    if (instruction.size == 8 && !fits_immediate(recipe.value)) return false;
    instruction.has_immediate = true;
    instruction.immediate = static_cast<std::int32_t>(recipe.value);
    return true;
  }

  void add_address(Instruction& instruction, ValueId pointer) {
    if (context_.is_frame_address(pointer)) {
      const Recipe recipe = context_.recipe_of(pointer);
      instruction.address = {.kind = AddressKind::Slot,
                             .offset = static_cast<std::int32_t>(recipe.value),
                             .id = recipe.id};
    } else if (context_.is_repeated(pointer)) {
      instruction.address = {.kind = AddressKind::Registers,
                             .offset = context_.values[pointer].offset};
      add(context_.function().operands(pointer)[0], Role::Base);
    } else {
      instruction.address = {.kind = AddressKind::Registers};
      add(pointer, Role::Base);
    }
  }

  // An index that is out of range gives poison, so any lane will do for that.
  VirtualId source_of_lane(std::uint32_t lane) {
    ir::Module& module = context_.module;
    const ir::Type& vector = context_.type_of(operand(0));
    if (context_[current_].opcode == ir::Opcode::ExtractElement) {
      return context_.virtual_of(operand(0), module.constants[operand(1)].low % vector.count);
    }
    if (context_[current_].opcode == ir::Opcode::InsertElement) {
      const bool is_replaced = module.constants[operand(2)].low == lane;
      return is_replaced ? context_.virtual_of(operand(1)) : context_.virtual_of(operand(0), lane);
    }
    const ValueId choice = module.member_of(operand(2), lane);
    // A poison lane is 0, so that a vector of references can be recorded whole.
    if (!ir::is_number(module, choice)) return context_.virtual_of(module.zero(vector.element));
    const std::uint64_t chosen = module.constants[choice].low;
    return context_.virtual_of(operand(chosen < vector.count ? 0 : 1), chosen % vector.count);
  }

  // Gets an i1 into the flags, and returns the condition under which it is true.
  Condition test(ValueId condition) {
    const bool is_in_flags = condition.is_local() &&
                             context_[condition].opcode == ir::Opcode::ICmp &&
                             !context_.values[condition].first_virtual;
    if (is_in_flags) return condition_of(context_[condition].predicate);
    add(condition);
    add(condition);
    context_.append(make(Opcode::Test, Kind::I32));
    return Condition::NotEqual;
  }

  Context& context_;
  ValueId current_;
};

// Calls and statepoints. They follow the same call layout and the same statepoint plan as the
// DAG's do, so there is nothing left to decide.

// Every argument, and the result, must be one whole register.
bool can_pass(const CallLayout& layout) {
  const CallDescription& description = layout.description;
  const auto is_whole = [](const Passed& value) {
    return whole_kind(value.type) != Kind::None && !value.attributes.has(ir::Attribute::ByVal);
  };
  const bool has_result = description.result.type != ir::types::void_type;
  if (has_result && !is_whole(description.result)) return false;
  return layout.stack_bytes == 0 && std::ranges::all_of(description.arguments, is_whole);
}

// Like intrinsics, calls that become plain instructions, GC transitions and deopt values that must
// be extended are left to the DAG.
bool is_ordinary(const Context& context, ValueId call) {
  for (const ValueId value : context.function().call_operands(call).deopt) {
    if (is_extended_in_record(context.type_of(value))) return false;
  }
  if (is_transition(context, call)) return false;
  return inline_operation(context, call) == ir::Intrinsic::None;
}

// Loads or stores each part of a value.
void access_slot(Context& context, Opcode opcode, ValueId value, SlotId slot, ValueId origin) {
  const Role role = opcode == Opcode::Load ? Role::Result : Role::Source;
  const std::vector<Part>& parts = context.shape_of(value).parts;
  for (std::uint32_t index = 0; index < parts.size(); ++index) {
    const machine::Address address{.kind = AddressKind::Slot,
                                   .offset = static_cast<std::int32_t>(parts[index].slot_offset),
                                   .id = slot.index};
    context.add_operand(context.virtual_of(value, index), role);
    context.append(
        {.opcode = opcode, .size = parts[index].slot_size(), .address = address, .origin = origin});
  }
}

// Before the call: stores the values that go in slots, and copies those that it will update.
void place_recorded_values(Context& context, const Statepoint& statepoint) {
  for (const RecordedValue& recorded : statepoint.values) {
    if (recorded.is_stored) {
      access_slot(context, Opcode::Store, recorded.value, recorded.slot, statepoint.call);
    } else if (recorded.tied_copy) {
      context.add_operand(recorded.tied_copy, Role::Result);
      context.add_operand(context.virtual_of(recorded.value));
      context.append({.opcode = Opcode::Copy, .origin = statepoint.call});
    }
  }
}

void add_recorded_operands(Context& context, const Statepoint& statepoint) {
  for (const RecordedValue& recorded : statepoint.values) {
    if (recorded.tied_copy) {
      context.add_operand(recorded.tied_copy, recorded.role);
    } else if (recorded.is_call_operand()) {
      for (std::uint32_t part = 0; part < context.shape_of(recorded.value).parts.size(); ++part) {
        context.add_operand(context.virtual_of(recorded.value, part), recorded.role);
      }
    }
  }
}

void add_arguments(Context& context, ValueId call, const CallLayout& layout,
                   const machine::Call& machine_call) {
  const ir::CallOperands operands = context.function().call_operands(call);
  for (const Piece& piece : layout.arguments) {
    const VirtualId value = piece.content == Piece::Content::Number
                                ? context.virtual_of_number(piece.number)
                                : context.virtual_of(operands.arguments[piece.argument]);
    context.add_operand(value, Role::Source, piece.reg);
  }
  if (is_indirect(machine_call)) {
    context.add_operand(context.virtual_of(operands.callee), Role::Callee, layout.callee_register);
  }
}

bool select_call(Context& context, CallLowering& lowering, const StatepointPlan& plan,
                 ValueId call) {
  const ir::Intrinsic intrinsic = ir::intrinsic_of(context.module, context.function(), call);
  if (intrinsic == ir::Intrinsic::LifetimeStart || intrinsic == ir::Intrinsic::LifetimeEnd)
    return true;
  if (intrinsic != ir::Intrinsic::None || !is_ordinary(context, call)) return false;
  const CallLayout& layout = lowering.lay_out_call(call);
  if (!can_pass(layout)) return false;

  // A statepoint's result goes to its gc.result, of which it nearly always has at most one.
  const Statepoint* statepoint = find_statepoint(context, plan, call);
  ValueId result = call;
  if (context.function().is_statepoint(call)) {
    if (statepoint->results.size() > 1) return false;
    result = statepoint->results.empty() ? ValueId{} : statepoint->results.front();
  }

  const bool is_tail = decide_tail_call(context, lowering, call, layout);
  machine::Call machine_call = lowering.machine_call(call, layout, is_tail);
  if (statepoint) place_recorded_values(context, *statepoint);
  if (result && !is_tail && !layout.results.empty()) {
    context.add_operand(context.virtual_of(result), Role::Result, layout.results[0].reg);
  }
  add_arguments(context, call, layout, machine_call);
  if (statepoint) {
    list_locations(context, *statepoint, context.added_operand_count(), machine_call);
    add_recorded_operands(context, *statepoint);
  }
  context.append({.opcode = is_tail ? Opcode::TailCall : Opcode::Call,
                  .call = context.out().calls.add(machine_call),
                  .origin = call});
  return true;
}

// For a gc.relocate that the plan has made a load.
void select_reload(Context& context, ValueId relocate) {
  const ValueInfo& info = context.values[relocate];
  if (info.uses > 0) access_slot(context, Opcode::Load, relocate, info.reload_from, relocate);
}

bool select_return(Context& context, const CallLayout& own, ValueId instruction) {
  if (context.result_address) return false;
  for (const ValueId result : context.function().operands(instruction)) {
    if (whole_kind(context.type_id_of(result)) == Kind::None) return false;
    context.add_operand(context.virtual_of(result), Role::Source, own.results.front().reg);
  }
  context.append({.opcode = Opcode::Return, .origin = instruction});
  return true;
}

}  // namespace

bool select_parameters_fast(Context& context, const CallLayout& own) {
  if (!can_pass(own) || own.description.is_variadic) return false;
  for (const Piece& piece : own.arguments) {
    context.add_operand(context.virtual_of(ValueId{piece.argument}), Role::Result, piece.reg);
  }
  context.append({.opcode = Opcode::Entry});
  return true;
}

bool select_instruction_fast(Context& context, CallLowering& lowering, const StatepointPlan& plan,
                             ValueId instruction, ValueId next) {
  using enum ir::Opcode;
  if (context.values[instruction].needs_no_code) return true;
  FastSelector selector(context, instruction);
  switch (context[instruction].opcode) {
    case Add: return selector.select_binary(Opcode::Add);
    case Sub: return selector.select_binary(Opcode::Sub);
    case Mul: return selector.select_binary(Opcode::Multiply);
    case And: return selector.select_bitwise(Opcode::And);
    case Or: return selector.select_bitwise(Opcode::Or);
    case Xor: return selector.select_bitwise(Opcode::Xor);
    case Shl: return selector.select_shift(Opcode::ShiftLeft);
    case LShr: return selector.select_shift(Opcode::ShiftRight);
    case AShr: return selector.select_shift(Opcode::ShiftRightSigned);
    case FAdd: return selector.select_binary(Opcode::FloatAdd);
    case FSub: return selector.select_binary(Opcode::FloatSub);
    case FMul: return selector.select_binary(Opcode::FloatMultiply);
    case FDiv: return selector.select_binary(Opcode::FloatDivide);
    case Trunc:
    case ZExt:
    case PtrToInt: return selector.select_resize(Opcode::ZeroExtend);
    case SExt: return selector.select_resize(Opcode::SignExtend);
    case SIToFP: return selector.select_conversion(Opcode::IntegerToFloat);
    case FPToSI: return selector.select_conversion(Opcode::FloatToInteger);
    case FPExt:
    case FPTrunc: return selector.select_conversion(Opcode::FloatToFloat);
    case GetElementPtr: return selector.select_address();
    case Load: return selector.select_load();
    case Store: return selector.select_store();
    case ExtractElement:
    case InsertElement:
    case ShuffleVector: return selector.select_lanes();
    case ICmp: return selector.select_compare(next);
    case Select: return selector.select_choice();
    case Branch: return selector.select_branch();
    case Call:
    case Invoke: return select_call(context, lowering, plan, instruction);
    case GcRelocate: select_reload(context, instruction); return true;
    case Return: return select_return(context, lowering.own_layout(), instruction);
    case Unreachable:
      context.append({.opcode = Opcode::Unreachable, .origin = instruction});
      return true;

      // clang-format off
    // These get their values from the entry, a statepoint or an edge, or are left to branches.cpp.
    case Parameter: case GcResult: case Phi: case LandingPad: case Jump: case Switch: return true;
    // These are left to the DAG.
    case UDiv: case SDiv: case URem: case SRem: case FRem: case FNeg: case FCmp: case FPToUI:
    case UIToFP: case IntToPtr: case BitCast: case AddrSpaceCast: case Freeze:
    case Alloca: case Fence: case ExtractValue: case InsertValue: case Resume:
    case AtomicRmw: case CmpXchg: break;
      // clang-format on
  }
  return false;
}

}  // namespace rootwalk::x64
