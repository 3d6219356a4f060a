// Reads a function's body: its blocks, and in them one instruction after another. There is one case
// for each form (ir/opcode.h), and calls are handed on to calls.cpp.
//
// It checks only what it needs to work out the type of the result. So `add float %x, %y` is read,
// and the verifier refuses it.

#include <array>
#include <bit>
#include <map>

#include "ir/parse/reader.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

Ordering read_ordering(Lexer& in) {
  if (in.accept("syncscope")) in.skip_group();
  const auto ordering = orderings.find(in.token().text);
  if (!ordering || !in.accept(TokenKind::Word)) {
    in.fail_expecting("an ordering such as 'seq_cst'");
  }
  return *ordering;
}

// `word` is `call`, `invoke`, or a marker such as `musttail` that `call` must follow.
TailMarker read_tail_marker(Lexer& in, std::string_view word) {
  const std::optional<TailMarker> tail = tail_marker_names.find(word);
  if (tail) in.expect("call");
  return tail.value_or(TailMarker::None);
}

BlockId read_block_name(Reader& reader) {
  return reader.builder.use_block(reader.in.expect(TokenKind::Local, "the name of a block"));
}

class InstructionReader {
 public:
  explicit InstructionReader(Reader& reader)
      : reader_(reader),
        in_(reader.in),
        module_(reader.module),
        name_(reader.statement.name),
        value_(reader.statement.value),
        operands_(reader.statement.operands),
        targets_(reader.statement.targets) {}

  // What follows the opcode, which was written as `word`. Returns false for an instruction that is
  // dropped.
  bool read(std::string_view word) {
    // A weak one is allowed to fail for no reason, and ours never does.
    if (value_.opcode == Opcode::CmpXchg) in_.accept("weak");
    if (in_.at(WordClass::Flag) && !value_.is_terminator() && !value_.is_call()) {
      read_flags(in_, value_);
    }
    bool is_kept = true;
    switch (value_.form()) {
      case Form::Unary:
      case Form::Freeze: value_.type = push_operand(); break;
      case Form::Binary: value_.type = push_operand_pair(); break;
      case Form::Cast:
        push_operand();
        in_.expect("to");
        value_.type = read_value_type(reader_);
        break;
      case Form::Compare:
        value_.predicate = read_predicate(in_, value_.opcode);
        value_.type = with_lanes_of(module_.types, push_operand_pair(), types::i1);
        break;
      case Form::Select:
        push_operand();
        value_.type = push_next_operand();
        push_next_operand();
        break;
      case Form::Phi: read_phi(); break;
      case Form::Alloca: read_alloca(); break;
      case Form::Load:
      case Form::Store: read_memory_access(); break;
      case Form::Fence: value_.ordering = read_ordering(in_); break;
      case Form::AtomicRmw:
      case Form::CmpXchg: read_atomic_update(); break;
      case Form::GetElementPtr: read_getelementptr(); break;
      case Form::ExtractElement:
      case Form::InsertElement:
      case Form::ShuffleVector: read_vector_operation(); break;
      case Form::ExtractValue:
      case Form::InsertValue: read_member_access(); break;
      case Form::Call: is_kept = read_call(reader_, read_tail_marker(in_, word)); break;
      case Form::LandingPad: read_landing_pad(); break;
      case Form::Jump:
      case Form::Branch: read_branch(); break;
      case Form::Switch: read_switch(); break;
      case Form::Return: read_return(); break;
      case Form::Resume:
        if (push_operand() == types::token) {
          fail_at(value_.position, "unsupported 'resume' of a token");
        }
        break;
      case Form::Unreachable:
      // No word gives these three. A gc.result or gc.relocate is written as a call.
      case Form::Parameter:
      case Form::GcResult:
      case Form::GcRelocate: break;
    }
    read_trailer();
    return is_kept;
  }

 private:
  // Each `push_` function adds to the statement, and returns the type that it read. "Next" is after
  // a comma.
  TypeId push_operand() {
    const TypedOperand operand = read_typed_operand(reader_);
    operands_.push_back(operand.value);
    return operand.type;
  }

  TypeId push_next_operand() {
    in_.expect(',');
    return push_operand();
  }

  // `i64 %a, %b`
  TypeId push_operand_pair() {
    const TypeId type = push_operand();
    in_.expect(',');
    operands_.push_back(read_operand(reader_, type));
    return type;
  }

  void push_next_target() {
    in_.expect(',');
    targets_.push_back(read_label(reader_));
  }

  // Passes a comma, unless it leads to the instruction's trailer.
  bool accept_operand_comma() {
    const Position comma = in_.position();
    if (!in_.accept(',')) return false;
    if (!in_.at(TokenKind::Metadata) && !in_.at("align") && !in_.at("addrspace")) return true;
    in_.seek(comma);
    return false;
  }

  void read_phi() {
    value_.type = read_value_type(reader_);
    if (!in_.at('[')) return;  // In a block that nothing leads to.
    // Two edges from one block must bring one value, even if that is a constant expression, which
    // may become a new instruction each time that it is read.
    std::map<std::string_view, ValueId> expressions;
    const std::string_view text = module_.source->text();
    do {
      in_.expect('[');
      const std::uint32_t start = in_.position().index;
      const bool is_name = in_.at(TokenKind::Local);
      ValueId input = read_operand(reader_, value_.type);
      if (!is_name && input.is_local()) {
        const std::string_view written = text.substr(start, in_.position().index - start);
        input = expressions.emplace(written, input).first->second;
      }
      operands_.push_back(input);
      in_.expect(',');
      targets_.push_back(read_block_name(reader_));
      in_.expect(']');
    } while (accept_operand_comma());
  }

  void read_alloca() {
    value_.type = types::pointer;
    value_.element_type = read_memory_type(reader_);
    value_.log2_alignment = std::countr_zero(module_.types[value_.element_type].alignment);
    operands_.push_back(accept_operand_comma() ? read_typed_operand(reader_).value
                                               : module_.number(types::i32, 1));
  }

  void read_memory_access() {
    const TypeId type = value_.opcode == Opcode::Load ? read_value_type(reader_) : push_operand();
    if (value_.opcode == Opcode::Load) value_.type = type;
    push_next_operand();
    value_.log2_alignment = std::countr_zero(module_.types[type].alignment);
    if (value_.ordering != Ordering::NotAtomic) value_.ordering = read_ordering(in_);
  }

  void read_atomic_update() {
    const bool compares = value_.opcode == Opcode::CmpXchg;
    if (!compares) {
      const auto update = updates.find(in_.token().text);
      if (!update || !in_.accept(TokenKind::Word)) in_.fail_expecting("an operation such as 'add'");
      value_.update = *update;
    }
    push_operand();
    const TypeId type = push_next_operand();
    if (compares) push_next_operand();
    value_.type = compares && module_.types[type].is_sized
                      ? module_.types.structure(std::array{type, types::i1})
                      : type;
    value_.log2_alignment = std::countr_zero(module_.types[type].alignment);
    value_.ordering = read_ordering(in_);
    if (compares) value_.failure_ordering = read_ordering(in_);
  }

  void read_getelementptr() {
    value_.element_type = read_memory_type(reader_);
    value_.type = push_next_operand();
    while (accept_operand_comma()) {
      const TypeId index = push_operand();
      if (module_.types[value_.type].kind == TypeKind::Pointer) {
        value_.type = with_lanes_of(module_.types, index, value_.type);
      }
    }
  }

  void read_vector_operation() {
    const Position position = in_.position();
    value_.type = push_operand();
    if (module_.types[value_.type].kind != TypeKind::Vector) {
      fail_at(position, "expected a vector, found '{}'", print_type(module_, value_.type));
    }
    const TypeId lane = module_.types[value_.type].element;
    push_next_operand();
    if (value_.opcode == Opcode::ExtractElement) {
      value_.type = lane;
      return;
    }
    const TypeId last = push_next_operand();
    if (value_.opcode == Opcode::ShuffleVector) {
      value_.type = with_lanes_of(module_.types, last, lane);
    }
  }

  void read_member_access() {
    const TypeId whole = push_operand();
    if (value_.opcode == Opcode::InsertValue) push_next_operand();
    TypeId member = whole;
    in_.expect(',');
    do {
      const Position position = in_.position();
      const std::uint64_t index = in_.expect_unsigned("an index", INT32_MAX);
      if (!module_.types[member].is_aggregate() || index >= module_.types.member_count(member)) {
        fail_at(position, "'{}' has no member {}", print_type(module_, member), index);
      }
      member = module_.types.member_type(member, index);
      operands_.push_back(module_.number(types::i32, index));
    } while (accept_operand_comma());
    value_.type = value_.opcode == Opcode::InsertValue ? whole : member;
  }

  void read_landing_pad() {
    value_.type = read_value_type(reader_);
    value_.is_cleanup = in_.accept("cleanup");
    while (in_.at("catch") || in_.at("filter")) {
      const bool is_catch = in_.at("catch");
      in_.advance();
      const Position position = in_.position();
      operands_.push_back(read_typed_constant(reader_));
      const TypeKind kind = module_.types[module_.constants[operands_.back()].type].kind;
      if (kind != (is_catch ? TypeKind::Pointer : TypeKind::Array)) {
        fail_at(position, "a 'catch' takes a pointer, and a 'filter' an array");
      }
    }
  }

  // A Jump and a Branch are both written `br`.
  void read_branch() {
    if (in_.at("label")) {
      value_.opcode = Opcode::Jump;
      targets_.push_back(read_label(reader_));
      return;
    }
    value_.opcode = Opcode::Branch;
    push_operand();
    push_next_target();
    push_next_target();
  }

  void read_switch() {
    const TypeId type = push_operand();
    push_next_target();
    in_.expect('[');
    while (!in_.accept(']')) {
      operands_.push_back(read_typed_constant(reader_, type));
      push_next_target();
    }
  }

  void read_return() {
    const TypeId type = read_type(reader_);
    if (type != types::void_type) operands_.push_back(read_operand(reader_, type));
  }

  // What may follow any instruction's operands: `, align 8, !tbaa !5`.
  void read_trailer() {
    const bool has_alignment = info(value_.opcode).has(OpcodeInfo::align);
    while (in_.accept(',')) {
      if (has_alignment && in_.accept("align")) {
        value_.log2_alignment = std::countr_zero(read_alignment(in_));
      } else if (value_.opcode == Opcode::Alloca && in_.at("addrspace")) {
        read_stack_address_space();
      } else {
        read_attachment(reader_, value_);
      }
    }
  }

  void read_stack_address_space() {
    const std::uint32_t space = read_address_space(in_);
    if (space == 0) return;
    fail_at(value_.position,
            "unsupported alloca in address space {}: %{} is on the stack, which is in address "
            "space 0 and is not collected",
            space, name_ ? std::string(name_.text) : std::to_string(reader_.builder.next_number()));
  }

  Reader& reader_;
  Lexer& in_;
  Module& module_;
  const Token& name_;
  Value& value_;
  std::vector<ValueId>& operands_;
  std::vector<BlockId>& targets_;
};

// `%name = instruction`. Returns whether it ends its block.
bool read_statement(Reader& reader) {
  Lexer& in = reader.in;
  if (in.at(TokenKind::Hash) && in.token().text.starts_with("dbg_")) {  // A debug record.
    reader.has_debug_records = true;
    in.advance();
    in.skip_group();
    return false;
  }
  Statement& statement = reader.statement;
  statement.value = {.position = in.position()};
  statement.operands.clear();
  statement.targets.clear();
  statement.name = in.take(TokenKind::Local);
  if (statement.name) in.expect('=');

  if (in.at(WordClass::Opcode)) {
    statement.value.opcode = static_cast<Opcode>(in.token().keyword.value);
    const std::string_view word = in.token().text;
    in.advance();
    if (!InstructionReader(reader).read(word)) return false;
  } else {
    read_replaced_instruction(reader);
  }
  reader.builder.define_value(statement);
  return statement.value.is_terminator();
}

void read_block(Reader& reader) {
  Lexer& in = reader.in;
  const Position position = in.position();
  const BlockId id = reader.builder.define_block(in.take(TokenKind::Label), position);
  do {
    if (in.at('}') || in.at(TokenKind::Label)) {
      fail_at(in.position(), "block %{} does not end in a terminator such as 'br' or 'ret'",
              reader.module.names[reader.builder.function().blocks[id].name]);
    }
  } while (!read_statement(reader));
}

}  // namespace

void read_body(Reader& reader) {
  reader.in.expect('{');
  do {
    read_block(reader);
  } while (!reader.in.accept('}'));
  reader.builder.complete();
  match_projections(reader);
  reader.builder.add_to_module();
}

// The flags that are not kept, such as `fast` and `nneg`, only give an optimizer more freedom.
void read_flags(Lexer& in, Value& value) {
  while (in.at(WordClass::Flag)) {
    if (in.at("nsw")) value.no_signed_wrap = true;
    if (in.at("nuw")) value.no_unsigned_wrap = true;
    if (in.at("exact")) value.exact = true;
    if (in.at("inbounds")) value.in_bounds = true;
    if (in.at("disjoint")) value.disjoint = true;
    if (in.at("volatile")) value.is_volatile = true;
    // The real ordering comes after the operands.
    if (in.at("atomic")) value.ordering = Ordering::Unordered;
    const bool has_range = in.at("inrange");
    in.advance();
    if (has_range) in.skip_group();
  }
}

Predicate read_predicate(Lexer& in, Opcode opcode) {
  const bool is_floating = info(opcode).takes == Takes::Floats;
  for (const Predicate predicate : predicates.keys()) {
    const PredicateInfo& row = info(predicate);
    if (row.is_floating() == is_floating && in.accept(row.name)) return predicate;
  }
  in.fail_expecting(is_floating ? "a condition such as 'olt'" : "a condition such as 'slt'");
}

BlockId read_label(Reader& reader) {
  reader.in.expect("label");
  return read_block_name(reader);
}

}  // namespace rootwalk::ir
