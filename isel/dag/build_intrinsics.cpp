// Builds intrinsics. Nearly all are expanded into plain operations, lane by lane: `llvm.smin(a, b)`
// is `a < b ? a : b`. The expansions are written once for every width, and none of them branches,
// so each stays within its block's DAG. The switch at the end has a case for every intrinsic.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <utility>
#include <vector>

#include "isel/dag/builder.h"

namespace rootwalk::isel {
namespace {

using ir::Intrinsic;
using ir::Predicate;

// Arithmetic.

NodeId is_nonzero(Arithmetic& math, NodeId a) {
  return math.dag.compare(Predicate::Ne, a, math.dag.constant(math.dag.kind(a), 0));
}

Scalar negated(Arithmetic& math, Scalar a) {
  return math.binary(Op::Sub, math.number(a.bits, 0), a);
}

Scalar absolute(Arithmetic& math, Scalar a) {
  const Scalar opposite = negated(math, a);
  return math.select(math.is_negative(a), opposite, a);
}

// -1, 0 or 1, in `bits` bits.
Scalar three_way_compare(Arithmetic& math, Sign sign, Scalar a, Scalar b, unsigned bits) {
  const bool is_signed = sign == Sign::Signed;
  const auto counted = [&](Predicate predicate) {
    return math.resize(truth(math.compare(predicate, a, b)), bits);
  };
  const Scalar above = counted(is_signed ? Predicate::Sgt : Predicate::Ugt);
  return math.binary(Op::Sub, above, counted(is_signed ? Predicate::Slt : Predicate::Ult));
}

// A product needs more than 128 bits if both high halves are set, if either cross product needs
// more than 64, or if adding up its high half carries.
NodeId exceeds_128_bits(Arithmetic& math, Scalar a, Scalar b) {
  Dag& dag = math.dag;
  const NodeId is_a_large = is_nonzero(math, a.high);
  NodeId result = dag.binary(Op::And, is_a_large, is_nonzero(math, b.high));
  result =
      dag.binary(Op::Or, result, is_nonzero(math, dag.binary(Op::MulHighUnsigned, a.high, b.low)));
  result =
      dag.binary(Op::Or, result, is_nonzero(math, dag.binary(Op::MulHighUnsigned, a.low, b.high)));
  const NodeId carried = dag.binary(Op::MulHighUnsigned, a.low, b.low);
  return dag.binary(Op::Or, result,
                    dag.compare(Predicate::Ult, math.binary(Op::Mul, a, b).high, carried));
}

NodeId product_overflows(Arithmetic& math, Sign sign, Scalar a, Scalar b, Scalar product) {
  // Twice the width holds the exact product.
  if (!a.is_wide()) {
    const unsigned bits = std::max(32U, std::bit_ceil(2 * a.bits));
    const Scalar x = math.resize(a, bits, sign);
    const Scalar exact = math.binary(Op::Mul, x, math.resize(b, bits, sign));
    return math.compare(Predicate::Ne, exact, math.resize(product, bits, sign));
  }

  // No type is that wide, so multiply the magnitudes and compare with the largest allowed.
  const bool is_signed = sign == Sign::Signed;
  const Scalar x = math.resize(is_signed ? absolute(math, a) : a, 128);
  const Scalar y = math.resize(is_signed ? absolute(math, b) : b, 128);
  Scalar largest = math.resize(math.all_ones(is_signed ? a.bits - 1 : a.bits), 128);
  if (is_signed) {  // A negative product may go one further.
    const Scalar is_negative = truth(math.is_negative(math.binary(Op::Xor, a, b)));
    largest = math.binary(Op::Add, largest, math.resize(is_negative, 128));
  }
  const NodeId is_too_large = math.compare(Predicate::Ugt, math.binary(Op::Mul, x, y), largest);
  return math.dag.binary(Op::Or, exceeds_128_bits(math, x, y), is_too_large);
}

struct Checked {
  Scalar value;
  NodeId overflowed;
};

// `op` is Add, Sub or Mul.
Checked with_overflow(Arithmetic& math, Op op, Sign sign, Scalar a, Scalar b) {
  const Scalar value = math.binary(op, a, b);
  if (op == Op::Mul) return {value, product_overflows(math, sign, a, b, value)};
  if (sign == Sign::Unsigned) {
    return {value, op == Op::Add ? math.compare(Predicate::Ult, value, a)
                                 : math.compare(Predicate::Ult, a, b)};
  }
  // The result should be below `a` exactly when something negative was added to it.
  const NodeId should_fall =
      math.compare(op == Op::Add ? Predicate::Slt : Predicate::Sgt, b, math.number(b.bits, 0));
  return {value, math.dag.binary(Op::Xor, math.compare(Predicate::Slt, value, a), should_fall)};
}

// `op` is Add or Sub.
Scalar saturating(Arithmetic& math, Op op, Sign sign, Scalar a, Scalar b) {
  const auto [value, overflowed] = with_overflow(math, op, sign, a, b);
  Scalar limit = op == Op::Add ? math.all_ones(a.bits) : math.number(a.bits, 0);
  if (sign == Sign::Signed) {  // The largest number, with every bit flipped if `a` is negative.
    const Scalar largest = math.binary(Op::LShr, math.all_ones(a.bits), math.number(a.bits, 1));
    limit = math.binary(Op::Xor, math.binary(Op::AShr, a, a.bits - 1), largest);
  }
  return math.select(overflowed, limit, value);
}

// Bits.

// The left is where the high bits are.
enum class Side : std::uint8_t { Left, Right };

Scalar count_zeros(Arithmetic& math, Side side, Scalar a) {
  Dag& dag = math.dag;
  const bool is_leading = side == Side::Left;
  // The count within one register, plus `passed`; or `otherwise`, if the register is all zeros.
  const auto scan = [&](NodeId word, unsigned bits, unsigned passed, NodeId otherwise) {
    const Op op = is_leading ? Op::HighestBit : Op::LowestBit;
    const NodeId place = math.convert(dag.unary(op, dag.kind(word), word), Kind::I32);
    const NodeId count =
        is_leading ? dag.binary(Op::Sub, dag.constant(Kind::I32, passed + bits - 1), place)
                   : dag.binary(Op::Add, place, passed);
    return dag.select(is_nonzero(math, word), count, otherwise);
  };
  NodeId count = dag.constant(Kind::I32, a.bits);
  if (!a.is_wide()) {
    count = scan(a.low, a.bits, 0, count);
  } else if (is_leading) {
    count = scan(a.high, a.bits - 64, 0, scan(a.low, 64, a.bits - 64, count));
  } else {
    count = scan(a.low, 64, 0, scan(a.high, a.bits - 64, 64, count));
  }
  return math.resize({count, {}, 32}, a.bits);
}

Scalar repeated(Arithmetic& math, unsigned bits, std::uint8_t byte) {
  const std::uint64_t word = one_in_each_byte * byte;
  return math.number(bits, word, word);
}

// Adds neighbouring bits, then pairs, then nibbles; a multiplication sums the bytes in the top one.
Scalar count_ones(Arithmetic& math, Scalar a) {
  const unsigned bits = std::max(32U, std::bit_ceil(a.bits));
  Scalar sums = math.resize(a, bits);
  for (const auto& [shift, byte] : {std::pair{1, 0x55}, {2, 0x33}, {4, 0x0F}}) {
    const Scalar mask = repeated(math, bits, byte);
    const Scalar odd = math.binary(Op::And, math.binary(Op::LShr, sums, shift), mask);
    sums = math.binary(Op::Add, odd, math.binary(Op::And, sums, mask));
  }
  return math.resize(
      math.binary(Op::LShr, math.binary(Op::Mul, sums, repeated(math, bits, 1)), bits - 8), a.bits);
}

Scalar swap_bytes(Arithmetic& math, Scalar a) {
  Dag& dag = math.dag;
  const auto swapped = [&](NodeId word) { return dag.unary(Op::ByteSwap, dag.kind(word), word); };
  const Scalar whole = a.is_wide() ? Scalar{swapped(a.high), swapped(a.low), 128}
                                   : Scalar{swapped(a.low), {}, bits_of(dag.kind(a.low))};
  return math.resize(math.binary(Op::LShr, whole, whole.bits - a.bits), a.bits);
}

// Reverses the bytes, then within each the nibbles, the pairs and the bits.
Scalar reverse_bits(Arithmetic& math, Scalar a) {
  const unsigned bits = std::max(32U, std::bit_ceil(a.bits));
  Scalar result = swap_bytes(math, math.resize(a, bits));
  for (const auto& [shift, byte] : {std::pair{4, 0x0F}, {2, 0x33}, {1, 0x55}}) {
    const Scalar mask = repeated(math, bits, byte);
    const Scalar down = math.binary(Op::And, math.binary(Op::LShr, result, shift), mask);
    result =
        math.binary(Op::Or, down, math.binary(Op::Shl, math.binary(Op::And, result, mask), shift));
  }
  return math.resize(math.binary(Op::LShr, result, bits - a.bits), a.bits);
}

// Shifts `high` and `low` as one number, and keeps the half on that side.
Scalar funnel_shift(Arithmetic& math, Side side, Scalar high, Scalar low, Scalar amount) {
  Dag& dag = math.dag;
  const bool is_left = side == Side::Left;
  const unsigned bits = high.bits;
  if (bits == 1) return is_left ? high : low;
  if (high.low == low.low && (bits == 32 || bits == 64)) {
    return {dag.binary(Op::RotateLeft, high.low, is_left ? amount.low : negated(math, amount).low),
            {},
            bits};
  }

  // The amount counts modulo the width. Each unit of a high half is worth 2^64 % bits.
  NodeId count = dag.binary(Op::URem, amount.low, bits);
  if (amount.is_wide()) {
    const std::uint64_t worth = -std::uint64_t{bits} % bits;
    const NodeId carried = dag.binary(Op::Mul, dag.binary(Op::URem, amount.high, bits), worth);
    count = dag.binary(Op::URem, dag.binary(Op::Add, count, carried), bits);
  }
  const Scalar near = math.resize({count, {}, std::min(bits, 64U)}, bits);
  // The other shift is made in two steps, since it may be by the whole width.
  const Scalar far = math.binary(Op::Sub, math.number(bits, bits - 1), near);
  const Scalar up = is_left ? math.binary(Op::Shl, high, near)
                            : math.binary(Op::Shl, math.binary(Op::Shl, high, 1), far);
  const Scalar down = is_left ? math.binary(Op::LShr, math.binary(Op::LShr, low, 1), far)
                              : math.binary(Op::LShr, low, near);
  return math.binary(Op::Or, up, down);
}

// Floating point.

NodeId magnitude(Arithmetic& math, Scalar a) {
  return math.dag.binary(Op::FAnd, a.low, low_mask(a.bits - 1));
}

NodeId copy_sign(Arithmetic& math, Scalar a, Scalar b) {
  const NodeId sign = math.dag.binary(Op::FAnd, b.low, math.sign_bit(math.dag.kind(a.low)));
  return math.dag.binary(Op::FXor, magnitude(math, a), sign);
}

// `classes` has a bit for each of ten classes to test, and each class is a range of bit patterns.
NodeId is_floating_class(Arithmetic& math, NodeId value, unsigned classes) {
  Dag& dag = math.dag;
  const unsigned bits = bits_of(dag.kind(value));
  const Kind kind = integer_kind(bits);
  const std::uint64_t sign = 1ULL << (bits - 1);
  const std::uint64_t normal = 1ULL << (bits == 32 ? 23 : 52);
  const std::uint64_t infinity = sign - normal;
  const std::uint64_t quiet = infinity + normal / 2;
  // Zero, subnormal, normal, infinite, signalling and quiet begin at these.
  const std::array<std::uint64_t, 7> starts = {0, 1, normal, infinity, infinity + 1, quiet, sign};
  // The bit of `classes` that asks for each range. A NaN has the same for either sign.
  constexpr std::array<unsigned, 6> positive_class = {6, 7, 8, 9, 0, 1};
  constexpr std::array<unsigned, 6> negative_class = {5, 4, 3, 2, 0, 1};

  const NodeId pattern = math.reinterpret(value, kind);
  NodeId result = dag.constant(Kind::I32, 0);
  for (std::size_t range = 0; range < positive_class.size(); ++range) {
    for (const bool is_negative : {false, true}) {
      if ((classes >> (is_negative ? negative_class : positive_class)[range] & 1) == 0) continue;
      const NodeId offset = dag.binary(Op::Sub, pattern, starts[range] + (is_negative ? sign : 0));
      const NodeId length = dag.constant(kind, starts[range + 1] - starts[range]);
      result = dag.binary(Op::Or, result, dag.compare(Predicate::Ult, offset, length));
    }
  }
  return result;
}

// From lanes to whole values.

// One lane of each argument, as far as there are any.
struct Lane {
  Scalar a;
  Scalar b;
  Scalar c;
};
using LaneFunction = std::function<Scalar(Lane)>;

Parts build_lanes(Builder& builder, const LaneFunction& compute) {
  const std::size_t count = builder.context.function().call(builder.current()).argument_count;
  return builder.map_lanes(builder.lane_count_of(builder.current()), [&](std::uint32_t lane) {
    const auto argument = [&](std::size_t index) {
      return index < count ? builder.lane(builder.argument(index), lane) : Scalar{};
    };
    return compute({argument(0), argument(1), argument(2)});
  });
}

// Combines the lanes of the last argument, from first to last. If there are two arguments, the
// first is the value to start from.
Parts build_reduction(Builder& builder, const LaneFunction& combine) {
  const bool has_start = builder.context.function().call(builder.current()).argument_count == 2;
  const ValueId vector = builder.argument(has_start ? 1 : 0);
  Scalar result = builder.lane(builder.argument(0), 0);
  for (std::uint32_t lane = has_start ? 0 : 1; lane < builder.lane_count_of(vector); ++lane) {
    result = combine({result, builder.lane(vector, lane)});
  }
  return builder.single(result);
}

// The result is a struct: all the values, then all the flags.
Parts build_with_overflow(Builder& builder, Op op, Sign sign) {
  std::vector<NodeId> flags;
  const std::uint32_t count = builder.lane_count_of(builder.argument(0));
  const Parts values = builder.map_lanes(count, [&](std::uint32_t lane) {
    const Scalar a = builder.lane(builder.argument(0), lane);
    const Scalar b = builder.lane(builder.argument(1), lane);
    const auto [value, overflowed] = with_overflow(builder.math, op, sign, a, b);
    flags.push_back(overflowed);
    return value;
  });
  for (const NodeId flag : flags) builder.push(flag);
  return builder.since(values.first);
}

// Likewise: all the fractions, then all the exponents, which C's `frexp` gives through memory.
Parts build_frexp(Builder& builder) {
  Context& context = builder.context;
  const ValueId argument = builder.argument(0);
  const ir::Types& types = context.module.types;
  const unsigned bits = types[types.lane_type(context.type_of(builder.current()).members[1])].bits;
  const NodeId room = builder.dag.frame_address(context.add_local(4, 4, builder.current()));
  std::vector<Scalar> exponents;
  const Parts fractions = builder.map_lanes(builder.lane_count_of(argument), [&](unsigned lane) {
    const Scalar a = builder.lane(argument, lane);
    const Scalar fraction = call_library(builder, a.bits == 32 ? "frexpf" : "frexp", {a.low, room},
                                         builder.lane_type_of(argument));
    const Scalar exponent{builder.dag.load(Kind::I32, room, 4), {}, 32};
    exponents.push_back(builder.math.resize(exponent, bits, Sign::Signed));
    return fraction;
  });
  for (const Scalar exponent : exponents) builder.push(exponent);
  return builder.since(fractions.first);
}

// The number of the first lane that is not zero; or if there is none, of lanes.
Parts build_first_set_lane(Builder& builder, unsigned bits) {
  Arithmetic& math = builder.math;
  std::uint32_t lane = builder.lane_count_of(builder.argument(0));
  Scalar first = math.number(32, lane);
  while (lane-- > 0) {
    const Scalar a = builder.lane(builder.argument(0), lane);
    const NodeId is_set = math.compare(Predicate::Ne, a, math.number(a.bits, 0));
    first = math.select(is_set, math.number(32, lane), first);
  }
  return builder.single(math.resize(first, bits));
}

// The rest.

// The number that a landing pad is given when this type is caught. The exception table follows it.
Parts build_type_id(Builder& builder, unsigned bits) {
  const ValueId type = builder.argument(0);
  if (!type.is_constant() || builder.context.type_id_of(type) != ir::types::pointer) {
    builder.unsupported("@llvm.eh.typeid.for of anything but a constant `ptr`");
  }
  std::vector<ValueId>& types = builder.context.out().numbered_types;
  const std::size_t index = std::ranges::find(types, type) - types.begin();
  if (index == types.size()) types.push_back(type);
  return builder.single(builder.math.number(bits, index + 1));
}

void build_memory_intrinsic(Builder& builder, Intrinsic intrinsic) {
  const Context& context = builder.context;
  const ir::AttributeList& attributes =
      context.module.attribute_lists[context.function().call(builder.current()).attributes];
  const auto alignment = [&](std::size_t index) {
    return std::max(attributes.parameter(index).alignment, 1U);
  };
  const NodeId target = builder.address_of(builder.argument(0));
  const NodeId source = builder.address_of(builder.argument(1));
  const NodeId size = builder.math.resize(builder.scalar_of(builder.argument(2)), 64).low;
  if (intrinsic == Intrinsic::Memset)
    return set_memory(builder, target, source, size, alignment(0));
  const Overlap overlap = intrinsic == Intrinsic::Memmove ? Overlap::Possible : Overlap::None;
  copy_memory(builder, target, source, size, overlap, std::min(alignment(0), alignment(1)));
}

// The table holds 32-bit distances from its own start.
Parts build_load_relative(Builder& builder) {
  Dag& dag = builder.dag;
  const NodeId table = builder.node_of(builder.argument(0));
  const auto from_table = [&](Scalar bytes) {
    return dag.binary(Op::Add, table, builder.math.resize(bytes, 64, Sign::Signed).low);
  };
  const NodeId entry = from_table(builder.scalar_of(builder.argument(1)));
  return builder.single(from_table({dag.load(Kind::I32, entry, 4), {}, 32}));
}

void build_stack_restore(Builder& builder) {
  builder.context.out().frame.is_dynamic = true;
  const Input saved{builder.node_of(builder.argument(0))};
  builder.dag.add({.op = Op::RestoreStack}, std::array{saved});
}

// A marker needs no code. If it has a result, any value will do.
Parts build_marker(Builder& builder) {
  if (builder.context.shape_of(builder.current()).parts.empty()) return {};
  return builder.parts_of(builder.context.module.zero(builder.instruction().type));
}

// The C function that the current call, of a MathLibrary intrinsic, stands for.
std::string_view math_function(const Builder& builder) {
  const Context& context = builder.context;
  const ir::GlobalId callee =
      ir::direct_callee(context.module, context.function(), builder.current());
  return ir::math_function(context.module.globals[callee].name);
}

}  // namespace

Parts build_intrinsic(Builder& builder, Intrinsic intrinsic) {
  using enum Intrinsic;
  using enum Sign;
  Dag& dag = builder.dag;
  Arithmetic& math = builder.math;
  const unsigned bits = builder.lane_bits_of(builder.current());
  const auto lanes = [&](const LaneFunction& compute) { return build_lanes(builder, compute); };
  const auto nodes = [&](const std::function<NodeId(Lane)>& compute) {
    return lanes([&](Lane in) { return Scalar{compute(in), {}, bits}; });
  };
  const auto reduce = [&](const LaneFunction& combine) {
    return build_reduction(builder, combine);
  };

  // These make functions of a lane.
  const auto binary = [&](Op op) {
    return [&math, op](Lane in) { return math.binary(op, in.a, in.b); };
  };
  const auto first_if = [&](Predicate predicate) {
    return [&math, predicate](Lane in) {
      return math.select(math.compare(predicate, in.a, in.b), in.a, in.b);
    };
  };
  const auto saturated = [&](Op op, Sign sign) {
    return [&math, op, sign](Lane in) { return saturating(math, op, sign, in.a, in.b); };
  };
  const auto library = [&](std::string_view name) {
    return
        [&builder, name](Lane in) { return call_math_function(builder, name, in.a, in.b, in.c); };
  };

  switch (intrinsic) {
    case Abs: return lanes([&](Lane in) { return absolute(math, in.a); });
    case SMin: return lanes(first_if(Predicate::Slt));
    case SMax: return lanes(first_if(Predicate::Sgt));
    case UMin: return lanes(first_if(Predicate::Ult));
    case UMax: return lanes(first_if(Predicate::Ugt));
    case SCmp:
      return lanes([&](Lane in) { return three_way_compare(math, Signed, in.a, in.b, bits); });
    case UCmp:
      return lanes([&](Lane in) { return three_way_compare(math, Unsigned, in.a, in.b, bits); });
    case SAddSat: return lanes(saturated(Op::Add, Signed));
    case UAddSat: return lanes(saturated(Op::Add, Unsigned));
    case SSubSat: return lanes(saturated(Op::Sub, Signed));
    case USubSat: return lanes(saturated(Op::Sub, Unsigned));
    case SAddOverflow: return build_with_overflow(builder, Op::Add, Signed);
    case UAddOverflow: return build_with_overflow(builder, Op::Add, Unsigned);
    case SSubOverflow: return build_with_overflow(builder, Op::Sub, Signed);
    case USubOverflow: return build_with_overflow(builder, Op::Sub, Unsigned);
    case SMulOverflow: return build_with_overflow(builder, Op::Mul, Signed);
    case UMulOverflow: return build_with_overflow(builder, Op::Mul, Unsigned);

    case Ctlz: return lanes([&](Lane in) { return count_zeros(math, Side::Left, in.a); });
    case Cttz: return lanes([&](Lane in) { return count_zeros(math, Side::Right, in.a); });
    case Ctpop: return lanes([&](Lane in) { return count_ones(math, in.a); });
    case Bswap: return lanes([&](Lane in) { return swap_bytes(math, in.a); });
    case BitReverse: return lanes([&](Lane in) { return reverse_bits(math, in.a); });
    case Fshl:
      return lanes([&](Lane in) { return funnel_shift(math, Side::Left, in.a, in.b, in.c); });
    case Fshr:
      return lanes([&](Lane in) { return funnel_shift(math, Side::Right, in.a, in.b, in.c); });
    case PtrMask:
      return nodes([&](Lane in) {
        return dag.binary(Op::And, in.a.low, math.resize(in.b, 64, Signed).low);
      });

    case Sqrt:
      return nodes([&](Lane in) { return dag.unary(Op::FSqrt, dag.kind(in.a.low), in.a.low); });
    case Fabs: return nodes([&](Lane in) { return magnitude(math, in.a); });
    case CopySign: return nodes([&](Lane in) { return copy_sign(math, in.a, in.b); });
    case FMulAdd:
      return lanes(
          [&](Lane in) { return math.binary(Op::FAdd, math.binary(Op::FMul, in.a, in.b), in.c); });
    case IsFpClass:
      return nodes(
          [&](Lane in) { return is_floating_class(math, in.a.low, dag.unsigned_value(in.b.low)); });
    case Powi:
      return lanes([&](Lane in) {
        return call_library(builder, bits == 32 ? "__powisf2" : "__powidf2",
                            {in.a.low, math.resize(in.b, 32, Signed).low},
                            builder.lane_type_of(builder.current()));
      });
    case Frexp: return build_frexp(builder);
    case MathLibrary: return lanes(library(math_function(builder)));

    case ReduceAdd: return reduce(binary(Op::Add));
    case ReduceMul: return reduce(binary(Op::Mul));
    case ReduceAnd: return reduce(binary(Op::And));
    case ReduceOr: return reduce(binary(Op::Or));
    case ReduceXor: return reduce(binary(Op::Xor));
    case ReduceSMin: return reduce(first_if(Predicate::Slt));
    case ReduceSMax: return reduce(first_if(Predicate::Sgt));
    case ReduceUMin: return reduce(first_if(Predicate::Ult));
    case ReduceUMax: return reduce(first_if(Predicate::Ugt));
    case ReduceFAdd: return reduce(binary(Op::FAdd));
    case ReduceFMul: return reduce(binary(Op::FMul));
    case ReduceFMin: return reduce(library("fmin"));
    case ReduceFMax: return reduce(library("fmax"));
    case CttzElements: return build_first_set_lane(builder, bits);

    case Memcpy:
    case Memmove:
    case Memset: build_memory_intrinsic(builder, intrinsic); return {};
    case LoadRelative: return build_load_relative(builder);
    case StackSave: return builder.single(dag.add({.op = Op::SaveStack, .kind = Kind::I64}));
    case StackRestore: build_stack_restore(builder); return {};
    case VaStart: build_va_start(builder); return {};
    case VaCopy: build_va_copy(builder); return {};
    case FrameAddress: return builder.single(build_frame_address(builder));
    case ReturnAddress: return builder.single(build_return_address(builder));
    case AddressOfReturnAddress: return builder.single(build_address_of_return_address(builder));
    case TypeIdFor: return build_type_id(builder, bits);
    case Trap: dag.add({.op = Op::Trap}); return {};
    case DebugTrap: dag.add({.op = Op::Breakpoint}); return {};
    case Pause: dag.add({.op = Op::Pause}); return {};
    case ThreadLocalAddress:
    case Expect: return builder.parts_of(builder.argument(0));
    case LifetimeStart:
    case LifetimeEnd:
    case InvariantStart:
    case InvariantEnd:
    case Assume:
    case VaEnd:
    case Marker: return build_marker(builder);

    case GetPointerBase:
    case GetPointerOffset:
      throw Error(builder.instruction().position,
                  "only `rewrite-statepoints`, in a function with a `gc` attribute, can tell a "
                  "pointer's base");
    case GcRoot:
    case GcRead:
    case GcWrite:
      builder.unsupported(fmt::format("@llvm.{} in a function that is not gc \"shadow-stack\"",
                                      info(intrinsic).name));
    // These stay calls, so `inline_operation` doesn't give them.
    case None:
    case Deoptimize:
    case StackMap:
    case PatchPoint:
    case ObjectiveC: break;
  }
  builder.unsupported("expanding this call in place");
}

}  // namespace rootwalk::isel
