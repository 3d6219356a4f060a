// Statements on references, the heap, stack cells and globals.
#include <algorithm>

#include "random/statements.h"

namespace rootwalk::random {
namespace {

void allocate(Builder& b) {
  if (b.dice.chance(75)) {
    b.keep(b.emit(base(), "call $0 $1($2)", {base(), b.helper("new"), b.operand(integer(64))}));
  } else {
    b.keep(b.emit(base(), "call $0 $1(i64 $2, i64 $3)",
                  {base(), b.helper("rw_alloc"), pointer_fields, raw_end - raw_start}));
  }
}

void derive(Builder& b) {
  const Value from = b.existing([](const Type& type) { return type.points_at_object(); },
                                [](Dice& dice) { return base(dice.among({0, 0, 2})); });
  const int size = b.dice.among({1, 2, 4, 8});
  const int mask = b.dice.among({1, 3});
  if (b.dice.chance(50) && from.type.high - from.type.low + size * mask <= widest_span) {
    // A vector of indices makes a vector of pointers, even of a scalar base.
    const int lanes = b.dice.chance(30) ? (from.type.lanes ? from.type.lanes : 2) : 0;
    const Type type = from.type.moved(0, size * mask).with_lanes(std::max(lanes, from.type.lanes));
    const Value index = b.small_number(mask, lanes);
    b.keep(b.emit(type, "getelementptr i$0, $1, $2",
                  {8 * size, from, b.convert(index, b.dice.among({8, 32, 64, 64}))}));
  } else if (b.dice.chance(20)) {
    b.keep(b.emit(from.type.moved(12, 12),
                  "getelementptr { i8, [4 x i32] }, $0, i64 0, i32 1, i64 2", {from}));
  } else {
    const int count = b.dice.chance(10) ? b.dice.between(-9000, 9000) : b.dice.between(-4, 12);
    b.keep(b.emit(from.type.moved(count * size, count * size), "getelementptr i$0, $1, i64 $2",
                  {8 * size, from, count}));
  }
}

// Objects are aligned to 8 bytes, so these bits are the same wherever the object is.
void mask_pointer(Builder& b) {
  const Value from = b.any_pointer();
  b.keep(b.call_intrinsic(from.type.moved(-(from.type.low & 7), -(from.type.high & 7)),
                          "ptrmask.p1.i64", {from, number(integer(64), -8)}));
}

void ask_for_base(Builder& b) {
  const Value inside = b.raw_address(b.any_pointer(), 1);
  const bool wants_base = b.dice.chance(50);
  const Value result = b.fresh(wants_base ? base() : integer(64));
  const std::string ours = b.helper(wants_base ? "llvm.experimental.gc.get.pointer.base.p1.p1"
                                               : "llvm.experimental.gc.get.pointer.offset.p1");
  const auto call = [&](const std::string& callee) {
    return fill("#0 = call ^0 $1($2)", {result, callee, inside});
  };
  b.differ(call(ours), call(wants_base ? "@oracle_base" : "@oracle_offset"));
  b.keep(result);
}

// Only identity, and order within one object, are the same on every heap.
void compare_pointers(Builder& b) {
  if (b.dice.chance(50)) {
    b.keep(
        b.emit(integer(1), "icmp $0 $1, #2",
               {b.dice.among({"eq", "ne"}), b.operand(base_or_null()), b.operand(base_or_null())}));
    return;
  }
  const Value first = b.any_pointer();
  const Value second = b.emit(first.type, "getelementptr i8, $0, $1", {first, b.small_number(1)});
  if (!b.signature.is_leaf) b.effect("call void $0()", {b.helper("rw_collect")});
  b.keep(b.emit(integer(1), "icmp $0 $1, #2", {b.dice.among({"eq", "ult", "uge"}), first, second}));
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

const char* maybe_volatile(Builder& b) { return b.dice.chance(8) ? "volatile " : ""; }

void load_raw(Builder& b) {
  const Type type = random_raw_type(b.dice);
  const Value address = b.raw_address(b.any_pointer(), bytes_in(type));
  b.keep(b.emit(type, "load $0$1, $2, align 1", {maybe_volatile(b), type, address}));
}

void store_raw(Builder& b) {
  const Value value = b.without_nan(b.existing(fills_whole_bytes, random_raw_type));
  const Value address = b.raw_address(b.any_pointer(), bytes_in(value.type));
  b.effect("store $0$1, $2, align 1", {maybe_volatile(b), value, address});
}

// The load must not be moved past the store, or folded into a use that follows it.
void update_raw(Builder& b) {
  const Type type = integer(b.dice.among({8, 16, 32, 64}));
  const int offset = raw_start + 8 * b.dice.below(8);
  const Value address =
      b.emit(base(), "getelementptr inbounds i8, $0, i64 $1", {b.operand(base()), offset});
  const bool is_atomic = b.dice.chance(20);
  const char* atomic = is_atomic ? "atomic " : "";
  const char* order = is_atomic ? b.dice.among({" unordered", " monotonic", " seq_cst"}) : "";
  const Value old = b.emit(type, "load $0$1, $2$3, align 8", {atomic, type, address, order});
  const Value next =
      b.emit(type, "$0 $1, #2", {b.dice.among({"add", "sub", "or", "xor"}), old, b.operand(type)});
  b.effect("store $0$1, $2$3, align 8", {atomic, next, address, order});
  if (b.dice.chance(40)) b.keep(old);
}

void use_field(Builder& b) {
  const int lanes = b.dice.among({0, 0, 0, 2, 4});
  const Type type = base_or_null(lanes);
  const Value index =
      lanes == 0 && b.dice.chance(30)
          ? b.small_number(pointer_fields - 1)
          : number(integer(64), b.dice.between(0, pointer_fields - std::max(lanes, 1)));
  const Value field =
      b.emit(base(), "getelementptr $0, $1, $2", {base(), b.operand(base()), index});
  if (b.dice.chance(50)) {
    b.effect("store $0, $1, align 8", {b.operand(type), field});
    return;
  }
  const Value loaded = b.emit(type, "load $0, $1, align 8", {type, field});
  const Value is_null = b.emit(integer(1, lanes), "icmp eq $0, zeroinitializer", {loaded});
  if (b.dice.chance(40)) b.keep(loaded);
  b.keep(b.emit(base(lanes), "select $0, $1, $2", {is_null, b.operand(base(lanes)), loaded}));
}

Value random_length(Builder& b) {
  return b.dice.chance(30) ? b.small_number(31) : number(integer(64), b.dice.between(0, 32));
}

void move_bytes(Builder& b) {
  const Value to = b.raw_address(b.any_pointer(), 32);
  if (b.dice.chance(50)) {
    b.effect("call void $0($1, $2, $3, i1 false)",
             {b.helper("llvm.memset.p1.i64"), to, b.operand(integer(8)), random_length(b)});
  } else {
    b.effect("call void $0($1, $2, $3, i1 false)",
             {b.helper("llvm.memmove.p1.p1.i64"), to, b.raw_address(b.any_pointer(), 32),
              random_length(b)});
  }
}

// A buffer of a size known only at run time, with a collection while it exists.
void use_dynamic_buffer(Builder& b) {
  const std::string saved = b.emit({}, "call ptr $0()", {b.helper("llvm.stacksave.p0")}).name;
  const Value size = b.emit(integer(64), "add $0, 32", {b.small_number(63)});
  const std::string buffer =
      b.emit({}, "alloca i8, $0, align $1", {size, b.dice.among({1, 16, 64})}).name;
  b.effect("call void $0(ptr $1, $2, i64 32, i1 false)",
           {b.helper("llvm.memcpy.p0.p1.i64"), buffer, b.raw_address(b.any_pointer(), 32)});
  b.effect("call void $0()", {b.helper("rw_collect")});
  const Type type = random_raw_type(b.dice);
  b.keep(b.emit(type, "load $0, ptr $1, align 1", {type, buffer}));
  if (b.dice.chance(70))
    b.effect("call void $0(ptr $1)", {b.helper("llvm.stackrestore.p0"), saved});
}

void use_cell(Builder& b) {
  const std::optional<Cell> cell = b.pick(b.cells, [](const Cell&) { return true; });
  if (!cell) return;
  Type type = cell->type;
  std::string address = cell->name;
  if (cell->is_array) {
    address = b.emit({}, "getelementptr $0, ptr $1, $2", {type, address, b.small_number(1)}).name;
  }
  if (type.is_aggregate() && b.dice.chance(60)) {
    const int index = b.dice.below(static_cast<int>(type.members.size()));
    address = b.emit({}, "getelementptr $0, ptr $1, i32 0, i32 $2", {type, address, index}).name;
    type = Type(type.members[index]);
  }
  if (type.is_reference() && !type.lanes && !b.signature.is_leaf && b.dice.chance(30)) {
    b.keep(b.emit(type, "call $0 $1(ptr $2, $3)",
                  {type, b.helper("exchange"), address, b.operand(type)}));
  } else if (b.dice.chance(50)) {
    b.effect("store $0$1, ptr $2", {maybe_volatile(b), b.operand(type), address});
  } else {
    b.keep(b.emit(type, "load $0$1, ptr $2", {maybe_volatile(b), type, address}));
  }
}

// Plain pointers, which may pass through integers, and constant expressions.
void use_table(Builder& b) {
  b.program.declarations.insert(
      "@table = internal constant [4 x i32] [i32 8, i32 12, i32 4, i32 0]");
  std::string address = fill("getelementptr (i32, ptr @table, i64 $0)", {b.dice.below(4)});
  const int way = b.dice.below(4);
  if (way == 0) {
    const Value offset = b.emit(integer(64), "shl $0, 2", {b.small_number(3)});
    const Value sum = b.emit(integer(64), "add $0, ptrtoint (ptr @table to i64)", {offset});
    address = b.emit({}, "inttoptr $0 to ptr", {sum}).name;
  } else if (way == 1) {
    address = b.emit({}, "call ptr $0(ptr @table, i32 $1)",
                     {b.helper("llvm.load.relative.i32"), 4 * b.dice.below(4)})
                  .name;
  } else if (way == 2) {
    address = b.emit({}, "select $0, ptr @table, ptr $1", {b.condition(), address}).name;
  }
  b.keep(b.emit(integer(32), "load i32, ptr $0", {address}));
}

void use_short_lived_cell(Builder& b) {
  const Type type = random_type(b.dice).without_derived();
  const std::string cell = b.stack_cell(type.text());
  b.effect("call void $0(ptr $1)", {b.helper("llvm.lifetime.start.p0"), cell});
  b.effect("store $0$1, ptr $2", {b.dice.among({"", "volatile "}), b.operand(type), cell});
  b.effect("call void $0()", {b.helper("rw_collect")});
  b.keep(b.emit(type, "load $0, ptr $1", {type, cell}));
  b.effect("call void $0(ptr $1)", {b.helper("llvm.lifetime.end.p0"), cell});
}

// More values at once than there are registers.
void crowd(Builder& b) {
  const Type type = b.dice.among({integer(64), integer(32), floating(64), base().moved(0, 32)});
  for (int left = b.dice.between(8, 20); left > 0; --left) {
    b.part(left, [&] {
      if (type.is_reference()) {
        b.keep(
            b.dice.chance(50)
                ? b.emit(type, "getelementptr i8, $0, $1", {b.operand(base()), b.small_number(31)})
                : b.emit(type, "select $0, $1, $2",
                         {b.operand(integer(1)), b.operand(type), b.operand(type)}));
      } else {
        b.keep(b.emit(type, "load $0, $1, align 1", {type, b.raw_address(b.any_pointer(), 8)}));
      }
    });
  }
}

constexpr Statement statements[] = {
    {9, allocate, true},
    {14, derive},
    {1, mask_pointer},
    {1, ask_for_base, true},
    {2, compare_pointers},
    {8, load_raw},
    {6, store_raw},
    {3, update_raw},
    {7, use_field},
    {2, move_bytes},
    {1, use_dynamic_buffer, true},
    {10, use_cell},
    {2, crowd},
    {1, use_table},
    {1, use_short_lived_cell, true},
};

}  // namespace

std::span<const Statement> memory_statements() { return statements; }

}  // namespace rootwalk::random
