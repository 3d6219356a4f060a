// Constants. An expression is folded (see fold.h). In a function, one that can't be folded becomes
// an instruction at the top of the entry block; anywhere else it is refused.

#include <bit>
#include <charconv>
#include <cmath>
#include <utility>

#include "ir/rules/operations.h"
#include "ir/text/fold.h"
#include "ir/text/reader.h"

namespace rootwalk::ir {
namespace {

// Decimal, or hexadecimal after `u0x` or `s0x`. Wraps, as LLVM does.
std::optional<Wide> integer_value(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const bool is_signed_hex = text.starts_with("s0x");
  const unsigned base = is_signed_hex || text.starts_with("u0x") ? 16 : 10;
  text.remove_prefix(base == 16 ? 3 : is_negative);
  if (text.empty()) return std::nullopt;
  Wide value = 0;
  for (const char letter : text) {
    const unsigned digit = letter >= 'A' ? (letter | ' ') - 'a' + 10 : letter - '0';
    if (digit >= base) return std::nullopt;
    value = value * base + digit;
  }
  if (is_signed_hex && value != 0) {  // The highest bit that is set is the sign.
    for (Wide bit = Wide{1} << 127; (value & bit) == 0; bit >>= 1) value |= bit;
  }
  return is_negative ? -value : value;
}

// A float is written as the double of the same value.
std::optional<std::uint64_t> double_bits(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  std::uint64_t bits = 0;
  double value = 0;
  const bool is_hex = text.starts_with("0x");
  const auto [end, error] = is_hex ? std::from_chars(text.begin() + 2, text.end(), bits, 16)
                                   : std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return is_hex ? bits : std::bit_cast<std::uint64_t>(value);
}

std::uint32_t narrow_to_float(std::uint64_t bits) {
  const auto value = std::bit_cast<double>(bits);
  const std::uint32_t payload = bits >> 29 & 0x7FFFFF;
  // Converting a signalling NaN would make it quiet.
  if (std::isnan(value) && payload != 0) return (bits >> 63) << 31 | 0x7F800000 | payload;
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

}  // namespace

void Reader::require_type(Position position, TypeId found, TypeId expected) const {
  if (!expected || found == expected) return;
  fail_at(position, "expected type '{}', found '{}'", type_name(expected), type_name(found));
}

ValueId Reader::read_constant(TypeId type) {
  const bool was_in_body = std::exchange(in_body_, false);
  const ValueId constant = read_constant_or_expression(type);
  in_body_ = was_in_body;
  return constant;
}

ValueId Reader::read_typed_constant(TypeId expected) {
  const Position position = in_.position();
  const TypeId type = read_value_type();
  require_type(position, type, expected);
  return read_constant(type);
}

ValueId Reader::read_constant_or_expression(TypeId type) {
  if (in_.at(TokenKind::Number)) return read_number(type);
  if (in_.at(TokenKind::Global)) return read_address(type);
  const Nested nested(*this);
  if (in_.at(WordClass::Opcode)) return read_expression(type);
  return in_.at(TokenKind::Word) ? read_word_constant(type) : read_aggregate(type);
}

ValueId Reader::read_word_constant(TypeId type) {
  const TypeKind kind = module_.types[type].kind;
  if (in_.accept("undef")) return module_.constants.intern({ConstantKind::Undef, type});
  if (in_.accept("poison")) return module_.poison(type);
  if (in_.accept("zeroinitializer") || (kind == TypeKind::Pointer && in_.accept("null")) ||
      (kind == TypeKind::Token && in_.accept("none")) ||
      (type == types::i1 && in_.accept("false"))) {
    return module_.zero(type);
  }
  if (type == types::i1 && in_.accept("true")) return module_.number(type, 1);
  if (in_.accept("dso_local_equivalent") || in_.accept("no_cfi")) return read_address(type);
  const Position position = in_.position();
  if (kind == TypeKind::Array && in_.accept("c")) {
    const std::string_view bytes = in_.expect(TokenKind::String, "a string").text;
    require_type(position, module_.types.array(bytes.size(), types::i8), type);
    return module_.constants.string(type, bytes);
  }
  if (kind == TypeKind::Vector && in_.accept("splat")) {
    in_.expect('(');
    const ValueId lane = read_typed_constant(module_.types[type].element);
    in_.expect(')');
    return module_.constants.aggregate(type, std::vector(module_.types[type].count, lane));
  }
  return read_number(type);
}

ValueId Reader::read_number(TypeId type) {
  std::optional<Wide> bits;
  if (module_.types[type].kind == TypeKind::Integer) {
    bits = integer_value(in_.token().text);
  } else if (module_.types[type].is_floating()) {
    bits = double_bits(in_.token().text);
    if (bits && type == types::f32) bits = narrow_to_float(*bits);
  }
  if (!bits) in_.fail_expecting(fmt::format("a value of type '{}'", type_name(type)));
  in_.advance();
  return wide_number(module_, type, *bits);
}

ValueId Reader::read_aggregate(TypeId type) {
  const Position position = in_.position();
  const TypeKind kind = module_.types[type].kind;
  const bool packed = module_.types[type].packed;
  const std::string_view brackets = kind == TypeKind::Vector  ? "<>"
                                    : kind == TypeKind::Array ? "[]"
                                                              : "{}";
  const bool has_members = kind == TypeKind::Vector || module_.types[type].is_aggregate();
  if (!has_members || (packed && !in_.accept('<')) || !in_.accept(brackets[0])) {
    in_.fail_expecting(fmt::format("a value of type '{}'", type_name(type)));
  }
  const std::uint64_t count = module_.types.member_count(type);
  std::vector<ValueId> members;
  in_.list_until(brackets[1], [&] {
    const std::size_t at = members.size();
    members.push_back(
        read_typed_constant(at < count ? module_.types.member_type(type, at) : TypeId{}));
  });
  if (packed) in_.expect('>');
  if (members.size() != count) {
    fail_at(position, "'{}' has {} members, but this has {}", type_name(type), count,
            members.size());
  }
  return module_.constants.aggregate(type, members);
}

ValueId Reader::read_address(TypeId type) {
  const Token name = in_.expect(TokenKind::Global, "a global");
  if (module_.types[type].kind != TypeKind::Pointer) {
    fail_at(name.position, "@{} is a pointer, but is used as '{}'", name.text, type_name(type));
  }
  if (name.text.starts_with("llvm.")) {
    fail_at(name.position, "unsupported use of @{}: an intrinsic can only be called", name.text);
  }
  return module_.address_of(mention_global(name, module_.types[type].address_space));
}

ValueId Reader::read_expression(TypeId type) {
  const Token word = in_.token();
  Value operation{.opcode = static_cast<Opcode>(word.keyword.value), .position = word.position};
  const Opcode opcode = operation.opcode;
  const bool is_comparison = opcode == Opcode::ICmp || opcode == Opcode::FCmp;
  if (!is_binary(opcode) && !is_cast(opcode) && !is_comparison && opcode != Opcode::Select &&
      opcode != Opcode::GetElementPtr) {
    in_.fail_expecting("a value");
  }
  in_.advance();
  read_flags(operation);
  if (is_comparison) operation.predicate = read_predicate(opcode);
  in_.expect('(');
  if (opcode == Opcode::GetElementPtr) {
    operation.element_type = read_member_type();
    in_.expect(',');
  }
  std::vector<ValueId> operands;
  TypeId shape;  // Of the vector operands, or else the first.
  do {
    in_.accept("inrange");
    const TypeId operand_type = read_value_type();
    if (!shape || module_.types[operand_type].kind == TypeKind::Vector) shape = operand_type;
    operands.push_back(read_constant_or_expression(operand_type));
  } while (in_.accept(','));
  if (is_cast(opcode)) {
    in_.expect("to");
    operation.type = read_value_type();
  } else {
    const ValueId model = opcode == Opcode::Select ? operands.back() : operands.front();
    const TypeId lane = module_.types.lane_type(module_.type_of(function_, model));
    operation.type = with_lanes_of(shape, is_comparison ? types::i1 : lane);
  }
  in_.expect(')');
  require_type(word.position, operation.type, type);
  check_operation(module_, function_, operation, operands);

  const ValueId folded = fold(module_, operation, operands);
  // The distance between two symbols can be stored as data, but code has to compute it.
  if (folded && !(in_body_ && module_.constants[folded].relative_to)) return folded;
  if (!in_body_) {
    fail_at(word.position,
            "unsupported constant expression '{}': it is neither a number nor an address plus an "
            "offset",
            word.text);
  }
  operation.block = entry_block;
  return hoisted_.emplace_back(function_.create(operation, operands));
}

}  // namespace rootwalk::ir
