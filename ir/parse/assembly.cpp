// The assembly language that needs no assembler.
//
// An `asm` statement with no instructions speaks only to the compiler, and plain IR can say the
// same. `asm "", "=r,0,~{memory}"(i64 %x)` is a fence that needs no code, and then a copy of %x.
//
// A `module asm` that only exports a symbol is a change of linkage. It is how a program that LLVM
// compiles gives its collector the stack map, whose symbol is otherwise local.

#include <algorithm>
#include <array>

#include "ir/parse/reader.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

constexpr std::string_view assembly_blanks = " \t\r\n";

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(assembly_blanks), text.size()));
  return text.substr(0, text.find_last_not_of(assembly_blanks) + 1);
}

// For each result, the argument that is tied to it. A statement that names a register, or that has
// a result with no such argument, is there to read or set a register, which we can't promise.
std::vector<ValueId> find_tied_arguments(const WrittenCall& written, std::string_view constraints) {
  constexpr std::array<std::string_view, 5> harmless = {"~{memory}", "~{dirflag}", "~{fpsr}",
                                                        "~{flags}", "~{cc}"};
  std::vector<ValueId> results;
  std::size_t argument = 0;
  std::vector<std::size_t> result_of;  // For each constraint; past the end if it is no result.
  for (const std::string_view constraint : split(constraints, ",")) {
    if (constraint.empty() || std::ranges::count(harmless, constraint) != 0) continue;
    if (constraint.find('{') != std::string_view::npos) {
      fail_at(written.position, "unsupported inline assembly: it names a register, in '{}'",
              constraint);
    }
    // An output through memory, `=*m`, takes an argument.
    const bool is_result = constraint.starts_with('=') && !constraint.starts_with("=*");
    result_of.push_back(is_result ? results.size() : no_index);
    if (is_result) {
      results.emplace_back();
      continue;
    }
    if (argument == written.arguments.size()) {
      fail_at(written.position, "this inline assembly has more constraints than arguments");
    }
    const std::uint64_t tied = numeral_value(constraint).value_or(no_index);
    if (tied < result_of.size() && result_of[tied] != no_index) {
      results[result_of[tied]] = written.arguments[argument].value;
    }
    ++argument;
  }
  if (std::ranges::count(results, ValueId{}) != 0) {
    fail_at(written.position, "unsupported inline assembly: a result is tied to no argument");
  }
  return results;
}

// A reference that is an argument is kept alive as far as the statement.
void keep_alive(Reader& reader, ValueId reference) {
  Module& module = reader.module;
  Token name{keyed("llvm.fake.use")};
  name.position = reader.written.position;
  const TypeId signature = module.types.function(types::void_type, {}, /*variadic=*/true);
  const ValueId callee = module.address_of(called_intrinsic(reader, name, signature));
  const CallId call =
      reader.builder.function().calls.add({.signature = signature, .argument_count = 1});
  reader.builder.add_unnamed({.opcode = Opcode::Call, .call = call, .position = name.position},
                             std::array{callee, reference});
}

}  // namespace

std::string_view read_empty_assembly(Lexer& in) {
  while (in.accept("sideeffect") || in.accept("inteldialect") || in.accept("unwind")) continue;
  const Token text = in.expect(TokenKind::String, "a string of assembly language");
  if (!without_blanks(text.text).empty()) {
    fail_at(text.position, "unsupported inline assembly: only an empty statement is accepted");
  }
  in.expect(',');
  return in.expect(TokenKind::String, "a string of constraints").text;
}

void replace_assembly(Reader& reader, std::string_view constraints) {
  Module& module = reader.module;
  const WrittenCall& written = reader.written;
  Value& value = reader.statement.value;
  if (value.opcode == Opcode::Invoke) {
    fail_at(written.position, "unsupported 'invoke' of inline assembly");
  }
  const std::vector<ValueId> results = find_tied_arguments(written, constraints);
  const std::size_t wanted = results.size() > 1 && module.types[value.type].is_aggregate()
                                 ? module.types.member_count(value.type)
                                 : (value.type == types::void_type ? 0 : 1);
  if (results.size() != wanted) {
    fail_at(written.position, "this inline assembly's type does not fit its constraints");
  }
  for (const WrittenArgument& argument : written.arguments) {
    if (module.types[argument.type].is_relocatable()) keep_alive(reader, argument.value);
  }

  const Value fence{
      .opcode = Opcode::Fence, .ordering = Ordering::AcquireRelease, .position = value.position};
  if (results.empty()) {
    value = fence;
    return;
  }
  reader.builder.add_unnamed(fence, {});
  ValueId result = results.size() == 1 ? results[0] : module.zero(value.type);
  for (std::uint32_t at = 0; results.size() > 1 && at < results.size(); ++at) {
    result = reader.builder.add_unnamed(
        {.opcode = Opcode::InsertValue, .type = value.type, .position = value.position},
        std::array{result, results[at], module.number(types::i32, at)});
  }
  value.opcode = Opcode::Freeze;
  reader.statement.operands = {result};
}

void read_module_assembly(Lexer& in, std::vector<Export>& exports) {
  in.expect("asm");
  const Token text = in.expect(TokenKind::String, "a string of assembly language");
  const auto require = [&](bool holds) {
    if (holds) return;
    fail_at(text.position,
            "unsupported module assembly: only .globl and .weak, of plain names, are accepted");
  };
  for (const std::string_view line : split(text.text, "\n")) {
    for (std::string_view statement : split(line.substr(0, line.find('#')), ";")) {
      statement = without_blanks(statement);
      if (statement.empty()) continue;
      const std::string_view word = statement.substr(0, statement.find_first_of(assembly_blanks));
      require(word == ".globl" || word == ".global" || word == ".weak");
      for (std::string_view name : split(statement.substr(word.size()), ",")) {
        name = without_blanks(name);
        require(!name.empty() && std::ranges::all_of(name, is_name_letter));
        exports.push_back({name, word == ".weak"});
      }
    }
  }
}

// A name that the module doesn't know has nothing to export. Nor has a `private` one, which the
// assembler would know by another name.
void apply_exports(Reader& reader, std::span<const Export> exports) {
  Module& module = reader.module;
  for (const auto& [name, is_weak] : exports) {
    const GlobalId id = reader.globals[keyed(name)].id;
    const bool is_defined = id && module.globals[id].is_defined();
    const bool is_table = name == stack_map_symbol && !is_defined;
    if (!id && !is_table) continue;
    Linkage& linkage = is_table ? module.stack_map_linkage : module.globals[id].linkage;
    if (linkage == Linkage::Internal) linkage = Linkage::External;
    if (is_weak && linkage == Linkage::External) {
      linkage = is_defined || is_table ? Linkage::Weak : Linkage::ExternWeak;
    }
  }
}

}  // namespace rootwalk::ir
