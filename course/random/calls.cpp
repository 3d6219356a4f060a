// Statements that call, and the library of functions that they call besides the program's own.
#include <stdexcept>

#include "course/random/body.h"

namespace rootwalk::random {
namespace {

// ---- The library ----

constexpr std::string_view library[] = {
    "declare ptr addrspace(1) @rw_alloc(i64, i64)",
    "declare void @rw_collect()",
    "declare void @rw_safepoint()",
    "declare void @rw_print_deopt_state()",
    "declare void @rw_throw(ptr addrspace(1)) noreturn",
    R"(declare ptr addrspace(1) @rw_catch() "gc-leaf-function")",
    R"(declare void @rw_add_root(ptr) "gc-leaf-function")",
    R"(declare void @rw_print_i64(i64) "gc-leaf-function")",
    "declare i32 @printf(ptr, ...)",
    "declare i32 @__gxx_personality_v0(...)",
    "declare void @llvm.assume(i1)",
    "declare void @llvm.memset.p1.i64(ptr addrspace(1), i8, i64, i1)",
    "declare void @llvm.memmove.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)",
    "declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)",
    "declare void @llvm.lifetime.start.p0(ptr)",
    "declare void @llvm.lifetime.end.p0(ptr)",
    "declare ptr @llvm.load.relative.i32(ptr, i32)",
    "declare ptr @llvm.stacksave.p0()",
    "declare void @llvm.stackrestore.p0(ptr)",
    "declare i64 @llvm.experimental.deoptimize.i64(...)",
    "declare ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1))",
    "declare i64 @llvm.experimental.gc.get.pointer.offset.p1(ptr addrspace(1))",

    R"(define void @gc.safepoint_poll() {
  call void @rw_safepoint()
  ret void
})",

    // No two of its words are alike, so a pointer that is off by any distance shows.
    R"(define ptr addrspace(1) @new(i64 %seed) gc "statepoint-example" {
entry:
  %object = call ptr addrspace(1) @rw_alloc(i64 4, i64 64)
  br label %fill
fill:
  %index = phi i64 [ 4, %entry ], [ %next, %fill ]
  %last = phi i64 [ %seed, %entry ], [ %word, %fill ]
  %scaled = mul i64 %last, 6364136223846793005
  %word = add i64 %scaled, 1442695040888963407
  %place = getelementptr i64, ptr addrspace(1) %object, i64 %index
  store i64 %word, ptr addrspace(1) %place
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, 12
  br i1 %more, label %fill, label %done
done:
  ret ptr addrspace(1) %object
})",

    R"(define i64 @peek(ptr addrspace(1) %place) "gc-leaf-function" {
  %word = load i64, ptr addrspace(1) %place, align 1
  ret i64 %word
})",

    R"(define ptr addrspace(1) @exchange(ptr %cell, ptr addrspace(1) %new) gc "statepoint-example" {
  call void @rw_collect()
  %old = load ptr addrspace(1), ptr %cell
  store ptr addrspace(1) %new, ptr %cell
  call void @rw_collect()
  ret ptr addrspace(1) %old
})",

    R"(define ptr addrspace(1) @may_throw(ptr addrspace(1) %object, i1 %throws) gc "statepoint-example" {
  call void @rw_collect()
  br i1 %throws, label %throw, label %return
throw:
  call void @rw_throw(ptr addrspace(1) %object)
  unreachable
return:
  ret ptr addrspace(1) %object
})",

    R"(define i64 @resume(i64 %a, ptr addrspace(1) %object, i32 %b) gc "statepoint-example" {
  call void @rw_collect()
  %place = getelementptr i64, ptr addrspace(1) %object, i64 4
  %word = load i64, ptr addrspace(1) %place
  %wide = sext i32 %b to i64
  %sum = add i64 %a, %wide
  %result = xor i64 %sum, %word
  ret i64 %result
})",
};

// The name after the `@` at this place.
std::string_view name_at(std::string_view text, std::size_t at) {
  return text.substr(at + 1, text.find('(', at) - at - 1);
}

// ---- The statements ----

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

constexpr Statement call_table[] = {
    {14, call_function},
    {12, collect, may_collect},
    {4, collect_with_state, may_collect},
    {2, print_deopt_state, may_collect},
    {1, print_variadic},
    {2, peek},
};

}  // namespace

void declare_from_library(std::set<std::string>& declarations, std::string_view name) {
  for (const std::string_view text : library) {
    std::size_t at = text.find('@');
    if (name_at(text, at) != name) continue;
    if (!declarations.emplace(text).second) return;
    while ((at = text.find('@', at + 1)) != text.npos) {
      declare_from_library(declarations, name_at(text, at));
    }
    return;
  }
  throw std::logic_error("the library has no @" + std::string(name));
}

std::span<const Statement> call_statements() { return call_table; }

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
