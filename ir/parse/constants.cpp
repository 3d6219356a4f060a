#include "ir/parse/constants.h"

#include <optional>
#include <string_view>

#include "ir/fail.h"
#include "ir/parse/fold.h"
#include "ir/parse/modifiers.h"
#include "ir/parse/numbers.h"
#include "ir/rules/operations.h"
#include "ir/spelling.h"

namespace rootwalk::ir {

void ConstantReader::fail_expecting(TypeId type) const {
  in_.fail_expecting(fmt::format("a value of type '{}'", types_.name(type)));
}

ValueId ConstantReader::read(TypeId type, FunctionBuilder* home) {
  if (in_.at(TokenKind::Number)) return read_number(type);
  if (in_.at(TokenKind::Global)) return read_address(type);
  const Lexer::Level level = in_.descend();
  if (in_.at(WordClass::Opcode)) return read_expression(type, home);
  return in_.at(TokenKind::Word) ? read_word(type) : read_aggregate(type);
}

ValueId ConstantReader::read_with_type(TypeId expected) {
  const Position position = in_.position();
  const TypeId type = types_.read_for_value();
  types_.require(position, type, expected);
  return read(type);
}

ValueId ConstantReader::read_word(TypeId type) {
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
    types_.require(position, module_.types.array(bytes.size(), types::i8), type);
    return module_.constants.string(type, bytes);
  }
  if (kind == TypeKind::Vector && in_.accept("splat")) {
    in_.expect('(');
    const ValueId lane = read_with_type(module_.types[type].element);
    in_.expect(')');
    return module_.constants.aggregate(type, std::vector(module_.types[type].count, lane));
  }
  return read_number(type);
}

ValueId ConstantReader::read_number(TypeId type) {
  std::optional<Wide> bits;
  if (module_.types[type].kind == TypeKind::Integer) {
    bits = integer_bits(in_.token().text);
  } else if (type == types::f64) {
    bits = double_bits(in_.token().text);
  } else if (type == types::f32) {
    bits = float_bits(in_.token().text);
  }
  if (!bits) fail_expecting(type);
  in_.advance();
  return wide_number(module_, type, *bits);
}

ValueId ConstantReader::read_aggregate(TypeId type) {
  const Position position = in_.position();
  const TypeKind kind = module_.types[type].kind;
  const bool packed = module_.types[type].packed;
  const std::string_view brackets = kind == TypeKind::Vector  ? "<>"
                                    : kind == TypeKind::Array ? "[]"
                                                              : "{}";
  const bool has_members = kind == TypeKind::Vector || module_.types[type].is_aggregate();
  if (!has_members || (packed && !in_.accept('<')) || !in_.accept(brackets[0])) {
    fail_expecting(type);
  }
  const std::uint64_t count = module_.types.member_count(type);
  std::vector<ValueId> members;
  in_.list_until(brackets[1], [&] {
    const std::size_t at = members.size();
    members.push_back(read_with_type(at < count ? module_.types.member_type(type, at) : TypeId{}));
  });
  if (packed) in_.expect('>');
  if (members.size() != count) {
    fail_at(position, "'{}' has {} members, but this has {}", types_.name(type), count,
            members.size());
  }
  return module_.constants.aggregate(type, members);
}

ValueId ConstantReader::read_address(TypeId type) {
  const Token name = in_.expect(TokenKind::Global, "a global");
  if (module_.types[type].kind != TypeKind::Pointer) {
    fail_at(name.position, "@{} is a pointer, but is used as '{}'", name.text, types_.name(type));
  }
  if (name.text.starts_with("llvm.")) {
    fail_at(name.position, "unsupported use of @{}: an intrinsic can only be called", name.text);
  }
  return module_.address_of(globals_.mention(name, module_.types[type].address_space));
}

// What comes before an expression's bracket: `getelementptr inbounds`, `icmp eq`.
Value ConstantReader::read_operator() {
  const auto opcode = static_cast<Opcode>(in_.token().keyword.value);
  const bool is_comparison = opcode == Opcode::ICmp || opcode == Opcode::FCmp;
  if (!is_binary(opcode) && !is_cast(opcode) && !is_comparison && opcode != Opcode::Select &&
      opcode != Opcode::GetElementPtr) {
    in_.fail_expecting("a value");
  }
  Value operation{.opcode = opcode, .position = in_.position()};
  in_.advance();
  read_flags(in_, operation);
  if (is_comparison) operation.predicate = read_predicate(in_, opcode);
  return operation;
}

// What is in the brackets, from which the operation gets its type.
std::vector<ValueId> ConstantReader::read_operands(Value& operation, FunctionBuilder* home) {
  const Opcode opcode = operation.opcode;
  in_.expect('(');
  if (opcode == Opcode::GetElementPtr) {
    operation.element_type = types_.read_for_memory();
    in_.expect(',');
  }
  std::vector<ValueId> operands;
  TypeId shape;  // The type of a vector operand, if there is one.
  TypeId lane;   // Of the first operand, or of a select's last.
  do {
    in_.accept("inrange");
    const TypeId type = types_.read_for_value();
    if (!shape || module_.types[type].kind == TypeKind::Vector) shape = type;
    if (!lane || opcode == Opcode::Select) lane = module_.types.lane_type(type);
    operands.push_back(read(type, home));
  } while (in_.accept(','));
  if (is_cast(opcode)) {
    in_.expect("to");
    operation.type = types_.read_for_value();
  } else {
    if (opcode == Opcode::ICmp || opcode == Opcode::FCmp) lane = types::i1;
    operation.type = with_lanes_of(module_.types, shape, lane);
  }
  in_.expect(')');
  return operands;
}

ValueId ConstantReader::read_expression(TypeId expected, FunctionBuilder* home) {
  const Token word = in_.token();
  Value operation = read_operator();
  const std::vector<ValueId> operands = read_operands(operation, home);
  types_.require(word.position, operation.type, expected);
  check_operation(module_, home ? home->function() : no_function_, operation, operands);

  const ValueId folded = fold(module_, operation, operands);
  // The distance between two symbols can be stored as data, but code has to compute it.
  if (home && (!folded || module_.constants[folded].relative_to)) {
    return home->hoist(operation, operands);
  }
  if (folded) return folded;
  fail_at(word.position,
          "unsupported constant expression '{}': it is neither a number nor an address plus an "
          "offset",
          word.text);
}

}  // namespace rootwalk::ir
