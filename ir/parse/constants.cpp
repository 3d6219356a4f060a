// Reads constants: numbers, addresses, aggregates, and expressions of them.
//
// An object file can hold a number, a symbol plus an offset, or the distance between two symbols.
// An expression whose value is one of those is *folded* to it, so
// `getelementptr (i64, ptr @table, i64 2)` becomes @table + 16. Any other expression becomes an
// instruction if it is the operand of one, and in a global's initializer is refused.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "ir/input.h"
#include "ir/parse/reader.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// At least 16 for what is no digit.
unsigned digit_value(char letter) {
  if (is_digit(letter)) return letter - '0';
  if (letter >= 'a') return letter - 'a' + 10;
  return letter >= 'A' ? letter - 'A' + 10 : 16;
}

// Decimal, or hexadecimal after `u0x` or `s0x`. Wraps, as LLVM does. Nothing for any other text.
std::optional<Wide> integer_bits(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const bool is_signed_hex = text.starts_with("s0x");
  const unsigned base = is_signed_hex || text.starts_with("u0x") ? 16 : 10;
  if (is_negative) text.remove_prefix(1);
  if (base == 16) text.remove_prefix(3);
  if (text.empty()) return std::nullopt;
  Wide value = 0;
  for (const char letter : text) {
    const unsigned digit = digit_value(letter);
    if (digit >= base) return std::nullopt;
    value = value * base + digit;
  }
  if (is_signed_hex && value != 0) {  // The highest bit that is set is the sign.
    for (Wide bit = Wide{1} << 127; (value & bit) == 0; bit >>= 1) value |= bit;
  }
  return is_negative ? -value : value;
}

// Decimal, or the bits themselves after `0x`.
std::optional<std::uint64_t> double_bits(std::string_view text) {
  if (text.starts_with("0x")) return numeral_value(text.substr(2), 16);
  // Not every standard library has `from_chars` for doubles, and `strtod` must be kept from
  // reading C's hexadecimal. As in LLVM, a number that is out of range becomes infinity or zero.
  if (text.empty() || text.find_first_of("xX") != std::string_view::npos) return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  if (*end != '\0') return std::nullopt;
  return std::bit_cast<std::uint64_t>(value);
}

// A float is written as the double of the same value.
std::optional<std::uint32_t> float_bits(std::string_view text) {
  const std::optional<std::uint64_t> bits = double_bits(text);
  if (!bits) return std::nullopt;
  // Converting a signalling NaN would make it quiet, so its fields are moved one by one.
  const auto value = std::bit_cast<double>(*bits);
  const auto sign = static_cast<std::uint32_t>(*bits >> 63) << 31;
  const auto fraction = static_cast<std::uint32_t>(*bits >> 29) & 0x7FFFFF;
  constexpr std::uint32_t highest_exponent = 0xFF << 23;
  if (std::isnan(value) && fraction != 0) return sign | highest_exponent | fraction;
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

// `0xK`, then 4 digits of sign and exponent, and 16 of significand.
std::optional<Wide> x87_bits(std::string_view text) {
  if (!text.starts_with("0xK") || text.size() != 3 + 20) return std::nullopt;
  return integer_bits(fmt::format("u0x{}", text.substr(3)));
}

[[noreturn]] void fail_expecting_value(Reader& reader, TypeId type) {
  reader.in.fail_expecting(fmt::format("a value of type '{}'", print_type(reader.module, type)));
}

ValueId read_number(Reader& reader, TypeId type) {
  Lexer& in = reader.in;
  std::optional<Wide> bits;
  if (reader.module.types[type].kind == TypeKind::Integer) {
    bits = integer_bits(in.token().text);
  } else if (type == types::f64) {
    bits = double_bits(in.token().text);
  } else if (type == types::f32) {
    bits = float_bits(in.token().text);
  } else if (reader.module.types[type].kind == TypeKind::X87) {
    bits = x87_bits(in.token().text);
  }
  if (!bits) fail_expecting_value(reader, type);
  in.advance();
  return wide_number(reader.module, type, *bits);
}

ValueId read_remembered_number(Reader& reader, TypeId type) {
  SmallNumbers& known = reader.small_numbers;
  const std::uint64_t value = reader.in.token().key;
  if (type.index >= known.size() || value >= known[0].size()) return read_number(reader, type);
  ValueId& number = known[type.index][value];
  if (!number) return number = read_number(reader, type);
  reader.in.advance();
  return number;
}

ValueId read_address(Reader& reader, TypeId type) {
  Module& module = reader.module;
  const Token name = reader.in.expect(TokenKind::Global, "a global");
  if (module.types[type].kind != TypeKind::Pointer) {
    fail_at(name.position, "@{} is a pointer, but is used as '{}'", name.text,
            print_type(module, type));
  }
  if (names_intrinsic(module, name.text)) {
    fail_at(name.position, "unsupported use of @{}: an intrinsic can only be called", name.text);
  }
  return module.address_of(mention_global(reader, name, module.types[type].address_space));
}

ValueId read_member(Reader& reader, TypeId expected, Within within) {
  const Position position = reader.in.position();
  const TypeId type = read_value_type(reader);
  require_type(reader, position, type, expected);
  return read_constant(reader, type, within);
}

// A member that could not be folded has become an instruction, and is put in by another.
ValueId make_aggregate(Reader& reader, TypeId type, std::span<const ValueId> members,
                       Position position) {
  Module& module = reader.module;
  if (std::ranges::none_of(members, &ValueId::is_local)) {
    return module.constants.aggregate(type, members);
  }
  const bool is_vector = module.types[type].kind == TypeKind::Vector;
  const Value insertion{.opcode = is_vector ? Opcode::InsertElement : Opcode::InsertValue,
                        .type = type,
                        .position = position};
  ValueId whole = module.zero(type);
  for (std::uint32_t at = 0; at < members.size(); ++at) {
    whole = reader.builder.hoist(insertion,
                                 std::array{whole, members[at], module.number(types::i32, at)});
  }
  return whole;
}

ValueId read_word(Reader& reader, TypeId type, Within within) {
  Lexer& in = reader.in;
  Module& module = reader.module;
  const TypeKind kind = module.types[type].kind;
  if (in.accept("undef")) return module.constants.intern({ConstantKind::Undef, type});
  if (in.accept("poison")) return module.poison(type);
  if (in.accept("zeroinitializer") || (kind == TypeKind::Pointer && in.accept("null")) ||
      (kind == TypeKind::Token && in.accept("none")) || (type == types::i1 && in.accept("false"))) {
    return module.zero(type);
  }
  if (type == types::i1 && in.accept("true")) return module.number(type, 1);
  if (in.accept("dso_local_equivalent") || in.accept("no_cfi")) return read_address(reader, type);
  const Position position = in.position();
  if (kind == TypeKind::Pointer && in.accept("blockaddress"))
    return read_block_address(reader, type);
  if (kind == TypeKind::Array && in.accept("c")) {
    const std::string_view bytes = in.expect(TokenKind::String, "a string").text;
    require_type(reader, position, module.types.array(bytes.size(), types::i8), type);
    return module.constants.string(type, bytes);
  }
  if (kind == TypeKind::Vector && in.accept("splat")) {
    in.expect('(');
    const ValueId lane = read_member(reader, module.types[type].element, within);
    in.expect(')');
    return make_aggregate(reader, type, std::vector(module.types[type].count, lane), position);
  }
  return read_number(reader, type);
}

ValueId read_aggregate(Reader& reader, TypeId type, Within within) {
  Lexer& in = reader.in;
  Module& module = reader.module;
  const Position position = in.position();
  const TypeKind kind = module.types[type].kind;
  const bool packed = module.types[type].packed;
  const std::string_view brackets = kind == TypeKind::Vector  ? "<>"
                                    : kind == TypeKind::Array ? "[]"
                                                              : "{}";
  const bool has_members = kind == TypeKind::Vector || module.types[type].is_aggregate();
  if (!has_members || (packed && !in.accept('<')) || !in.accept(brackets[0])) {
    fail_expecting_value(reader, type);
  }
  const std::uint64_t count = module.types.member_count(type);
  std::vector<ValueId> members;
  in.list_until(brackets[1], [&] {
    const std::size_t at = members.size();
    members.push_back(
        read_member(reader, at < count ? module.types.member_type(type, at) : TypeId{}, within));
  });
  if (packed) in.expect('>');
  if (members.size() != count) {
    fail_at(position, "'{}' has {} members, but this has {}", print_type(module, type), count,
            members.size());
  }
  return make_aggregate(reader, type, members, position);
}

// What comes before an expression's bracket: `getelementptr inbounds`, `icmp eq`.
Value read_operator(Reader& reader) {
  Lexer& in = reader.in;
  const auto opcode = static_cast<Opcode>(in.token().keyword.value);
  const Form form = info(opcode).form;
  if (form != Form::Binary && form != Form::Cast && form != Form::Compare && form != Form::Select &&
      form != Form::GetElementPtr) {
    in.fail_expecting("a value");
  }
  Value operation{.opcode = opcode, .position = in.position()};
  in.advance();
  read_flags(in, operation);
  if (form == Form::Compare) operation.predicate = read_predicate(in, opcode);
  return operation;
}

// What is in the brackets, from which the operation gets its type.
std::vector<ValueId> read_operands(Reader& reader, Value& operation, Within within) {
  Lexer& in = reader.in;
  Module& module = reader.module;
  const Opcode opcode = operation.opcode;
  in.expect('(');
  if (opcode == Opcode::GetElementPtr) {
    operation.element_type = read_memory_type(reader);
    in.expect(',');
  }
  std::vector<ValueId> operands;
  TypeId shape;  // The type of a vector operand, if there is one.
  TypeId lane;   // Of the first operand, or of a select's last.
  do {
    in.accept("inrange");
    const TypeId type = read_value_type(reader);
    if (!shape || module.types[type].kind == TypeKind::Vector) shape = type;
    if (!lane || opcode == Opcode::Select) lane = module.types.lane_type(type);
    operands.push_back(read_constant(reader, type, within));
  } while (in.accept(','));
  if (operation.form() == Form::Cast) {
    in.expect("to");
    operation.type = read_value_type(reader);
  } else {
    if (operation.form() == Form::Compare) lane = types::i1;
    operation.type = with_lanes_of(module.types, shape, lane);
  }
  in.expect(')');
  return operands;
}

Wide bits_of(const Constant& number) { return Wide{number.high} << 64 | number.low; }

ValueId fold_cast(Module& module, Opcode opcode, Constant source, TypeId type) {
  const FlowKind flow = info(opcode).pointers.how;
  const bool keeps_bits = flow == FlowKind::Same || flow == FlowKind::Converted ||
                          opcode == Opcode::Trunc || opcode == Opcode::ZExt ||
                          opcode == Opcode::SExt;
  const std::uint32_t from = module.types[source.type].bits;
  const std::uint32_t to = module.types[type].bits;
  if (!keeps_bits || from == 0 || to == 0) return {};
  if (source.kind == ConstantKind::Number) {
    const bool is_negative = opcode == Opcode::SExt && bits_of(source) >> (from - 1) != 0;
    return wide_number(module, type, bits_of(source) | (is_negative ? ~Wide{0} << from : 0));
  }
  if (source.is_undefined()) {
    if (opcode == Opcode::ZExt || opcode == Opcode::SExt) return module.zero(type);
  } else if (source.relative_to) {
    // An object file holds a distance in 32 or 64 bits, and an address only in 64.
    if (opcode != Opcode::Trunc || to != 32) return {};
  } else if (to != 64 || module.types[type].is_floating()) {
    return {};
  }
  source.type = type;
  return module.constants.intern(source);
}

ValueId fold_numbers(Module& module, Opcode opcode, TypeId type, Wide left, Wide right) {
  if (opcode == Opcode::Add) return wide_number(module, type, left + right);
  if (opcode == Opcode::Sub) return wide_number(module, type, left - right);
  if (opcode == Opcode::Mul) return wide_number(module, type, left * right);
  if (opcode == Opcode::And) return wide_number(module, type, left & right);
  if (opcode == Opcode::Or) return wide_number(module, type, left | right);
  if (opcode == Opcode::Xor) return wide_number(module, type, left ^ right);
  if (opcode != Opcode::Shl && opcode != Opcode::LShr) return {};
  if (right >= module.types[type].bits) return module.poison(type);
  return wide_number(module, type, opcode == Opcode::Shl ? left << right : left >> right);
}

ValueId fold_binary(Module& module, Opcode opcode, Constant left, Constant right) {
  if (left.is_undefined() || right.is_undefined()) return {};
  if (!left.global && !right.global) {
    return fold_numbers(module, opcode, left.type, bits_of(left), bits_of(right));
  }
  if (opcode == Opcode::Add && right.global) std::swap(left, right);
  if (opcode == Opcode::Add && !right.global) {
    left.low += right.low;
    return module.constants.intern(left);
  }
  if (opcode != Opcode::Sub || !left.global) return {};
  left.low -= right.low;
  if (right.global) {
    if (left.relative_to || right.relative_to) return {};
    if (left.global == right.global) return wide_number(module, left.type, left.low);
    left.relative_to = right.global;
  }
  return module.constants.intern(left);
}

ValueId fold_scalar(Module& module, const Value& operation, std::span<const ValueId> operands) {
  Constant first = module.constants[operands[0]];
  if (operation.form() == Form::Cast) {
    return fold_cast(module, operation.opcode, first, operation.type);
  }
  if (operation.form() == Form::Binary) {
    return fold_binary(module, operation.opcode, first, module.constants[operands[1]]);
  }
  if (operation.opcode != Opcode::GetElementPtr) return {};
  if (first.is_undefined()) return operands[0];
  const auto offset = constant_offset(module, operation.element_type, operands.subspan(1));
  if (!offset) return {};
  first.low += *offset;
  return module.constants.intern(first);
}

ValueId fold_lanes(Module& module, Value operation, std::span<const ValueId> operands) {
  const TypeId type = operation.type;
  const auto lanes_of = [&](ValueId id) { return module.types[module.constants[id].type].count; };
  std::vector<ValueId> results(module.types[type].count);
  if (operation.form() == Form::Cast && lanes_of(operands[0]) != results.size()) return {};
  operation.type = module.types[type].element;
  std::vector<ValueId> inputs(operands.size());
  for (std::size_t lane = 0; lane < results.size(); ++lane) {
    for (std::size_t at = 0; at < operands.size(); ++at) {
      const bool is_vector = lanes_of(operands[at]) == results.size();
      inputs[at] = is_vector ? module.member_of(operands[at], lane) : operands[at];
    }
    results[lane] = fold_scalar(module, operation, inputs);
    if (!results[lane]) return {};
  }
  return module.constants.aggregate(type, results);
}

// The constant that a well-typed operation gives. Like its helpers, gives nothing if it can't tell.
ValueId fold(Module& module, const Value& operation, std::span<const ValueId> operands) {
  if (std::ranges::any_of(operands, &ValueId::is_local)) return {};
  return module.types[operation.type].kind == TypeKind::Vector
             ? fold_lanes(module, operation, operands)
             : fold_scalar(module, operation, operands);
}

}  // namespace

ValueId read_constant(Reader& reader, TypeId type, Within within) {
  Lexer& in = reader.in;
  if (in.at(TokenKind::Number)) return read_remembered_number(reader, type);
  if (in.at(TokenKind::Global)) return read_address(reader, type);
  const Lexer::Level level = in.descend();
  if (in.at(WordClass::Opcode)) return read_constant_expression(reader, type, within);
  return in.at(TokenKind::Word) ? read_word(reader, type, within)
                                : read_aggregate(reader, type, within);
}

ValueId read_typed_constant(Reader& reader, TypeId expected) {
  return read_member(reader, expected, Within::Data);
}

ValueId read_constant_expression(Reader& reader, TypeId expected, Within within) {
  Module& module = reader.module;
  const Token word = reader.in.token();
  Value operation = read_operator(reader);
  const std::vector<ValueId> operands = read_operands(reader, operation, within);
  require_type(reader, word.position, operation.type, expected);
  check_operation(module, reader.builder.function(), operation, operands);

  const ValueId folded = fold(module, operation, operands);
  // The distance between two symbols can be stored as data, but code has to compute it. So it is
  // with a generic address.
  const bool changes_bits =
      operation.opcode == Opcode::AddrSpaceCast && module.has_generic_addresses();
  if (within == Within::Instruction &&
      (!folded || module.constants[folded].relative_to || changes_bits)) {
    return reader.builder.hoist(operation, operands);
  }
  if (folded) return folded;
  fail_at(word.position,
          "unsupported constant expression '{}': it is neither a number nor an address plus an "
          "offset",
          word.text);
}

ValueId wide_number(Module& module, TypeId type, Wide value) {
  value &= ~Wide{0} >> (128 - module.types[type].bits);
  return module.constants.intern({.type = type,
                                  .low = static_cast<std::uint64_t>(value),
                                  .high = static_cast<std::uint64_t>(value >> 64)});
}

}  // namespace rootwalk::ir
