#include "random/generator.h"

#include <fmt/core.h>

#include "random/statements.h"

namespace rootwalk::random {
namespace {

// The numbers of a program's parts, and of a function's. Functions and parameters are 1 and up.
enum : Key { body = 0, first_cell = 100, ending = 200, start };

constexpr const char* attributes =
    R"(gc "statepoint-example" personality ptr @__gxx_personality_v0)";

constexpr const char* oracle_declarations = R"(
declare ptr addrspace(1) @oracle_base(ptr addrspace(1))
declare i64 @oracle_offset(ptr addrspace(1))
declare void @oracle_print_word(i64)
declare void @oracle_end_line()
)";

void append(Module& module, const std::string& text) {
  module.text += text;
  module.oracle_text += text;
}

void append_function(Builder& b, const std::string& head) {
  Module& module = b.program.module;
  append(module, "\ndefine " + head + " {\nentry:\n");
  const auto add = [](std::string& text, const std::string& line) {
    if (!line.empty()) text += (line.ends_with(':') ? "" : "  ") + line + '\n';
  };
  for (const Line& line : b.lines()) {
    add(module.text, line.text);
    add(module.oracle_text, line.oracle_text);
  }
  append(module, "}\n");
}

Signature random_signature(Program& program, Key key, std::string name) {
  Dice dice(key);
  Signature signature{key, std::move(name), dice.among({"", "", "", "fastcc "}), dice.chance(15)};
  signature.result = dice.chance(40) ? integer(64) : random_type(dice).without_derived();
  signature.parameters = {{base(), "%object", mix(key, 1)}, {integer(64), "%n", mix(key, 2)}};
  const int count = dice.chance(15) ? dice.between(8, 20) : dice.between(2, 5);
  const bool is_mostly_floating = dice.chance(20);
  for (int index = 3; index <= count; ++index) {
    if (!program.includes(mix(key, index))) continue;
    Dice own(mix(key, index));
    const Type type =
        is_mostly_floating && own.chance(75) ? random_floating(own) : random_type(own);
    signature.parameters.push_back(
        {type.without_derived(), fill("%a$0", {index}), mix(key, index)});
  }
  return signature;
}

// Some can be promoted to registers, and some can't.
void add_stack_cell(Builder& b) {
  const Type type = b.dice.among({random_type, random_reference, random_aggregate})(b.dice);
  Cell cell{b.dice.next(), type.without_derived(), "", b.dice.chance(20)};
  cell.name = b.emit({}, cell.is_array ? "alloca [2 x $0]$1" : "alloca $0$1",
                     {cell.type, b.dice.chance(6) ? ", align 256" : ""})
                  .name;
  b.effect("store $0, ptr $1", {b.operand(cell.type), cell.name});
  if (cell.is_array) {
    const Value second = b.emit({}, "getelementptr $0, ptr $1, i64 1", {cell.type, cell.name});
    b.effect("store $0, ptr #1", {b.operand(cell.type), second});
  }
  b.cells.push_back(std::move(cell));
}

void write_function(Program& program, const Signature& signature) {
  Builder b(program, signature);
  for (int left = b.dice.among({0, 0, 1, 2, 3}); left > 0; --left) {
    b.part(first_cell + left, [&] { add_stack_cell(b); });
  }
  write_statements(b, body, 2, b.dice.chance(10) ? 24 : 9);
  b.observe(0);
  b.within(ending, [&] { write_return(b); });

  std::string parameters;
  for (const Value& parameter : signature.parameters) {
    parameters += (parameters.empty() ? "" : ", ") + parameter_text(parameter, parameter.name);
  }
  append_function(
      b, fill("$0$1 $2($3) $4", {signature.convention, signature.result, signature.name, parameters,
                                 signature.is_leaf ? R"("gc-leaf-function")" : attributes}));
  program.functions.push_back(signature);
}

void add_global(Program& program, Key key, const std::string& name) {
  Dice dice(key);
  Type type = random_type(dice);
  if (type.holds_references()) type = base_or_null();
  append(program.module,
         fill("\n$0 = internal global $1 $2\n",
              {name, type, type.is_reference() ? "null" : random_constant(dice, type)}));
  program.globals.push_back({key, type, name});
}

// Calls each function, and catches whatever it throws.
void write_start(Program& program, Key key, const std::string& name) {
  const Value object{base(), "%object"};
  Builder b(program, {.key = key, .parameters = {object}});
  b.effect("%object = call $0 $1(i64 $2)", {base(), b.helper("new"), b.dice.below(1 << 30)});
  const Value word = b.emit(integer(64), "load i64, $0, align 1", {b.raw_address(object, 8)});
  b.keep(word);
  for (const Cell& global : program.globals) {
    if (global.type.is_reference())
      b.effect("call void $0(ptr $1)", {b.helper("rw_add_root"), global.name});
  }
  const std::vector<Signature> functions = program.functions;
  for (const Signature& callee : functions) {
    b.part(callee.key, [&] {
      program.functions = {callee};
      const CallText call = *prepare_call(b);
      const std::string normal = b.new_label("normal"), pad = b.new_label("pad"),
                        next = b.new_label("next");
      const Value result =
          b.emit(call.result, "invoke $0 to label %$1 unwind label %$2", {call.text, normal, pad});
      const auto finish_with = [&](const Value& value) {
        b.keep(value);
        b.observe(2);
        b.scope.pop_back();
        b.effect("br label %$0", {next});
      };
      b.start_block(normal);
      finish_with(result);
      b.start_block(pad);
      b.emit({}, "landingpad { ptr, i32 } catch ptr null");
      finish_with(b.emit(base(), "call $0 $1()", {base(), b.helper("rw_catch")}));
      b.start_block(next);
    });
  }
  b.effect("ret void");
  append_function(b, fill("void $0() $1", {name, attributes}));
}

void write_program(Program& program, const std::string& name) {
  const Key key = mix(0, program.recipe.seed);
  Dice dice(key);
  const int globals = dice.between(0, 2);
  const int functions = dice.between(2, 3);
  for (int index = 0; index < globals; ++index) {
    const Key part = mix(key, first_cell + index);
    if (program.includes(part)) add_global(program, part, fill("$0.g$1", {name, index}));
  }
  for (int index = 1; index <= functions; ++index) {
    const Key part = mix(key, index);
    if (!program.includes(part)) continue;
    write_function(program, random_signature(program, part, fill("$0.f$1", {name, index})));
  }
  write_start(program, mix(key, start), name);
}

}  // namespace

Module generate(std::span<const Recipe> programs) {
  Module module;
  std::set<std::string> declarations;
  for (const char* name : {"__gxx_personality_v0", "gc.safepoint_poll"}) {
    declare_helper(declarations, name);
  }
  append(module, "target triple = \"x86_64-pc-linux-gnu\"\n");
  std::string calls;
  for (const Recipe& recipe : programs) {
    Program program{recipe, module, declarations};
    const std::string name = fmt::format("@p{}", recipe.seed);
    write_program(program, name);
    calls += fill("  call void $0()\n", {name});
  }
  append(module,
         "\ndefine i32 @main() gc \"statepoint-example\" {\n" + calls + "  ret i32 0\n}\n\n");
  for (const std::string& declaration : declarations) append(module, declaration + '\n');
  module.oracle_text += oracle_declarations;
  return module;
}

}  // namespace rootwalk::random
