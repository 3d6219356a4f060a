// Two instructions that are replaced with others as they are read, so no later stage knows of them.
//
// `va_arg` becomes the loads and stores that clang writes for it, with selects for the branches.
//
// A *computed goto* becomes a switch. All that LLVM lets a program do with a block's address is to
// jump to it and to compare it with null, so any number but 0 can stand for one:
//
//     ptr blockaddress(@f, %add)                     inttoptr (i64 16777217 to ptr)
//     indirectbr ptr %p, [label %stop, label %add]   switch %p, %stop [16777217: %add]
//
// The edges of a switch can be split, and those of a real indirect jump can't. A function's numbers
// are consecutive, so the switch is one jump through a table.

#include <array>
#include <initializer_list>
#include <unordered_set>

#include "ir/input.h"
#include "ir/parse/reader.h"
#include "ir/printer.h"
#include "ir/prose.h"

namespace rootwalk::ir {
namespace {

ValueId add_before(Reader& reader, Value value, std::initializer_list<ValueId> operands) {
  value.position = reader.statement.value.position;
  return reader.builder.add_unnamed(value, operands);
}

TypedOperand read_pointer(Reader& reader) {
  const TypedOperand pointer = read_typed_operand(reader);
  if (reader.module.types[pointer.type].kind != TypeKind::Pointer) {
    fail_at(pointer.position, "expected a pointer, found '{}'",
            print_type(reader.module, pointer.type));
  }
  return pointer;
}

// isel/calls.h describes a `va_list`: two offsets into the save area, and two addresses.
void read_va_arg(Reader& reader) {
  Module& module = reader.module;
  Statement& statement = reader.statement;
  const TypedOperand list = read_pointer(reader);
  reader.in.expect(',');
  const TypeId type = read_value_type(reader);
  if (!module.types[type].is_scalar() || module.types[type].bits > 64) {
    fail_at(statement.value.position, "unsupported 'va_arg' of '{}'", print_type(module, type));
  }
  check_va_list_target(module, statement.value.position);

  const auto add = [&](Opcode opcode, TypeId result, std::initializer_list<ValueId> operands) {
    const TypeId indexed = opcode == Opcode::GetElementPtr ? types::i8 : TypeId{};
    return add_before(reader, {.opcode = opcode, .type = result, .element_type = indexed},
                      operands);
  };
  const auto number = [&](std::int64_t value) { return module.number(types::i32, value); };
  const auto field = [&](std::int64_t offset) {
    return add(Opcode::GetElementPtr, list.type, {list.value, number(offset)});
  };
  const bool is_floating = module.types[type].is_floating();
  const ValueId offset_field = field(is_floating ? 4 : 0);
  const ValueId stack_field = field(8);
  const ValueId offset = add(Opcode::Load, types::i32, {offset_field});
  const ValueId on_stack = add(Opcode::Load, types::pointer, {stack_field});
  const ValueId area = add(Opcode::Load, types::pointer, {field(16)});
  const ValueId is_in_area =
      add_before(reader, {.opcode = Opcode::ICmp, .predicate = Predicate::Ult, .type = types::i1},
                 {offset, number(is_floating ? 176 : 48)});
  const auto choose = [&](TypeId result, ValueId if_in_area, ValueId otherwise) {
    return add(Opcode::Select, result, {is_in_area, if_in_area, otherwise});
  };
  const ValueId next_offset = add(Opcode::Add, types::i32, {offset, number(is_floating ? 16 : 8)});
  add(Opcode::Store, types::void_type, {choose(types::i32, next_offset, offset), offset_field});
  const ValueId next_on_stack = add(Opcode::GetElementPtr, types::pointer, {on_stack, number(8)});
  add(Opcode::Store, types::void_type,
      {choose(types::pointer, on_stack, next_on_stack), stack_field});
  const ValueId in_area = add(Opcode::GetElementPtr, types::pointer, {area, offset});
  statement.value.opcode = Opcode::Load;
  statement.value.type = type;
  statement.operands = {choose(types::pointer, in_area, on_stack)};
}

// No two blocks of a module share a number, unless a function names over 16 million.
std::uint64_t unused_number(Reader& reader, GlobalId function) {
  return (std::uint64_t{function.index + 1} << 24) + reader.addressed_blocks[function].count++;
}

std::uint64_t number_of_block(Reader& reader, GlobalId function, const Token& name) {
  AddressedBlocks::Mention& mention = reader.addressed_blocks[function].by_name[name.text];
  if (mention.number == 0) mention = {unused_number(reader, function), name.position};
  return mention.number;
}

// The first target is the default, as no other address can come. A target that is named twice must
// keep both edges, for its phis.
void read_indirect_branch(Reader& reader) {
  Lexer& in = reader.in;
  Statement& statement = reader.statement;
  const GlobalId function = reader.builder.function().global;
  const ValueId address = read_pointer(reader).value;
  in.expect(',');
  in.expect('[');
  std::unordered_set<std::string_view> seen;
  in.list_until(']', [&] {
    in.expect("label");
    const Token name = in.expect(TokenKind::Local, "the name of a block");
    const std::uint64_t number = seen.insert(name.text).second
                                     ? number_of_block(reader, function, name)
                                     : unused_number(reader, function);
    statement.targets.push_back(reader.builder.use_block(name));
    statement.operands.push_back(wide_number(reader.module, types::i64, number));
  });
  if (statement.targets.empty()) return;  // It stays an `unreachable`.
  statement.value.opcode = Opcode::Switch;
  statement.operands[0] =
      add_before(reader, {.opcode = Opcode::PtrToInt, .type = types::i64}, {address});
}

}  // namespace

void read_replaced_instruction(Reader& reader) {
  Lexer& in = reader.in;
  if (in.accept("va_arg")) {
    read_va_arg(reader);
  } else if (in.accept("indirectbr")) {
    read_indirect_branch(reader);
  } else {
    in.fail_expecting("an instruction");
  }
  while (in.accept(',')) {
    if (!skip_attachment(reader)) in.fail_expecting("metadata");
  }
}

ValueId read_block_address(Reader& reader, TypeId type) {
  Lexer& in = reader.in;
  in.expect('(');
  const GlobalId function = mention_global(reader, in.expect(TokenKind::Global, "a function"),
                                           reader.module.types[type].address_space);
  in.expect(',');
  const Token block = in.expect(TokenKind::Local, "the name of a block");
  in.expect(')');
  return wide_number(reader.module, type, number_of_block(reader, function, block));
}

void require_addressed_blocks(const Reader& reader) {
  const Module& module = reader.module;
  for (const auto& [id, addressed] : reader.addressed_blocks) {
    const FunctionId body = module.globals[id].body;
    if (!body) continue;  // Then nothing can jump there.
    std::unordered_set<std::string_view> names;
    for (const Block& block : module.functions[body].blocks) names.insert(module.names[block.name]);
    std::pair<Position, std::string_view> first;
    for (const auto& [name, mention] : addressed.by_name) {
      if (!names.contains(name) && (!first.first || mention.position < first.first)) {
        first = {mention.position, name};
      }
    }
    if (first.first) {
      fail_at(first.first, "{} has no block %{}", global_name(module, id), first.second);
    }
  }
}

}  // namespace rootwalk::ir
