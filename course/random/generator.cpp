#include "course/random/generator.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "course/random/body.h"

namespace rootwalk::random {
namespace {

// The numbers of a program's parts, and of a function's. Functions and parameters are 1 and up.
constexpr Key statements = 0;
constexpr Key first_cell = 100;
constexpr Key ending = 200;
constexpr Key forwarder = 201;
constexpr Key start = 202;  // The calls of it from `main` have the next numbers.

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

// Sometimes the blocks after the entry are in reverse, so that uses come before definitions.
void append_function(Body& body, const std::string& head) {
  std::vector<Line> blocks(1);
  const auto add = [](std::string& text, const std::string& line) {
    if (!line.empty()) text += (line.ends_with(':') ? "" : "  ") + line + '\n';
  };
  for (const Line& line : body.lines()) {
    if (line.text.ends_with(':')) blocks.emplace_back();
    add(blocks.back().text, line.text);
    add(blocks.back().oracle_text, line.oracle_text);
  }
  if (body.dice.chance(15)) std::reverse(blocks.begin() + 1, blocks.end());

  Module& module = body.program.module;
  append(module, "\ndefine " + head + " {\nentry:\n");
  for (const std::string& line : body.allocas) append(module, "  " + line + '\n');
  for (const Line& block : blocks) {
    module.text += block.text;
    module.oracle_text += block.oracle_text;
  }
  append(module, "}\n");
}

Parameter random_parameter(Key key, int index, bool is_mostly_floating) {
  Dice dice(key);
  const Type type =
      is_mostly_floating && dice.chance(75) ? random_floating(dice) : random_type(dice);
  Parameter parameter{{type.without_derived(), fill("%a$0", {index}), key}};
  if (dice.chance(type.is_aggregate() ? 40 : 2)) {
    parameter.passing = Passing::ByValue;
  } else if (type.kind == Kind::Integer && type.lanes == 0 && type.bits < 32) {
    parameter.passing = dice.among({Passing::Plain, Passing::SignExtended, Passing::ZeroExtended});
  }
  return parameter;
}

Signature random_signature(Program& program, Key key, std::string name) {
  Dice dice(key);
  Signature signature{key, std::move(name), dice.among({"", "", "", "fastcc "}), dice.chance(15)};
  signature.result = dice.chance(40) ? integer(64) : random_type(dice).without_derived();
  signature.parameters = {{{base(), "%object", mix(key, 1)}}, {{integer(64), "%n", mix(key, 2)}}};
  const int count = dice.chance(15) ? dice.between(8, 20) : dice.between(2, 5);
  const bool is_mostly_floating = dice.chance(20);
  for (int index = 3; index <= count; ++index) {
    if (!program.includes(mix(key, index))) continue;
    signature.parameters.push_back(random_parameter(mix(key, index), index, is_mostly_floating));
  }
  return signature;
}

// Some can be promoted to registers, and some can't.
void add_stack_cell(Body& body) {
  const Type type = body.dice.among({random_type, random_reference, random_aggregate})(body.dice);
  Cell cell{body.dice.next(), type.without_derived(), "", body.dice.chance(20)};
  cell.name = body.stack_cell(fill(cell.is_array ? "[2 x $0]$1" : "$0$1",
                                   {cell.type, body.dice.chance(6) ? ", align 256" : ""}));
  body.effect("store $0, ptr $1", {body.operand(cell.type), cell.name});
  if (cell.is_array) {
    const Value second = body.emit({}, "getelementptr $0, ptr $1, i64 1", {cell.type, cell.name});
    body.effect("store $0, ptr #1", {body.operand(cell.type), second});
  }
  body.cells.push_back(std::move(cell));
}

// `fastcc i64 @f(i8 %a)`, which serves as a definition's head and as a call that passes all on.
std::string prototype_of(const Signature& signature) {
  const std::string parameters = listed(signature.parameters, [](const Parameter& parameter) {
    return parameter.text(parameter.name);
  });
  return fill("$0$1 $2($3)", {signature.convention, signature.result, signature.name, parameters});
}

std::string head_of(const Signature& signature) {
  return prototype_of(signature) + ' ' + (signature.is_leaf ? R"("gc-leaf-function")" : attributes);
}

// A function that collects, and then jumps to the one given. The oracle may as well call it.
Signature write_forwarder(Program& program, const Signature& target) {
  Signature signature = target;
  signature.name += ".forward";
  Body body(program, signature);
  if (!target.is_leaf) body.effect("call void $0()", {body.library("rw_collect")});
  body.differ("%result = musttail call " + prototype_of(target),
              "%result = call " + prototype_of(target));
  body.effect("ret $0 %result", {target.result});
  append_function(body, head_of(signature));
  return signature;
}

void write_function(Program& program, const Signature& signature) {
  Body body(program, signature);
  body.flatness = body.dice.among({68, 82, 82, 82, 82, 95});
  for (int left = body.dice.among({0, 0, 1, 2, 3}); left > 0; --left) {
    body.part(first_cell + left, [&] { add_stack_cell(body); });
  }
  write_statements(body, statements, 2, body.dice.chance(10) ? 24 : 9);
  observe(body, 0);
  body.within(ending, [&] { write_return(body); });
  append_function(body, head_of(signature));

  const bool is_forwarded =
      body.dice.chance(10) && !signature.copies_arguments() && body.part(forwarder, [] {});
  program.functions.push_back(is_forwarded ? write_forwarder(program, signature) : signature);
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
  Body body(program, {.key = key, .parameters = {{object}}});
  body.effect("%object = call $0 $1(i64 %input)", {base(), body.library("new")});
  const Value word = body.emit(integer(64), "load i64, $0, align 1", {body.raw_address(object, 8)});
  body.keep(word);

  const std::vector<Signature> functions = program.functions;
  for (const Signature& callee : functions) {
    body.part(callee.key, [&] {
      program.functions = {callee};
      const CallText call = *prepare_call(body);
      const std::string normal = body.new_label("normal"), pad = body.new_label("pad"),
                        next = body.new_label("next");
      const Value result = body.emit(call.result, "invoke $0 to label %$1 unwind label %$2",
                                     {call.text, normal, pad});
      const auto finish_with = [&](const Value& value) {
        body.keep(value);
        observe(body, 2);
        body.scope.pop_back();
        body.effect("br label %$0", {next});
      };
      body.start_block(normal);
      finish_with(result);
      body.start_block(pad);
      body.emit({}, "landingpad { ptr, i32 } catch ptr null");
      finish_with(body.emit(base(), "call $0 $1()", {base(), body.library("rw_catch")}));
      body.start_block(next);
    });
  }
  body.effect("ret void");
  append_function(body, fill("void $0(i64 %input) $1", {name, attributes}));
}

// Returns its lines of `main`, which run it on a few inputs so that more of its paths are taken.
std::string write_program(Program& program) {
  const std::string name = fmt::format("@p{}", program.recipe.seed);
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

  std::string calls;
  for (const Cell& global : program.globals) {
    if (!global.type.is_reference()) continue;
    declare_from_library(program.declarations, "rw_add_root");
    calls += fill("  call void @rw_add_root(ptr $0)\n", {global.name});
  }
  for (int run = 1; run <= 3; ++run) {
    const Key part = mix(key, start + run);
    if (program.includes(part)) calls += fmt::format("  call void {}(i64 {})\n", name, part >> 40);
  }
  return calls;
}

}  // namespace

Module generate(std::span<const Recipe> programs) {
  Module module;
  std::set<std::string> declarations;
  for (const char* name : {"__gxx_personality_v0", "gc.safepoint_poll"}) {
    declare_from_library(declarations, name);
  }
  append(module, "target triple = \"x86_64-pc-linux-gnu\"\n");
  std::string calls;
  for (const Recipe& recipe : programs) {
    Program program{recipe, module, declarations};
    calls += write_program(program);
  }
  append(module,
         "\ndefine i32 @main() gc \"statepoint-example\" {\n" + calls + "  ret i32 0\n}\n\n");
  for (const std::string& declaration : declarations) append(module, declaration + '\n');
  module.oracle_text += oracle_declarations;
  return module;
}

// Tries to leave out runs of parts, from half of them down to one, and then starts again.
Recipe shrink(Recipe recipe, const std::function<bool(const Module&)>& fails) {
  std::vector<Key> parts = generate({&recipe, 1}).parts;
  for (bool has_shrunk = true; has_shrunk;) {
    has_shrunk = false;
    for (std::size_t run = (parts.size() + 1) / 2; run > 0; run /= 2) {
      for (std::size_t first = 0; first < parts.size();) {
        Recipe smaller = recipe;
        smaller.omitted.insert(parts.begin() + first,
                               parts.begin() + std::min(first + run, parts.size()));
        Module module = generate({&smaller, 1});
        if (fails(module)) {
          recipe = std::move(smaller);
          parts = std::move(module.parts);
          has_shrunk = true;
        } else {
          first += run;
        }
      }
    }
  }
  return recipe;
}

}  // namespace rootwalk::random
