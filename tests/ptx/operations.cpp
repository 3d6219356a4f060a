// What PTX's instructions compute, and which bits of that depend on bits that were never written.
#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

#include "ir/bits.h"
#include "tests/ptx/evaluator.h"

namespace rootwalk::test::ptx {
namespace {

using Word = std::uint64_t;
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

// An operand that has been extended, as the number that it is.
Wide integer(Word word, Type type) {
  return type.letter == 's' ? Wide{static_cast<std::int64_t>(word)} : Wide{word};
}

double real(Word word, Type type) {
  return type.bits == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(word))
                         : std::bit_cast<double>(word);
}

template <class Number>
Word bits_of(Number number, Type type) {
  return type.bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                         : std::bit_cast<Word>(static_cast<double>(number));
}

[[noreturn]] void unknown() { throw std::runtime_error("the evaluator has no such instruction"); }

bool holds(std::string test, Word a, Word b, Type type) {
  const auto order = [&](auto x, auto y) {
    if (test == "eq" || test == "ne") return (x == y) == (test == "eq");
    if (test == "lt" || test == "ge") return (x < y) == (test == "lt");
    if (test != "gt" && test != "le") unknown();
    return (x > y) == (test == "gt");
  };
  if (type.letter != 'f') return order(integer(a, type), integer(b, type));
  const bool is_unordered = std::isunordered(real(a, type), real(b, type));
  if (test == "nan" || test == "num") return is_unordered == (test == "nan");
  if (is_unordered) return test.ends_with('u');
  test.resize(2);
  return order(real(a, type), real(b, type));
}

Word convert(const Statement& statement, Word word, Type to, Type from) {
  if (from.letter != 'f') return bits_of(integer(word, from), to);
  double number = real(word, from);
  if (statement.has("rzi")) number = std::trunc(number);
  if (statement.has("rmi")) number = std::floor(number);
  if (statement.has("rpi")) number = std::ceil(number);
  if (statement.has("rni")) number = std::nearbyint(number);
  if (to.letter == 'f') return bits_of(number, to);
  if (std::isnan(number)) return 0;
  const Wide limit = Wide{1} << (to.letter == 's' ? to.bits - 1 : to.bits);
  const auto whole = static_cast<Wide>(std::clamp(number, -1e30, 1e30));
  return std::clamp<Wide>(whole, to.letter == 's' ? -limit : 0, limit - 1);
}

template <class Real>
Real compute_real(const std::string& name, Real a, Real b, Real c) {
  if (name == "add") return a + b;
  if (name == "sub") return a - b;
  if (name == "mul") return a * b;
  if (name == "div") return a / b;
  if (name == "fma") return std::fma(a, b, c);
  if (name == "neg") return -a;
  if (name == "abs") return std::fabs(a);
  if (name == "sqrt") return std::sqrt(a);
  if (name == "min") return std::fmin(a, b);
  if (name == "max") return std::fmax(a, b);
  if (name == "copysign") return std::copysign(b, a);
  unknown();
}

Word compute_integer(const Statement& statement, Type type, Wide a, Wide b, Word c, bool& carry) {
  const std::string& name = statement.words[0];
  const Word mask = low_mask(type.bits);
  const Word own = static_cast<Word>(a) & mask;
  if (name == "add" || name == "addc" || name == "sub" || name == "subc") {
    const Wide more = (b & mask) + (name.ends_with('c') && carry ? 1 : 0);
    const Wide sum = name.starts_with("add") ? own + more : own - more;
    if (statement.has("cc")) carry = sum >> type.bits != 0;
    return sum;
  }
  if (name == "mul" || name == "mad") {
    const UnsignedWide product = static_cast<UnsignedWide>(a) * static_cast<UnsignedWide>(b);
    return (statement.has("hi") ? product >> type.bits : product) + c;
  }
  if (name == "div" || name == "rem") {
    require(b != 0, "division by zero");
    return name == "div" ? a / b : a % b;
  }
  if (name == "neg") return -a;
  if (name == "abs") return a < 0 ? -a : a;
  if (name == "min") return std::min(a, b);
  if (name == "max") return std::max(a, b);
  if (name == "popc") return std::popcount(own);
  if (name == "clz") return type.bits - std::bit_width(own);
  if (name == "bfind" && type.letter == 'u') return std::bit_width(own) - 1;
  unknown();
}

// Those that only move the bits of their first operands about. `in` has either the values or their
// unwritten bits, and `how` always the values.
std::optional<Word> move_bits(const Statement& statement, Type type, const std::vector<Word>& in,
                              const std::vector<Word>& how) {
  const std::string& name = statement.words[0];
  const auto count = [&](std::size_t at) { return std::min<Word>(how[at] & low_mask(32), 64); };
  if (name == "mov") return in[0];
  if (name == "shl") return UnsignedWide{in[0]} << count(1);
  if (name == "shr") return integer(in[0], type) >> count(1);
  if (name == "bfe") {
    const Word field = in[0] >> how[1] & low_mask(how[2]);
    return type.letter == 's' ? sign_extend(field, how[2]) : field;
  }
  if (name == "bfi") {
    const Word mask = low_mask(how[3]) << how[2];
    return (in[1] & ~mask) | (in[0] << how[2] & mask);
  }
  const Word pair = in[1] << 32 | in[0];
  if (name == "shf" && statement.has("wrap")) {
    return statement.has("l") ? pair << how[2] % 32 >> 32 : pair >> how[2] % 32;
  }
  Word result = 0;
  if (name == "brev") {
    for (unsigned bit = 0; bit < type.bits; ++bit) result = result << 1 | (in[0] >> bit & 1);
    return result;
  }
  if (name != "prmt" || statement.words.size() != 2) return std::nullopt;
  for (unsigned byte = 0; byte < 4; ++byte) {
    const Word choice = how[2] >> 4 * byte;
    const auto chosen = static_cast<std::int8_t>(pair >> 8 * (choice & 7));
    result |= Word{static_cast<std::uint8_t>((choice & 8) != 0 ? chosen >> 7 : chosen)} << 8 * byte;
  }
  return result;
}

}  // namespace

Type::Type(const std::string& word) {
  if (word == "pred") bits = 1;
  if (word.size() < 2 || word[0] == 'v' || std::isdigit(word[1]) == 0) return;
  letter = word[0];
  bits = std::stoi(word.substr(1));
}

Bits extend(Bits bits, Type type) {
  const auto one = [&](Word word) -> Word {
    return type.letter == 's' ? sign_extend(word, type.bits) : word & low_mask(type.bits);
  };
  return {one(bits.value), one(bits.unwritten)};
}

Bits compute(const Statement& statement, std::vector<Bits> in, bool& carry) {
  const std::string& name = statement.words[0];
  const Type type(statement.words.back());
  in.resize(4);
  if (name == "selp") {
    const Bits chosen = in[in[2].value != 0 ? 0 : 1];
    return {chosen.value, in[2].unwritten != 0 ? UINT64_MAX : chosen.unwritten};
  }
  in[0] = extend(in[0], type);
  if (name != "shl" && name != "shr") in[1] = extend(in[1], type);
  std::vector<Word> values, masks;
  for (const Bits& each : in) {
    values.push_back(each.value);
    masks.push_back(each.unwritten);
  }
  const auto [a, a_mask] = in[0];
  const auto [b, b_mask] = in[1];
  const Word any = a_mask | b_mask | masks[2];
  const Word all = any != 0 ? UINT64_MAX : 0;

  if (name == "and") return {a & b, any & (a | a_mask) & (b | b_mask)};
  if (name == "or") return {a | b, any & (~a | a_mask) & (~b | b_mask)};
  if (name == "xor") return {a ^ b, any};
  if (name == "not") return {~a, any};
  if (name == "setp") return {holds(statement.words[1], a, b, type) ? 1U : 0U, all};
  if (const std::optional<Word> moved = move_bits(statement, type, values, values)) {
    const bool is_steered_blindly = (name == "shl" || name == "shr" ? b_mask : masks[2]) != 0;
    return {*moved,
            is_steered_blindly ? all : move_bits(statement, type, masks, values).value_or(0)};
  }
  if (name == "cvt") {
    const Type to(statement.words[statement.words.size() - 2]);
    if (to.letter != 'f' && type.letter != 'f') return extend(in[0], to);
    return {convert(statement, a, to, type), all};
  }
  if (type.letter == 'f') {
    const double x = real(a, type), y = real(b, type), z = real(values[2], type);
    if (type.bits == 64) return {bits_of(compute_real<double>(name, x, y, z), type), all};
    return {bits_of(compute_real(name, static_cast<float>(x), static_cast<float>(y),
                                 static_cast<float>(z)),
                    type),
            all};
  }
  // The low bits of a sum or a product owe nothing to the high bits.
  const bool carries_up = name == "add" || name == "sub" || statement.has("lo");
  return {compute_integer(statement, type, integer(a, type), integer(b, type), values[2], carry),
          carries_up ? any | -any : all};
}

}  // namespace rootwalk::test::ptx
