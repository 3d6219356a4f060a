#include "random/observe.h"

#include <optional>

namespace rootwalk::random {
namespace {

// An i64 that depends on every bit of a number, or on what a reference points at.
Value digest(Body& body, const Value& value) {
  const Type& type = value.type;
  const Type word = integer(64);
  if (type.lanes || type.is_aggregate()) {
    Value sum = number(word, 0);
    for (int index = 0; index < (type.lanes ? type.lanes : type.members.size()); ++index) {
      const Value member =
          type.lanes ? body.emit(type.lane(), "extractelement $0, i32 $1", {value, index})
                     : body.emit(type.members[index], "extractvalue $0, $1", {value, index});
      const Value next = digest(body, member);
      sum = index == 0 ? next
                       : body.emit(word, "sub $0, #1", {next, body.emit(word, "mul $0, 3", {sum})});
    }
    return sum;
  }
  if (type.kind == Kind::BaseOrNull) {
    const Value is_null = body.emit(integer(1), "icmp eq $0, null", {value});
    return digest(body, body.emit(base(), "select $0, $1, $2", {is_null, body.scope[0], value}));
  }
  if (type.is_reference()) {
    return body.emit(word, "load i64, $0, align 1", {body.raw_address(value, 8)});
  }
  if (type.kind == Kind::Floating) {
    return digest(body, body.emit(integer(type.bits), "bitcast $0 to i$1",
                                  {body.without_nan(value), type.bits}));
  }
  if (type.bits <= 64) return body.convert(value, 64);
  const Value upper = body.emit(type, "$0 $1, 64", {body.dice.among({"lshr", "ashr"}), value});
  return body.emit(word, "xor $0, #1", {body.convert(value, 64), body.convert(upper, 64)});
}

}  // namespace

// What is left out may have only one use, or none, and so be folded or removed.
void observe(Body& body, std::size_t first) {
  std::optional<Value> sum;
  for (std::size_t index = first; index < body.scope.size(); ++index) {
    if (body.scope[index].key % 4 == 0) continue;
    body.part(body.scope[index].key, [&] {
      const Value next = digest(body, body.scope[index]);
      sum = sum ? body.emit(next.type, "add $0, #1", {*sum, next}) : next;
    });
  }
  if (sum) body.effect("call void $0($1)", {body.library("rw_print_i64"), *sum});
}

}  // namespace rootwalk::random
