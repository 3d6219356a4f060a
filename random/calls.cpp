// Statements that call: the program's own functions, the C library, and the runtime.
#include "random/statements.h"

namespace rootwalk::random {
namespace {

std::optional<CallText> prepare_call_of(Builder& b, const std::optional<Signature>& callee) {
  if (!callee) return std::nullopt;
  std::string arguments;
  for (const Parameter& parameter : callee->parameters) {
    b.within(parameter.key, [&] {
      const Value value = b.operand(parameter.type);
      std::string name = value.name;
      if (parameter.passing == Passing::ByValue) {
        name = b.stack_cell(value.type.text());
        b.effect("store $0, ptr $1", {value, name});
      }
      arguments += (arguments.empty() ? "" : ", ") + parameter.text(name);
    });
  }
  // Only the callee's name tells that it is a leaf.
  const bool is_indirect = b.dice.chance(15) && !callee->is_leaf;
  const std::string target =
      is_indirect ? b.emit({}, "freeze ptr $0", {callee->name}).name : callee->name;
  return CallText{callee->result,
                  fill("$0$1 $2($3)", {callee->convention, callee->result, target, arguments})};
}

// Calls in inner loops would make the running time explode.
bool may_call(const Builder& b, const Signature& callee) {
  return b.loop_depth < 2 && (callee.is_leaf || !(b.signature.is_leaf || b.is_unwinding));
}

std::vector<Value> operands_of(Builder& b, int most, const std::function<Value()>& make) {
  std::vector<Value> values;
  for (int left = b.dice.between(0, most); left > 0; --left) {
    b.part(left, [&] { values.push_back(make()); });
  }
  return values;
}

Value plain_integer(Builder& b) { return b.operand(integer(b.dice.among({8, 16, 32, 64}))); }

void call_function(Builder& b) {
  if (const auto call = prepare_call(b)) b.keep(b.emit(call->result, "call $0", {call->text}));
}

void collect(Builder& b) { b.effect("call void $0()", {b.helper("rw_collect")}); }

// The oracle's compiler gets none of this, since none of it changes what the program does.
void collect_with_state(Builder& b) {
  const std::string state = typed_list(operands_of(b, 8, [&] {
    return b.existing([](const Type& type) { return !type.is_aggregate(); }, random_integer);
  }));
  const char* attributes =
      b.dice.among({"", "", R"("deopt-lowering"="live-in" )", R"("statepoint-id"="7" )",
                    R"("statepoint-num-patch-bytes"="15" )"});
  const char* transition = b.dice.chance(15) ? R"(, "gc-transition"(i32 1))" : "";
  b.differ(fill(R"(call void $0() $1[ "deopt"($2)$3 ])",
                {b.helper("rw_collect"), attributes, state, transition}),
           "");
}

void print_deopt_state(Builder& b) {
  const std::vector<Value> state = operands_of(b, 10, [&] { return plain_integer(b); });
  b.differ(fill(R"(call void $0() [ "deopt"($1) ])",
                {b.helper("rw_print_deopt_state"), typed_list(state)}),
           "");
  for (const Value& value : state) {
    const Value wide = value.type.bits == 64 ? value : b.fresh(integer(64));
    if (value.type.bits != 64) b.differ("", fill("#0 = sext $1 to i64", {wide, value}));
    b.differ("", fill("call void @oracle_print_word($0)", {wide}));
  }
  b.differ("", "call void @oracle_end_line()");
}

void print_variadic(Builder& b) {
  std::string format;
  std::vector<Value> values = operands_of(b, 18, [&] {
    const bool is_double = b.dice.chance(55);
    format += is_double ? "%a " : "%lx ";
    return b.without_nan(b.operand(is_double ? floating(64) : integer(64)));
  });
  const std::string name = "@\"format " + format + '"';
  b.program.declarations.insert(fill(R"($0 = private constant [$1 x i8] c"$2\0A\00")",
                                     {name, static_cast<int>(format.size()) + 2, format}));
  b.emit({}, "call i32 (ptr, ...) $0(ptr $1$2$3)",
         {b.helper("printf"), name, values.empty() ? "" : ", ", typed_list(values)});
}

// A leaf may be handed an interior pointer.
void peek(Builder& b) {
  b.keep(b.emit(integer(64), "call i64 $0($1)",
                {b.helper("peek"), b.raw_address(b.any_pointer(), 8)}));
}

constexpr Statement statements[] = {
    {14, call_function},          {12, collect, true}, {4, collect_with_state, true},
    {2, print_deopt_state, true}, {1, print_variadic}, {2, peek},
};

}  // namespace

std::span<const Statement> call_statements() { return statements; }

std::optional<CallText> prepare_call(Builder& b) {
  return prepare_call_of(
      b, b.pick(b.program.functions, [&](const Signature& callee) { return may_call(b, callee); }));
}

void write_return(Builder& b) {
  const auto callee = b.pick(b.program.functions, [&](const Signature& callee) {
    return may_call(b, callee) && callee.result.fits(b.signature.result) &&
           !callee.copies_arguments();
  });
  const auto call = b.dice.chance(60) ? prepare_call_of(b, callee) : std::nullopt;
  b.effect("ret $0", {call ? b.emit(call->result, "tail call $0", {call->text})
                           : b.operand(b.signature.result)});
}

// What takes the frame's place returns an i64, so only such a function can do this.
void write_deoptimization(Builder& b) {
  const std::string state =
      typed_list({b.operand(integer(64)), b.operand(base()), b.operand(integer(32))});
  const Value result = b.fresh(integer(64));
  b.differ(fill(R"(#0 = call i64 (...) $1(ptr $2) [ "deopt"($3) ])",
                {result, b.helper("llvm.experimental.deoptimize.i64"), b.helper("resume"), state}),
           fill("#0 = call i64 @resume($1)", {result, state}));
  b.effect("ret $0", {result});
}

}  // namespace rootwalk::random
