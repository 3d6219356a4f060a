// Statements on references, the heap, stack cells and globals.
#include <algorithm>

#include "course/random/body.h"

namespace rootwalk::random {
namespace {

void allocate(Body& body) {
  if (body.dice.chance(75)) {
    body.keep(body.emit(base(), "call $0 $1($2)",
                        {base(), body.library("new"), body.operand(integer(64))}));
  } else {
    body.keep(body.emit(base(), "call $0 $1(i64 $2, i64 $3)",
                        {base(), body.library("rw_alloc"), pointer_fields, raw_end - raw_start}));
  }
}

void derive(Body& body) {
  const Value from = body.existing([](const Type& type) { return type.points_at_object(); },
                                   [](Dice& dice) { return base(dice.among({0, 0, 2})); });
  const int size = body.dice.among({1, 2, 4, 8});
  const int mask = body.dice.among({1, 3});
  if (body.dice.chance(50) && from.type.high - from.type.low + size * mask <= widest_span) {
    // A vector of indices makes a vector of pointers, even of a scalar base.
    const int lanes = body.dice.chance(30) ? (from.type.lanes ? from.type.lanes : 2) : 0;
    const Type type = from.type.moved(0, size * mask).with_lanes(std::max(lanes, from.type.lanes));
    const Value index = body.small_number(mask, lanes);
    body.keep(body.emit(type, "getelementptr i$0, $1, $2",
                        {8 * size, from, body.convert(index, body.dice.among({8, 32, 64, 64}))}));
  } else if (body.dice.chance(20)) {
    body.keep(body.emit(from.type.moved(12, 12),
                        "getelementptr { i8, [4 x i32] }, $0, i64 0, i32 1, i64 2", {from}));
  } else {
    const int count =
        body.dice.chance(10) ? body.dice.between(-9000, 9000) : body.dice.between(-4, 12);
    body.keep(body.emit(from.type.moved(count * size, count * size),
                        "getelementptr i$0, $1, i64 $2", {8 * size, from, count}));
  }
}

// Objects are aligned to 8 bytes, so these bits are the same wherever the object is.
void mask_pointer(Body& body) {
  const Value from = body.any_pointer();
  body.keep(body.call_intrinsic(from.type.moved(-(from.type.low & 7), -(from.type.high & 7)),
                                "ptrmask.p1.i64", {from, number(integer(64), -8)}));
}

void ask_for_base(Body& body) {
  const Value inside = body.raw_address(body.any_pointer(), 1);
  const bool wants_base = body.dice.chance(50);
  const Value result = body.fresh(wants_base ? base() : integer(64));
  const std::string ours = body.library(wants_base ? "llvm.experimental.gc.get.pointer.base.p1.p1"
                                                   : "llvm.experimental.gc.get.pointer.offset.p1");
  const auto call = [&](const std::string& callee) {
    return fill("#0 = call ^0 $1($2)", {result, callee, inside});
  };
  body.differ(call(ours), call(wants_base ? "@oracle_base" : "@oracle_offset"));
  body.keep(result);
}

// Only identity, and order within one object, are the same on every heap.
void compare_pointers(Body& body) {
  if (body.dice.chance(50)) {
    body.keep(body.emit(integer(1), "icmp $0 $1, #2",
                        {body.dice.among({"eq", "ne"}), body.operand(base_or_null()),
                         body.operand(base_or_null())}));
    return;
  }
  const Value first = body.any_pointer();
  const Value second =
      body.emit(first.type, "getelementptr i8, $0, $1", {first, body.small_number(1)});
  if (!body.signature.is_leaf) body.effect("call void $0()", {body.library("rw_collect")});
  body.keep(body.emit(integer(1), "icmp $0 $1, #2",
                      {body.dice.among({"eq", "ult", "uge"}), first, second}));
}

// Raw bytes are used as many types, so these must have no padding.
bool fills_whole_bytes(const Type& type) {
  return type.is_number() && type.bits % 8 == 0 && type.bits * std::max(type.lanes, 1) <= 256;
}

Type random_raw_type(Dice& dice) {
  const Type type = dice.among({random_integer, random_integer, random_floating})(dice);
  return fills_whole_bytes(type) ? type : integer(8 * dice.between(1, 16));
}

int bytes_in(const Type& type) { return type.bits / 8 * std::max(type.lanes, 1); }

const char* maybe_volatile(Body& body) { return body.dice.chance(8) ? "volatile " : ""; }

void load_raw(Body& body) {
  const Type type = random_raw_type(body.dice);
  const Value address = body.raw_address(body.any_pointer(), bytes_in(type));
  body.keep(body.emit(type, "load $0$1, $2, align 1", {maybe_volatile(body), type, address}));
}

void store_raw(Body& body) {
  const Value value = body.without_nan(body.existing(fills_whole_bytes, random_raw_type));
  const Value address = body.raw_address(body.any_pointer(), bytes_in(value.type));
  body.effect("store $0$1, $2, align 1", {maybe_volatile(body), value, address});
}

// The load must not be moved past the store, or folded into a use that follows it.
void update_raw(Body& body) {
  const Type type = integer(body.dice.among({8, 16, 32, 64}));
  const int offset = raw_start + 8 * body.dice.below(8);
  const Value address =
      body.emit(base(), "getelementptr inbounds i8, $0, i64 $1", {body.operand(base()), offset});
  const bool is_atomic = body.dice.chance(20);
  const char* atomic = is_atomic ? "atomic " : "";
  const char* order = is_atomic ? body.dice.among({" unordered", " monotonic", " seq_cst"}) : "";
  const Value old = body.emit(type, "load $0$1, $2$3, align 8", {atomic, type, address, order});
  const Value next = body.emit(
      type, "$0 $1, #2", {body.dice.among({"add", "sub", "or", "xor"}), old, body.operand(type)});
  body.effect("store $0$1, $2$3, align 8", {atomic, next, address, order});
  if (body.dice.chance(40)) body.keep(old);
}

void use_field(Body& body) {
  const int lanes = body.dice.among({0, 0, 0, 2, 4});
  const Type type = base_or_null(lanes);
  const Value index =
      lanes == 0 && body.dice.chance(30)
          ? body.small_number(pointer_fields - 1)
          : number(integer(64), body.dice.between(0, pointer_fields - std::max(lanes, 1)));
  const Value field =
      body.emit(base(), "getelementptr $0, $1, $2", {base(), body.operand(base()), index});
  if (body.dice.chance(50)) {
    body.effect("store $0, $1, align 8", {body.operand(type), field});
    return;
  }
  const Value loaded = body.emit(type, "load $0, $1, align 8", {type, field});
  const Value is_null = body.emit(integer(1, lanes), "icmp eq $0, zeroinitializer", {loaded});
  if (body.dice.chance(40)) body.keep(loaded);
  body.keep(
      body.emit(base(lanes), "select $0, $1, $2", {is_null, body.operand(base(lanes)), loaded}));
}

// After the second allocation only a field leads to the first new object. If that field is in an
// old object, a generational collector needs its barrier.
void hang_new_object(Body& body) {
  const Value index = number(integer(64), body.dice.between(0, pointer_fields - 1));
  const Value field =
      body.emit(base(), "getelementptr $0, $1, $2", {base(), body.operand(base()), index});
  const auto make = [&] {
    return body.emit(base(), "call $0 $1($2)",
                     {base(), body.library("new"), body.operand(integer(64))});
  };
  const Value young = make();
  if (body.dice.chance(70)) {
    body.effect("store $0, $1, align 8", {young, field});
  } else {
    body.emit(base_or_null(0), "atomicrmw xchg $0, $1 seq_cst", {field, young});
  }
  make();
  body.keep(body.emit(base(), "load $0, $1, align 8", {base(), field}));
}

Value random_length(Body& body) {
  return body.dice.chance(30) ? body.small_number(31)
                              : number(integer(64), body.dice.between(0, 32));
}

void move_bytes(Body& body) {
  const Value to = body.raw_address(body.any_pointer(), 32);
  if (body.dice.chance(50)) {
    body.effect(
        "call void $0($1, $2, $3, i1 false)",
        {body.library("llvm.memset.p1.i64"), to, body.operand(integer(8)), random_length(body)});
  } else {
    body.effect("call void $0($1, $2, $3, i1 false)",
                {body.library("llvm.memmove.p1.p1.i64"), to,
                 body.raw_address(body.any_pointer(), 32), random_length(body)});
  }
}

// A buffer of a size known only at run time, with a collection while it exists.
void use_dynamic_buffer(Body& body) {
  const std::string saved =
      body.emit({}, "call ptr $0()", {body.library("llvm.stacksave.p0")}).name;
  const Value size = body.emit(integer(64), "add $0, 32", {body.small_number(63)});
  const std::string buffer =
      body.emit({}, "alloca i8, $0, align $1", {size, body.dice.among({1, 16, 64})}).name;
  body.effect(
      "call void $0(ptr $1, $2, i64 32, i1 false)",
      {body.library("llvm.memcpy.p0.p1.i64"), buffer, body.raw_address(body.any_pointer(), 32)});
  body.effect("call void $0()", {body.library("rw_collect")});
  const Type type = random_raw_type(body.dice);
  body.keep(body.emit(type, "load $0, ptr $1, align 1", {type, buffer}));
  if (body.dice.chance(70)) {
    body.effect("call void $0(ptr $1)", {body.library("llvm.stackrestore.p0"), saved});
  }
}

void use_cell(Body& body) {
  const std::optional<Cell> cell = body.pick(body.cells, [](const Cell&) { return true; });
  if (!cell) return;
  Type type = cell->type;
  std::string address = cell->name;
  if (cell->is_array) {
    address =
        body.emit({}, "getelementptr $0, ptr $1, $2", {type, address, body.small_number(1)}).name;
  }
  if (type.is_aggregate() && body.dice.chance(60)) {
    const int index = body.dice.below(static_cast<int>(type.members.size()));
    address = body.emit({}, "getelementptr $0, ptr $1, i32 0, i32 $2", {type, address, index}).name;
    type = Type(type.members[index]);
  }
  if (type.is_reference() && !type.lanes && !body.signature.is_leaf && body.dice.chance(30)) {
    body.keep(body.emit(type, "call $0 $1(ptr $2, $3)",
                        {type, body.library("exchange"), address, body.operand(type)}));
  } else if (body.dice.chance(50)) {
    body.effect("store $0$1, ptr $2", {maybe_volatile(body), body.operand(type), address});
  } else {
    body.keep(body.emit(type, "load $0$1, ptr $2", {maybe_volatile(body), type, address}));
  }
}

// Plain pointers, which may pass through integers, and constant expressions.
void use_table(Body& body) {
  body.program.declarations.insert(
      "@table = internal constant [4 x i32] [i32 8, i32 12, i32 4, i32 0]");
  std::string address = fill("getelementptr (i32, ptr @table, i64 $0)", {body.dice.below(4)});
  const int way = body.dice.below(4);
  if (way == 0) {
    const Value offset = body.emit(integer(64), "shl $0, 2", {body.small_number(3)});
    const Value sum = body.emit(integer(64), "add $0, ptrtoint (ptr @table to i64)", {offset});
    address = body.emit({}, "inttoptr $0 to ptr", {sum}).name;
  } else if (way == 1) {
    address = body.emit({}, "call ptr $0(ptr @table, i32 $1)",
                        {body.library("llvm.load.relative.i32"), 4 * body.dice.below(4)})
                  .name;
  } else if (way == 2) {
    address = body.emit({}, "select $0, ptr @table, ptr $1", {body.condition(), address}).name;
  }
  body.keep(body.emit(integer(32), "load i32, ptr $0", {address}));
}

void use_short_lived_cell(Body& body) {
  const Type type = random_type(body.dice).without_derived();
  const std::string cell = body.stack_cell(type.text());
  body.effect("call void $0(ptr $1)", {body.library("llvm.lifetime.start.p0"), cell});
  body.effect("store $0$1, ptr $2", {body.dice.among({"", "volatile "}), body.operand(type), cell});
  body.effect("call void $0()", {body.library("rw_collect")});
  body.keep(body.emit(type, "load $0, ptr $1", {type, cell}));
  body.effect("call void $0(ptr $1)", {body.library("llvm.lifetime.end.p0"), cell});
}

// More values at once than there are registers.
void crowd(Body& body) {
  const Type type = body.dice.among({integer(64), integer(32), floating(64), base().moved(0, 32)});
  for (int left = body.dice.between(8, 20); left > 0; --left) {
    body.part(left, [&] {
      if (type.is_reference()) {
        body.keep(body.dice.chance(50) ? body.emit(type, "getelementptr i8, $0, $1",
                                                   {body.operand(base()), body.small_number(31)})
                                       : body.emit(type, "select $0, $1, $2",
                                                   {body.operand(integer(1)), body.operand(type),
                                                    body.operand(type)}));
      } else {
        body.keep(body.emit(type, "load $0, $1, align 1",
                            {type, body.raw_address(body.any_pointer(), 8)}));
      }
    });
  }
}

constexpr Statement memory_table[] = {
    {9, allocate, may_collect},
    {14, derive},
    {1, mask_pointer},
    {1, ask_for_base, may_collect},
    {2, compare_pointers},
    {8, load_raw},
    {6, store_raw},
    {3, update_raw},
    {7, use_field},
    {3, hang_new_object, may_collect},
    {2, move_bytes},
    {1, use_dynamic_buffer, may_collect},
    {10, use_cell},
    {2, crowd},
    {1, use_table},
    {1, use_short_lived_cell, may_collect},
};

}  // namespace

std::span<const Statement> memory_statements() { return memory_table; }

}  // namespace rootwalk::random
