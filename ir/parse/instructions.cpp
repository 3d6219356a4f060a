#include "ir/parse/instructions.h"

#include <bit>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ir/fail.h"
#include "ir/parse/modifiers.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

class InstructionReader {
 public:
  InstructionReader(ParseContext& context, Statement& statement)
      : context_(context),
        in_(context.in),
        module_(context.module),
        name_(statement.name),
        value_(statement.value),
        operands_(statement.operands),
        targets_(statement.targets) {}

  void read_operation();  // What follows any opcode but a call's.
  void read_trailer();

 private:
  // Each of these adds to the statement, and returns the type that it read. "Next" is after a
  // comma.
  TypeId push_operand();
  TypeId push_next_operand();
  TypeId push_operand_pair();
  void push_next_target();
  bool accept_operand_comma();

  void read_phi();
  void read_alloca();
  void read_memory_access();
  void read_getelementptr();
  void read_vector_operation();
  void read_member_access();
  void read_landing_pad();
  void read_branch();
  void read_switch();
  void read_return();
  void read_stack_address_space();

  ParseContext& context_;
  Lexer& in_;
  Module& module_;
  const Token& name_;
  Value& value_;
  std::vector<ValueId>& operands_;
  std::vector<BlockId>& targets_;
};

void InstructionReader::read_operation() {
  if (!value_.is_terminator()) read_flags(in_, value_);
  switch (value_.opcode) {
    case Opcode::FNeg:
    case Opcode::Freeze: value_.type = push_operand(); return;
    case Opcode::ICmp:
    case Opcode::FCmp:
      value_.predicate = read_predicate(in_, value_.opcode);
      value_.type = with_lanes_of(module_.types, push_operand_pair(), types::i1);
      return;
    case Opcode::Select:
      push_operand();
      value_.type = push_next_operand();
      push_next_operand();
      return;
    case Opcode::Phi: return read_phi();
    case Opcode::Alloca: return read_alloca();
    case Opcode::Load:
    case Opcode::Store: return read_memory_access();
    case Opcode::Fence: value_.ordering = read_ordering(in_); return;
    case Opcode::GetElementPtr: return read_getelementptr();
    case Opcode::ExtractElement:
    case Opcode::InsertElement:
    case Opcode::ShuffleVector: return read_vector_operation();
    case Opcode::ExtractValue:
    case Opcode::InsertValue: return read_member_access();
    case Opcode::LandingPad: return read_landing_pad();
    case Opcode::Branch: return read_branch();
    case Opcode::Switch: return read_switch();
    case Opcode::Return: return read_return();
    case Opcode::Resume:
      if (push_operand() != types::token) return;
      fail_at(value_.position, "unsupported 'resume' of a token");
    case Opcode::Unreachable: return;
    default: break;
  }
  if (is_binary(value_.opcode)) {
    value_.type = push_operand_pair();
  } else {  // A cast.
    push_operand();
    in_.expect("to");
    value_.type = context_.types.read_for_value();
  }
}

TypeId InstructionReader::push_operand() {
  const TypedOperand operand = context_.read_typed_operand();
  operands_.push_back(operand.value);
  return operand.type;
}

TypeId InstructionReader::push_next_operand() {
  in_.expect(',');
  return push_operand();
}

// `i64 %a, %b`
TypeId InstructionReader::push_operand_pair() {
  const TypeId type = push_operand();
  in_.expect(',');
  operands_.push_back(context_.read_operand(type));
  return type;
}

void InstructionReader::push_next_target() {
  in_.expect(',');
  targets_.push_back(context_.read_label());
}

// Passes a comma, unless it leads to the instruction's trailer.
bool InstructionReader::accept_operand_comma() {
  const Position comma = in_.position();
  if (!in_.accept(',')) return false;
  if (!in_.at(TokenKind::Metadata) && !in_.at("align") && !in_.at("addrspace")) return true;
  in_.seek(comma);
  return false;
}

void InstructionReader::read_phi() {
  value_.type = context_.types.read_for_value();
  if (!in_.at('[')) return;  // In a block that nothing leads to.
  // Two edges from one block must bring one value, even if that is a constant expression, which
  // may become a new instruction each time that it is read.
  std::map<std::string_view, ValueId> expressions;
  const std::string_view text = module_.source->text();
  do {
    in_.expect('[');
    const std::uint32_t start = in_.position().index;
    const bool is_expression = in_.at(WordClass::Opcode);
    ValueId input = context_.read_operand(value_.type);
    if (is_expression) {
      const std::string_view written = text.substr(start, in_.position().index - start);
      input = expressions.emplace(written, input).first->second;
    }
    operands_.push_back(input);
    in_.expect(',');
    targets_.push_back(context_.read_block_name());
    in_.expect(']');
  } while (accept_operand_comma());
}

void InstructionReader::read_alloca() {
  value_.type = types::pointer;
  value_.element_type = context_.types.read_for_memory();
  value_.log2_alignment = std::countr_zero(module_.types[value_.element_type].alignment);
  operands_.push_back(accept_operand_comma() ? context_.read_typed_operand().value
                                             : module_.number(types::i32, 1));
}

void InstructionReader::read_memory_access() {
  const TypeId type =
      value_.opcode == Opcode::Load ? context_.types.read_for_value() : push_operand();
  if (value_.opcode == Opcode::Load) value_.type = type;
  push_next_operand();
  value_.log2_alignment = std::countr_zero(module_.types[type].alignment);
  if (value_.ordering != Ordering::NotAtomic) value_.ordering = read_ordering(in_);
}

void InstructionReader::read_getelementptr() {
  value_.element_type = context_.types.read_for_memory();
  value_.type = push_next_operand();
  while (accept_operand_comma()) {
    const TypeId index = push_operand();
    if (module_.types[value_.type].kind == TypeKind::Pointer) {
      value_.type = with_lanes_of(module_.types, index, value_.type);
    }
  }
}

void InstructionReader::read_vector_operation() {
  const Position position = in_.position();
  value_.type = push_operand();
  if (module_.types[value_.type].kind != TypeKind::Vector) {
    fail_at(position, "expected a vector, found '{}'", context_.types.name(value_.type));
  }
  const TypeId lane = module_.types[value_.type].element;
  push_next_operand();
  if (value_.opcode == Opcode::ExtractElement) {
    value_.type = lane;
    return;
  }
  const TypeId last = push_next_operand();
  if (value_.opcode == Opcode::ShuffleVector)
    value_.type = with_lanes_of(module_.types, last, lane);
}

void InstructionReader::read_member_access() {
  const TypeId whole = push_operand();
  if (value_.opcode == Opcode::InsertValue) push_next_operand();
  TypeId member = whole;
  in_.expect(',');
  do {
    const Position position = in_.position();
    const std::uint64_t index = in_.expect_unsigned("an index", INT32_MAX);
    if (!module_.types[member].is_aggregate() || index >= module_.types.member_count(member)) {
      fail_at(position, "'{}' has no member {}", context_.types.name(member), index);
    }
    member = module_.types.member_type(member, index);
    operands_.push_back(module_.number(types::i32, index));
  } while (accept_operand_comma());
  value_.type = value_.opcode == Opcode::InsertValue ? whole : member;
}

void InstructionReader::read_landing_pad() {
  value_.type = context_.types.read_for_value();
  value_.is_cleanup = in_.accept("cleanup");
  while (in_.at("catch") || in_.at("filter")) {
    const bool is_catch = in_.at("catch");
    in_.advance();
    const Position position = in_.position();
    operands_.push_back(context_.constants.read_with_type());
    const TypeKind kind = module_.types[module_.constants[operands_.back()].type].kind;
    if (kind != (is_catch ? TypeKind::Pointer : TypeKind::Array)) {
      fail_at(position, "a 'catch' takes a pointer, and a 'filter' an array");
    }
  }
}

// `br` is the name of a Jump too.
void InstructionReader::read_branch() {
  if (in_.at("label")) {
    value_.opcode = Opcode::Jump;
    targets_.push_back(context_.read_label());
    return;
  }
  push_operand();
  push_next_target();
  push_next_target();
}

void InstructionReader::read_switch() {
  const TypeId type = push_operand();
  push_next_target();
  in_.expect('[');
  while (!in_.accept(']')) {
    operands_.push_back(context_.constants.read_with_type(type));
    push_next_target();
  }
}

void InstructionReader::read_return() {
  const TypeId type = context_.types.read();
  if (type != types::void_type) operands_.push_back(context_.read_operand(type));
}

// What may follow any instruction's operands: `, align 8, !tbaa !5`.
void InstructionReader::read_trailer() {
  const bool has_alignment = value_.opcode >= Opcode::Alloca && value_.opcode <= Opcode::Store;
  while (in_.accept(',')) {
    if (has_alignment && in_.accept("align")) {
      value_.log2_alignment = std::countr_zero(read_alignment(in_));
    } else if (value_.opcode == Opcode::Alloca && in_.at("addrspace")) {
      read_stack_address_space();
    } else {
      context_.metadata.read_attachment(value_);
    }
  }
}

void InstructionReader::read_stack_address_space() {
  const std::uint32_t space = read_address_space(in_);
  if (space == 0) return;
  fail_at(value_.position,
          "unsupported alloca in address space {}: %{} is on the stack, which is in address "
          "space 0 and is not collected",
          space, name_ ? std::string(name_.text) : std::to_string(context_.builder.next_number()));
}

}  // namespace

bool read_instruction(ParseContext& context, CallReader& calls, Statement& statement) {
  Lexer& in = context.in;
  if (!in.at(WordClass::Opcode)) in.fail_expecting("an instruction");
  statement.value.opcode = static_cast<Opcode>(in.token().keyword.value);
  const std::string_view word = in.token().text;
  in.advance();

  InstructionReader reader(context, statement);
  bool is_kept = true;
  if (statement.value.is_call()) {
    const auto tail = find_spelling<TailMarker>(tail_marker_names, word);
    if (tail) in.expect("call");
    is_kept = calls.read(statement, tail.value_or(TailMarker::None));
  } else {
    reader.read_operation();
  }
  reader.read_trailer();
  return is_kept;
}

}  // namespace rootwalk::ir
