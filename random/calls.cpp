// Statements that call: the program's own functions, the C library, and the runtime.
#include "random/statements.h"

namespace rootwalk::random {
namespace {

std::optional<CallText> prepare_call_of(Body& body, const std::optional<Signature>& callee) {
  if (!callee) return std::nullopt;
  std::string arguments;
  for (const Parameter& parameter : callee->parameters) {
    body.within(parameter.key, [&] {
      const Value value = body.operand(parameter.type);
      std::string name = value.name;
      if (parameter.passing == Passing::ByValue) {
        name = body.stack_cell(value.type.text());
        body.effect("store $0, ptr $1", {value, name});
      }
      arguments += (arguments.empty() ? "" : ", ") + parameter.text(name);
    });
  }
  // Only the callee's name tells that it is a leaf.
  const bool is_indirect = body.dice.chance(15) && !callee->is_leaf;
  const std::string target =
      is_indirect ? body.emit({}, "freeze ptr $0", {callee->name}).name : callee->name;
  return CallText{callee->result,
                  fill("$0$1 $2($3)", {callee->convention, callee->result, target, arguments})};
}

// Calls in inner loops would make the running time explode.
bool may_call(const Body& body, const Signature& callee) {
  return body.loop_depth < 2 && (callee.is_leaf || !(body.signature.is_leaf || body.is_unwinding));
}

std::vector<Value> operands_of(Body& body, int most, const std::function<Value()>& make) {
  std::vector<Value> values;
  for (int left = body.dice.between(0, most); left > 0; --left) {
    body.part(left, [&] { values.push_back(make()); });
  }
  return values;
}

Value plain_integer(Body& body) { return body.operand(integer(body.dice.among({8, 16, 32, 64}))); }

void call_function(Body& body) {
  if (const auto call = prepare_call(body))
    body.keep(body.emit(call->result, "call $0", {call->text}));
}

void collect(Body& body) { body.effect("call void $0()", {body.library("rw_collect")}); }

// The oracle's compiler gets none of this, since none of it changes what the program does.
void collect_with_state(Body& body) {
  const std::string state = typed_list(operands_of(body, 8, [&] {
    return body.existing([](const Type& type) { return !type.is_aggregate(); }, random_integer);
  }));
  const char* attributes =
      body.dice.among({"", "", R"("deopt-lowering"="live-in" )", R"("statepoint-id"="7" )",
                       R"("statepoint-num-patch-bytes"="15" )"});
  const char* transition = body.dice.chance(15) ? R"(, "gc-transition"(i32 1))" : "";
  body.differ(fill(R"(call void $0() $1[ "deopt"($2)$3 ])",
                   {body.library("rw_collect"), attributes, state, transition}),
              "");
}

void print_deopt_state(Body& body) {
  const std::vector<Value> state = operands_of(body, 10, [&] { return plain_integer(body); });
  body.differ(fill(R"(call void $0() [ "deopt"($1) ])",
                   {body.library("rw_print_deopt_state"), typed_list(state)}),
              "");
  for (const Value& value : state) {
    const Value wide = value.type.bits == 64 ? value : body.fresh(integer(64));
    if (value.type.bits != 64) body.differ("", fill("#0 = sext $1 to i64", {wide, value}));
    body.differ("", fill("call void @oracle_print_word($0)", {wide}));
  }
  body.differ("", "call void @oracle_end_line()");
}

void print_variadic(Body& body) {
  std::string format;
  std::vector<Value> values = operands_of(body, 18, [&] {
    const bool is_double = body.dice.chance(55);
    format += is_double ? "%a " : "%lx ";
    return body.without_nan(body.operand(is_double ? floating(64) : integer(64)));
  });
  const std::string name = "@\"format " + format + '"';
  body.program.declarations.insert(fill(R"($0 = private constant [$1 x i8] c"$2\0A\00")",
                                        {name, static_cast<int>(format.size()) + 2, format}));
  body.emit({}, "call i32 (ptr, ...) $0(ptr $1$2$3)",
            {body.library("printf"), name, values.empty() ? "" : ", ", typed_list(values)});
}

// A leaf may be handed an interior pointer.
void peek(Body& body) {
  body.keep(body.emit(integer(64), "call i64 $0($1)",
                      {body.library("peek"), body.raw_address(body.any_pointer(), 8)}));
}

constexpr Statement statements[] = {
    {14, call_function},
    {12, collect, may_collect},
    {4, collect_with_state, may_collect},
    {2, print_deopt_state, may_collect},
    {1, print_variadic},
    {2, peek},
};

}  // namespace

std::span<const Statement> call_statements() { return statements; }

std::optional<CallText> prepare_call(Body& body) {
  return prepare_call_of(body, body.pick(body.program.functions, [&](const Signature& callee) {
    return may_call(body, callee);
  }));
}

void write_return(Body& body) {
  const auto callee = body.pick(body.program.functions, [&](const Signature& callee) {
    return may_call(body, callee) && callee.result.fits(body.signature.result) &&
           !callee.copies_arguments();
  });
  const auto call = body.dice.chance(60) ? prepare_call_of(body, callee) : std::nullopt;
  body.effect("ret $0", {call ? body.emit(call->result, "tail call $0", {call->text})
                              : body.operand(body.signature.result)});
}

// What takes the frame's place returns an i64, so only such a function can do this.
void write_deoptimization(Body& body) {
  const std::string state =
      typed_list({body.operand(integer(64)), body.operand(base()), body.operand(integer(32))});
  const Value result = body.fresh(integer(64));
  body.differ(fill(R"(#0 = call i64 (...) $1(ptr $2) [ "deopt"($3) ])",
                   {result, body.library("llvm.experimental.deoptimize.i64"),
                    body.library("resume"), state}),
              fill("#0 = call i64 @resume($1)", {result, state}));
  body.effect("ret $0", {result});
}

}  // namespace rootwalk::random
