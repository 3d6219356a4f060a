// A function's blocks, and the names of its values and blocks.

#include "ir/text/reader.h"

namespace rootwalk::ir {

void Reader::begin_function() {
  function_.gc.clear();
  function_.personality = {};
  function_.values.clear();
  function_.blocks.clear();
  function_.layout.clear();
  function_.calls.clear();
  function_.operand_pool.clear();
  function_.target_pool.clear();
  locals_.clear();
  next_number_ = 0;
  hoisted_.clear();
  statepoints_.clear();
  projections_.clear();
  operands_.clear();
  targets_.clear();
}

void Reader::read_body() {
  in_.expect('{');
  in_body_ = true;
  do read_block();
  while (!in_.accept('}'));
  in_body_ = false;

  std::vector<ValueId>& entry = function_.blocks[entry_block].instructions;
  entry.insert(entry.begin(), hoisted_.begin(), hoisted_.end());
  resolve_stand_ins();
  resolve_projections();

  // Copying trims each array to its size, and leaves the large ones here for the next function.
  Table<BlockId, Block> blocks = std::move(function_.blocks);
  function_.blocks = {};
  const FunctionId id = module_.functions.add(function_);
  function_.blocks.reserve(blocks.size());
  module_.functions[id].blocks = std::move(blocks);
  module_.globals[function_.global].body = id;
}

void Reader::read_block() {
  const Position position = in_.position();
  const Token label = in_.at(TokenKind::Label) ? in_.expect(TokenKind::Label, "a label") : Token{};
  const std::uint32_t local = define_local(label, {});
  const Name name = locals_[local].name;
  const BlockId block =
      function_.blocks.add({.name = module_.names.add(name.text), .position = position});
  locals_[local].block = block;
  function_.layout.push_back(block);

  block_instructions_.clear();
  do {
    if (in_.at('}') || in_.at(TokenKind::Label)) {
      fail_at(in_.position(), "block %{} does not end in a terminator such as 'br' or 'ret'",
              name.text);
    }
  } while (!read_statement());
  function_.blocks[block].instructions = block_instructions_;
}

// Returns whether the statement ends its block.
bool Reader::read_statement() {
  if (in_.at(TokenKind::Hash) && in_.token().text.starts_with("dbg_")) {
    in_.advance();
    in_.skip_group();
    return false;
  }
  Value value{.block = function_.layout.back(), .position = in_.position()};
  result_name_.kind = TokenKind::End;
  if (in_.at(TokenKind::Local)) {
    result_name_ = in_.token();
    in_.advance();
    in_.expect('=');
  }
  operands_.clear();
  targets_.clear();
  if (!read_instruction(value)) return false;
  block_instructions_.push_back(define_value(value, result_name_));
  return value.is_terminator();
}

// Adds a value with the operands and targets that were just read. An End token is no name.
ValueId Reader::define_value(const Value& value, const Token& name) {
  const ValueId id = function_.create(value, operands_, targets_);
  if (value.type != types::void_type) {
    auto& local = locals_[define_local(name, value.type)];
    local.value = id;
    function_[id].name = module_.names.add(local.name.text);
  } else if (name.kind != TokenKind::End) {
    fail_at(name.position, "%{} names an instruction that has no result", name.text);
  }
  return id;
}

// Whatever has no name takes the next number. Numbers may skip, but must rise.
std::uint32_t Reader::define_local(const Token& name, TypeId type) {
  const bool is_named = name.kind != TokenKind::End;
  const std::uint32_t index =
      locals_.insert(is_named ? Name(name) : in_.keep(std::to_string(next_number_++)));
  auto& local = locals_[index];
  if (local.value || local.block) fail_at(name.position, "%{} is defined twice", local.name.text);
  if (is_named && is_numeral(name.text)) {
    const std::uint64_t number = decimal(name.text).value_or(no_index);
    if (number < next_number_ || number >= no_index) {
      fail_at(name.position, "%{} is out of order; the next free number is %{}", name.text,
              next_number_);
    }
    next_number_ = number + 1;
  }
  if (local.first_use) check_local_type(index, local.type, local.first_use, type);
  local.type = type;
  return index;
}

void Reader::check_local_type(std::uint32_t local, TypeId type, Position use,
                              TypeId defined) const {
  if (type == defined) return;
  const auto describe = [&](TypeId id) { return id ? type_name(id) : "label"; };
  fail_at(use, "%{} has type '{}', but is used as '{}'", locals_[local].name.text,
          describe(defined), describe(type));
}

std::uint32_t Reader::use_local(TypeId type) {
  if (!in_.at(TokenKind::Local)) in_.fail_expecting("the name of a block");
  const std::uint32_t index = locals_.insert(in_.token());
  LocalName& local = locals_[index];
  if (!local.value && !local.block && !local.first_use) {
    local.first_use = in_.position();
    local.type = type;
  }
  check_local_type(index, type, in_.position(), local.type);
  in_.advance();
  return index;
}

ValueId Reader::read_value(TypeId type) {
  if (!in_.at(TokenKind::Local)) return read_constant_or_expression(type);
  return ValueId{use_local(type) | stand_in_bit};
}

Reader::Operand Reader::read_operand() {
  const Position position = in_.position();
  const TypeId type = read_value_type();
  return {type, read_value(type), position};
}

BlockId Reader::read_label() {
  in_.expect("label");
  return BlockId{use_local({})};
}

void Reader::resolve_stand_ins() {
  for (const auto& local : locals_) {
    if (local.value || local.block) continue;
    fail_at(local.first_use, "{}%{} is not defined", local.type ? "" : "block ", local.name.text);
  }
  const auto resolve = [&](std::span<ValueId> operands) {
    for (ValueId& operand : operands) {
      if (operand.is_local() && (operand.index & stand_in_bit) != 0) {
        operand = locals_[operand.index & ~stand_in_bit].value;
      }
    }
  };
  resolve(function_.operand_pool[function_.operand_pool.since(0)]);
  for (WrittenStatepoint& written : statepoints_) resolve(written.indexed);
  for (BlockId& target : function_.target_pool[function_.target_pool.since(0)]) {
    target = locals_[target.index].block;
  }
}

}  // namespace rootwalk::ir
