// Every instruction but calls. Each reader fills in a Value, `operands_` and `targets_`, and checks
// only what it needs to work out the result's type; the verifier does the rest.

#include <bit>

#include "ir/text/reader.h"

namespace rootwalk::ir {

// Returns false if the instruction is one that is dropped.
bool Reader::read_instruction(Value& value) {
  if (!in_.at(WordClass::Opcode)) in_.fail_expecting("an instruction");
  value.opcode = static_cast<Opcode>(in_.token().keyword.value);
  const std::string_view word = in_.token().text;
  in_.advance();
  bool is_kept = true;
  if (value.is_call()) {
    const auto tail = find_spelling<TailMarker>(tail_marker_names, word);
    if (tail) in_.expect("call");
    is_kept = read_call(value, tail.value_or(TailMarker::None));
  } else if (value.is_terminator()) {
    read_terminator(value);
  } else {
    read_flags(value);
    read_operation(value);
  }
  read_trailer(value);
  return is_kept;
}

void Reader::read_operation(Value& value) {
  switch (value.opcode) {
    case Opcode::FNeg:
    case Opcode::Freeze: value.type = push_operand(); return;
    case Opcode::ICmp:
    case Opcode::FCmp:
      value.predicate = read_predicate(value.opcode);
      value.type = with_lanes_of(push_operand_pair(), types::i1);
      return;
    case Opcode::Select:
      push_operand();
      value.type = push_next_operand();
      push_next_operand();
      return;
    case Opcode::Phi: return read_phi(value);
    case Opcode::Alloca: return read_alloca(value);
    case Opcode::Load:
    case Opcode::Store: return read_memory_access(value);
    case Opcode::Fence: value.ordering = read_ordering(); return;
    case Opcode::GetElementPtr: return read_getelementptr(value);
    case Opcode::ExtractElement:
    case Opcode::InsertElement:
    case Opcode::ShuffleVector: return read_vector_operation(value);
    case Opcode::ExtractValue:
    case Opcode::InsertValue: return read_member_access(value);
    case Opcode::LandingPad: return read_landing_pad(value);
    default: break;
  }
  if (is_binary(value.opcode)) {
    value.type = push_operand_pair();
  } else {
    push_operand();
    in_.expect("to");
    value.type = read_value_type();
  }
}

// A flag only ever permits more, so those that nothing here uses can be dropped.
void Reader::read_flags(Value& value) {
  while (in_.at(WordClass::Flag)) {
    const std::string_view flag = in_.token().text;
    in_.advance();
    if (flag == "nsw") value.no_signed_wrap = true;
    if (flag == "nuw") value.no_unsigned_wrap = true;
    if (flag == "exact") value.exact = true;
    if (flag == "inbounds") value.in_bounds = true;
    if (flag == "disjoint") value.disjoint = true;
    if (flag == "volatile") value.is_volatile = true;
    if (flag == "inrange") in_.skip_group();
    // The real ordering comes after the operands.
    if (flag == "atomic") value.ordering = Ordering::Unordered;
  }
}

Predicate Reader::read_predicate(Opcode opcode) {
  const bool is_floating = opcode == Opcode::FCmp;
  const auto predicate = find_spelling(predicate_names, in_.token().text,
                                       is_floating ? Predicate::False : Predicate::Eq);
  if (!predicate || is_floating != (*predicate >= Predicate::False) ||
      !in_.accept(TokenKind::Word)) {
    in_.fail_expecting(is_floating ? "a condition such as 'olt'" : "a condition such as 'slt'");
  }
  return *predicate;
}

TypeId Reader::with_lanes_of(TypeId shape, TypeId lane) {
  const Type& type = module_.types[shape];
  return type.kind == TypeKind::Vector ? module_.types.vector(type.count, lane) : lane;
}

TypeId Reader::push_operand() {
  const Operand operand = read_operand();
  operands_.push_back(operand.value);
  return operand.type;
}

TypeId Reader::push_next_operand() {
  in_.expect(',');
  return push_operand();
}

// `i64 %a, %b`
TypeId Reader::push_operand_pair() {
  const TypeId type = push_operand();
  in_.expect(',');
  operands_.push_back(read_value(type));
  return type;
}

// Passes a comma, unless it leads to the instruction's trailer.
bool Reader::accept_operand_comma() {
  const Position comma = in_.position();
  if (!in_.accept(',')) return false;
  if (!in_.at(TokenKind::Metadata) && !in_.at("align") && !in_.at("addrspace")) return true;
  in_.seek(comma);
  return false;
}

void Reader::read_trailer(Value& value) {
  while (in_.accept(',')) {
    if (value.opcode >= Opcode::Alloca && value.opcode <= Opcode::Store && in_.accept("align")) {
      value.log2_alignment = std::countr_zero(read_alignment());
    } else if (value.opcode == Opcode::Alloca && in_.at("addrspace")) {
      const std::uint32_t space = read_address_space();
      if (space == 0) continue;
      fail_at(value.position,
              "unsupported alloca in address space {}: %{} is on the stack, which is in address "
              "space 0 and is not collected",
              space,
              result_name_.kind == TokenKind::Local ? std::string(result_name_.text)
                                                    : std::to_string(next_number_));
    } else {
      read_attachment(value);
    }
  }
}

void Reader::read_phi(Value& value) {
  value.type = read_value_type();
  if (!in_.at('[')) return;  // In a block that nothing leads to.
  do {
    in_.expect('[');
    operands_.push_back(read_value(value.type));
    in_.expect(',');
    targets_.push_back(BlockId{use_local({})});
    in_.expect(']');
  } while (accept_operand_comma());
}

void Reader::read_alloca(Value& value) {
  value.type = types::pointer;
  value.element_type = read_member_type();
  value.log2_alignment = std::countr_zero(module_.types[value.element_type].alignment);
  operands_.push_back(accept_operand_comma() ? read_operand().value
                                             : module_.number(types::i32, 1));
}

void Reader::read_memory_access(Value& value) {
  const TypeId type = value.opcode == Opcode::Load ? read_value_type() : push_operand();
  if (value.opcode == Opcode::Load) value.type = type;
  push_next_operand();
  value.log2_alignment = std::countr_zero(module_.types[type].alignment);
  if (value.ordering != Ordering::NotAtomic) value.ordering = read_ordering();
}

Ordering Reader::read_ordering() {
  if (in_.accept("syncscope")) in_.skip_group();
  const auto ordering = find_spelling<Ordering>(ordering_names, in_.token().text);
  if (!ordering || !in_.accept(TokenKind::Word))
    in_.fail_expecting("an ordering such as 'seq_cst'");
  return *ordering;
}

void Reader::read_getelementptr(Value& value) {
  value.element_type = read_member_type();
  value.type = push_next_operand();
  while (accept_operand_comma()) {
    const TypeId index = push_operand();
    if (module_.types[value.type].kind == TypeKind::Pointer) {
      value.type = with_lanes_of(index, value.type);
    }
  }
}

void Reader::read_vector_operation(Value& value) {
  const Position position = in_.position();
  value.type = push_operand();
  if (module_.types[value.type].kind != TypeKind::Vector) {
    fail_at(position, "expected a vector, found '{}'", type_name(value.type));
  }
  const TypeId lane = module_.types[value.type].element;
  push_next_operand();
  if (value.opcode == Opcode::ExtractElement) {
    value.type = lane;
    return;
  }
  const TypeId last = push_next_operand();
  if (value.opcode == Opcode::ShuffleVector) value.type = with_lanes_of(last, lane);
}

void Reader::read_member_access(Value& value) {
  const TypeId whole = push_operand();
  if (value.opcode == Opcode::InsertValue) push_next_operand();
  TypeId member = whole;
  in_.expect(',');
  do {
    const Position position = in_.position();
    const std::uint64_t index = in_.expect_unsigned("an index", INT32_MAX);
    if (!module_.types[member].is_aggregate() || index >= module_.types.member_count(member)) {
      fail_at(position, "'{}' has no member {}", type_name(member), index);
    }
    member = module_.types.member_type(member, index);
    operands_.push_back(module_.number(types::i32, index));
  } while (accept_operand_comma());
  value.type = value.opcode == Opcode::InsertValue ? whole : member;
}

void Reader::read_landing_pad(Value& value) {
  value.type = read_value_type();
  value.is_cleanup = in_.accept("cleanup");
  while (in_.at("catch") || in_.at("filter")) {
    const bool is_catch = in_.at("catch");
    in_.advance();
    const Position position = in_.position();
    operands_.push_back(read_typed_constant());
    const TypeKind kind = module_.types[module_.constants[operands_.back()].type].kind;
    if (kind != (is_catch ? TypeKind::Pointer : TypeKind::Array)) {
      fail_at(position, "a 'catch' takes a pointer, and a 'filter' an array");
    }
  }
}

void Reader::read_terminator(Value& value) {
  if (value.opcode == Opcode::Unreachable) return;
  if (value.opcode == Opcode::Return) {
    const TypeId type = read_type();
    if (type != types::void_type) operands_.push_back(read_value(type));
  } else if (value.opcode == Opcode::Resume) {
    if (push_operand() == types::token) fail_at(value.position, "unsupported 'resume' of a token");
  } else if (value.opcode == Opcode::Branch && in_.at("label")) {
    value.opcode = Opcode::Jump;
    targets_.push_back(read_label());
  } else {
    const TypeId type = push_operand();
    push_next_target();
    if (value.opcode == Opcode::Branch) return push_next_target();
    in_.expect('[');
    while (!in_.accept(']')) {
      operands_.push_back(read_typed_constant(type));
      push_next_target();
    }
  }
}

void Reader::push_next_target() {
  in_.expect(',');
  targets_.push_back(read_label());
}

}  // namespace rootwalk::ir
