#include "target/x64/simulator/meanings.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <type_traits>
#include <unordered_map>

#include "runtime/format/sled.h"
#include "target/x64/instructions.h"

namespace rootwalk::simulator {
namespace {

using enum Register;
using machine::Condition;
using std::int8_t, std::int16_t, std::int32_t, std::int64_t;
using std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;
__extension__ using Wide = unsigned __int128;
__extension__ using SignedWide = __int128;

// ---- The flags ----

bool is_negative(const Operand& like, uint64_t value) { return (value >> (like.bits() - 1)) & 1; }

// Sets the flags as `and` does, for a result of the size of `like`. Shifts, multiplications and bit
// scans use this too. Their real flags differ, but to the back end they only destroy the flags.
uint64_t flagged(Cpu& cpu, const Operand& like, uint64_t result) {
  result &= like.mask();
  cpu.carry = cpu.overflow = false;
  cpu.zero = result == 0;
  cpu.sign = is_negative(like, result);
  cpu.lowest_byte = result;
  return result;
}

uint64_t add(Cpu& cpu, const Operand& like, uint64_t x, uint64_t y, bool carry = false) {
  const uint64_t sum = flagged(cpu, like, x + y + carry);
  cpu.carry = carry ? sum <= x : sum < x;
  cpu.overflow = is_negative(like, (x ^ sum) & (y ^ sum));
  return sum;
}

uint64_t subtract(Cpu& cpu, const Operand& like, uint64_t x, uint64_t y) {
  const uint64_t difference = flagged(cpu, like, x - y);
  cpu.carry = x < y;
  cpu.overflow = is_negative(like, (x ^ y) & (x ^ difference));
  return difference;
}

bool holds(const Cpu& cpu, Condition condition) {
  using enum Condition;
  switch (condition) {
    case Overflow: return cpu.overflow;
    case NoOverflow: return !cpu.overflow;
    case Below: return cpu.carry;
    case AboveOrEqual: return !cpu.carry;
    case Equal: return cpu.zero;
    case NotEqual: return !cpu.zero;
    case BelowOrEqual: return cpu.carry || cpu.zero;
    case Above: return !cpu.carry && !cpu.zero;
    case Sign: return cpu.sign;
    case NoSign: return !cpu.sign;
    case Parity: return std::popcount(cpu.lowest_byte) % 2 == 0;
    case NoParity: return std::popcount(cpu.lowest_byte) % 2 != 0;
    case Less: return cpu.sign != cpu.overflow;
    case GreaterOrEqual: return cpu.sign == cpu.overflow;
    case LessOrEqual: return cpu.zero || cpu.sign != cpu.overflow;
    case Greater: break;
  }
  return !cpu.zero && cpu.sign == cpu.overflow;
}

// ---- Integers ----

// As much of a register as `like` is.
Operand part_of(Register reg, const Operand& like) {
  return {Operand::Kind::Register, like.size, reg};
}

void put_flagged(Cpu& cpu, const Step& s, uint64_t result) {
  cpu.put(s.a, flagged(cpu, s.a, result));
}

unsigned shift_count(const Cpu& cpu, const Step& s) {
  return cpu.get(s.b) & (s.a.size == 8 ? 63 : 31);
}

void rotate_left(Cpu& cpu, const Step& s) {
  const uint64_t value = cpu.get(s.a);
  const unsigned count = shift_count(cpu, s) % s.a.bits();
  put_flagged(cpu, s, count == 0 ? value : value << count | value >> (s.a.bits() - count));
}

// With no bit to find, the result is left as it was.
void scan(Cpu& cpu, const Step& s, bool is_forward) {
  const uint64_t value = flagged(cpu, s.b, cpu.get(s.b));
  if (value != 0) cpu.put(s.a, is_forward ? std::countr_zero(value) : std::bit_width(value) - 1);
}

void put_in_rax_and_rdx(Cpu& cpu, const Operand& like, uint64_t rax, uint64_t rdx) {
  cpu.put(part_of(Rax, like), flagged(cpu, like, rax));
  cpu.put(part_of(Rdx, like), rdx);
}

void multiply(Cpu& cpu, const Step& s) {
  const Wide product = Wide{cpu.get(part_of(Rax, s.a))} * cpu.get(s.a);
  put_in_rax_and_rdx(cpu, s.a, product, product >> s.a.bits());
}

// This one mnemonic takes one, two or three operands.
void multiply_signed(Cpu& cpu, const Step& s) {
  if (s.b.kind != Operand::Kind::None) {
    return put_flagged(cpu, s, cpu.get(s.b) * cpu.get(s.c.kind == Operand::Kind::None ? s.a : s.c));
  }
  const SignedWide product = SignedWide{cpu.get_signed(part_of(Rax, s.a))} * cpu.get_signed(s.a);
  put_in_rax_and_rdx(cpu, s.a, product, product >> s.a.bits());
}

void divide(Cpu& cpu, const Step& s) {
  const uint64_t divisor = cpu.get(s.a), high = cpu.get(part_of(Rdx, s.a));
  if (high >= divisor) throw Fault{Fault::Kind::Divide};
  const Wide dividend = Wide{high} << s.a.bits() | cpu.get(part_of(Rax, s.a));
  const uint64_t quotient = dividend / divisor;
  put_in_rax_and_rdx(cpu, s.a, quotient, dividend - Wide{quotient} * divisor);
}

// The dividend is always rax with its sign in rdx, since `cdq` or `cqo` comes just before.
void divide_signed(Cpu& cpu, const Step& s) {
  const int64_t divisor = cpu.get_signed(s.a), dividend = cpu.get_signed(part_of(Rax, s.a));
  const int64_t least = INT64_MIN >> (64 - s.a.bits());
  if (divisor == 0 || (divisor == -1 && dividend == least)) throw Fault{Fault::Kind::Divide};
  put_in_rax_and_rdx(cpu, s.a, dividend / divisor, dividend % divisor);
}

// There is one thread, so every instruction is atomic.
void exchange(Cpu& cpu, const Step& s, bool adds) {
  const uint64_t old = cpu.get(s.a);
  cpu.put(s.a, adds ? add(cpu, s.a, old, cpu.get(s.b)) : cpu.get(s.b));
  cpu.put(s.b, old);
}

// The memory is written either way, so this faults on a constant.
void compare_exchange(Cpu& cpu, const Step& s) {
  const uint64_t old = cpu.get(s.a);
  subtract(cpu, s.a, cpu.get(part_of(Rax, s.a)), old);
  cpu.put(s.a, cpu.zero ? cpu.get(s.b) : old);
  if (!cpu.zero) cpu.put(part_of(Rax, s.a), old);
}

// ---- SSE ----

// The start of an SSE register or of memory, as a T.
template <class T>
T get(const Cpu& cpu, const Operand& x) {
  if (x.kind == Operand::Kind::Memory) return cpu.memory.read<T>(cpu.address(x));
  T value;
  std::memcpy(&value, cpu.processor.vector(x.reg).data(), sizeof value);
  return value;
}

// The rest of a register is kept.
template <class T>
void put(Cpu& cpu, const Operand& x, const T& value) {
  if (x.kind == Operand::Kind::Memory) return cpu.memory.write(cpu.address(x), value);
  std::memcpy(cpu.processor.vector(x.reg).data(), &value, sizeof value);
}

// To or from memory or a general register. The rest of a register that is written is cleared.
template <class Bits>
void move_scalar(Cpu& cpu, const Step& s) {
  const Bits bits = get<Bits>(cpu, s.b);
  s.a.kind == Operand::Kind::Memory ? put(cpu, s.a, bits) : put(cpu, s.a, Vector{bits, 0});
}

void move_vector(Cpu& cpu, const Step& s) { put(cpu, s.a, get<Vector>(cpu, s.b)); }

// Hosts differ in which NaN an operation gives. x86 gives its first operand that is one, with the
// top bit of the fraction set. If neither is, it gives a negative NaN with only that bit.
template <class T>
T with_x86_nan(T result, T x, T y) {
  if constexpr (std::is_floating_point_v<T>) {
    if (!std::isnan(result)) return result;
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    constexpr Bits quiet = Bits{1} << (std::numeric_limits<T>::digits - 2);
    const T source = std::isnan(x) ? x : std::isnan(y) ? y : -std::numeric_limits<T>::infinity();
    return std::bit_cast<T>(std::bit_cast<Bits>(source) | quiet);
  }
  return result;
}

// a = a op b, in each of the first `count` lanes.
template <class T, unsigned count, class Operation>
void lanes(Cpu& cpu, const Step& s) {
  auto x = get<std::array<T, count>>(cpu, s.a);
  const auto y = get<std::array<T, count>>(cpu, s.b);
  for (unsigned i = 0; i < count; ++i) x[i] = with_x86_nan<T>(Operation{}(x[i], y[i]), x[i], y[i]);
  put(cpu, s.a, x);
}

// a = b, unless a is the better. So with a NaN, or two zeros, the result is b.
template <class T, class Better>
void choose(Cpu& cpu, const Step& s) {
  const T y = get<T>(cpu, s.b);
  if (!Better{}(get<T>(cpu, s.a), y)) put(cpu, s.a, y);
}

template <class T>
void square_root(Cpu& cpu, const Step& s) {
  const T x = get<T>(cpu, s.b);
  put(cpu, s.a, with_x86_nan(std::sqrt(x), x, x));
}

// The flags are those of unsigned integers, but a NaN sets all of zero, parity and carry.
template <class T>
void compare_floats(Cpu& cpu, const Step& s) {
  const T x = get<T>(cpu, s.a), y = get<T>(cpu, s.b);
  const bool is_unordered = std::isunordered(x, y);
  cpu.zero = is_unordered || x == y;
  cpu.carry = is_unordered || x < y;
  cpu.lowest_byte = is_unordered ? 0 : 1;
  cpu.sign = cpu.overflow = false;
}

// What doesn't fit, a NaN included, becomes the most negative integer.
template <class T>
void truncate(Cpu& cpu, const Step& s) {
  const double x = get<T>(cpu, s.b);
  const uint64_t limit = uint64_t{1} << (s.a.bits() - 1);
  cpu.put(s.a, std::fabs(x) < static_cast<double>(limit) ? static_cast<int64_t>(x) : limit);
}

void push_x87(Cpu& cpu, const Step& s) {
  const double x = s.a.size == 4 ? get<float>(cpu, s.a) : get<double>(cpu, s.a);
  cpu.x87[++cpu.x87_top % cpu.x87.size()] = with_x86_nan(x, x, x);
}

void pop_x87(Cpu& cpu, const Step& s) {
  const double x = cpu.x87[cpu.x87_top-- % cpu.x87.size()];
  s.a.size == 4 ? put<float>(cpu, s.a, x) : put(cpu, s.a, x);
}

// ---- Packed vectors ----

template <class T>
using Chunk = std::array<T, sizeof(Vector) / sizeof(T)>;

// Lane i of a becomes `compute(i, a, b)`. The lanes that it reads are of the type From.
template <class To, class From = To>
void each_lane(Cpu& cpu, const Step& s, auto compute) {
  const auto a = get<Chunk<From>>(cpu, s.a);
  const auto b = s.b.kind == Operand::Kind::Constant ? Chunk<From>{} : get<Chunk<From>>(cpu, s.b);
  Chunk<To> result;
  for (unsigned i = 0; i < result.size(); ++i) result[i] = static_cast<To>(compute(i, a, b));
  put(cpu, s.a, result);
}

#define LANES(...)                                                                  \
  [&](unsigned i, [[maybe_unused]] const auto& a, [[maybe_unused]] const auto& b) { \
    return __VA_ARGS__;                                                             \
  }

template <class T>
T saturated(int64_t number) {
  return std::clamp<int64_t>(number, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

template <class T, class Operation>
void saturating(Cpu& cpu, const Step& s) {
  each_lane<T>(cpu, s, LANES(saturated<T>(Operation{}(a[i], b[i]))));
}

template <class T, class Holds>
void compare_lanes(Cpu& cpu, const Step& s) {
  each_lane<T>(cpu, s, LANES(Holds{}(a[i], b[i]) ? -1 : 0));
}

// The immediate's low bits ask for equal, less, less or equal, or unordered. The next says "not".
template <class Bits, class T>
void compare_float_lanes(Cpu& cpu, const Step& s) {
  const auto holds = [&](T x, T y) {
    return std::array{x == y, x < y, x <= y, std::isunordered(x, y)}[s.c.value % 4];
  };
  each_lane<Bits, T>(cpu, s, LANES(holds(a[i], b[i]) != (s.c.value >= 4) ? -1 : 0));
}

// A count that is too large shifts every bit out.
template <class T, bool is_left>
void shift_lanes(Cpu& cpu, const Step& s) {
  const uint64_t asked = s.b.kind == Operand::Kind::Constant ? s.b.value : get<uint64_t>(cpu, s.b);
  const uint64_t count = std::min<uint64_t>(asked, 8 * sizeof(T));
  each_lane<T>(cpu, s, LANES(is_left ? Wide(a[i]) << count : Wide(SignedWide{a[i]} >> count)));
}

template <class T, bool is_high>
void interleave(Cpu& cpu, const Step& s) {
  each_lane<T>(cpu, s, LANES((i % 2 == 0 ? a : b)[i / 2 + (is_high ? a.size() / 2 : 0)]));
}

template <class To, class From>
void narrow(Cpu& cpu, const Step& s) {
  each_lane<To, From>(cpu, s, LANES(saturated<To>((i < a.size() ? a : b)[i % a.size()])));
}

template <bool has_two_sources>
void shuffle(Cpu& cpu, const Step& s) {
  each_lane<uint32_t>(cpu, s, LANES((has_two_sources && i < 2 ? a : b)[s.c.value >> 2 * i & 3]));
}

void shift_bytes(Cpu& cpu, const Step& s) {
  each_lane<std::uint8_t>(cpu, s, LANES(i + s.b.value < a.size() ? a[i + s.b.value] : 0));
}

template <class T>
void square_roots(Cpu& cpu, const Step& s) {
  each_lane<T>(cpu, s, LANES(with_x86_nan(std::sqrt(b[i]), b[i], b[i])));
}

// From two doubles, the upper lanes become 0.
template <class To, class From>
void convert_lanes(Cpu& cpu, const Step& s) {
  const auto convert = [](From x) {
    const bool fits = std::is_floating_point_v<To> || std::fabs(x) < 0x1p31;
    return static_cast<To>(fits ? x : INT32_MIN);
  };
  each_lane<To, From>(cpu, s, LANES(i < b.size() ? convert(b[i]) : 0));
}

void multiply_lanes(Cpu& cpu, const Step& s) {
  each_lane<uint16_t>(cpu, s, LANES(uint32_t{a[i]} * b[i]));
}

void multiply_low_halves(Cpu& cpu, const Step& s) {
  each_lane<uint64_t, uint32_t>(cpu, s, LANES(uint64_t{a[2ULL * i]} * b[2ULL * i]));
}

void multiply_pairs(Cpu& cpu, const Step& s) {
  each_lane<uint32_t, int16_t>(
      cpu, s,
      LANES(int64_t{a[2ULL * i]} * b[2ULL * i] + int64_t{a[2ULL * i + 1]} * b[2ULL * i + 1]));
}

template <class T, class Better>
void choose_lanes(Cpu& cpu, const Step& s) {
  each_lane<T>(cpu, s, LANES(Better{}(a[i], b[i]) ? a[i] : b[i]));
}

void and_not(Cpu& cpu, const Step& s) { each_lane<uint64_t>(cpu, s, LANES(~a[i] & b[i])); }

#undef LANES

// ---- Control ----

void call(Cpu& cpu, Address target) {
  cpu.push(cpu.rip);
  cpu.rip = target;
}

void jump_if(Cpu& cpu, const Step& s) {
  if (holds(cpu, s.condition)) cpu.rip = s.a.value;
}

// A sled does nothing, unless rw_patch_call has written a call at its end.
void run_sled(Cpu& cpu, const Step& /*s*/) {
  const auto has = [&](Address address, const auto& bytes) {
    return std::ranges::equal(cpu.memory.readable(address, bytes.size()), bytes);
  };
  const Address start = cpu.rip - sled::call_size;
  if (cpu.memory.read<std::uint8_t>(cpu.rip - 1) != sled::call_r11.back()) return;
  if (!has(start, sled::move_to_r11)) return;
  cpu.processor[R11] = cpu.memory.read<Address>(start + sled::move_to_r11.size());
  call(cpu, cpu.processor[R11]);
}

// ---- The table ----

#define DOES(...) []([[maybe_unused]] Cpu& cpu, [[maybe_unused]] const Step& s) { __VA_ARGS__; }

// clang-format off
constexpr std::pair<std::string_view, Meaning> table[] = {
    {"mov",    DOES(cpu.put(s.a, cpu.get(s.b)))},
    {"movabs", DOES(cpu.put(s.a, cpu.get(s.b)))},
    {"movzx",  DOES(cpu.put(s.a, cpu.get(s.b)))},
    {"movsx",  DOES(cpu.put(s.a, cpu.get_signed(s.b)))},
    {"movsxd", DOES(cpu.put(s.a, cpu.get_signed(s.b)))},
    {"lea",    DOES(cpu.put(s.a, cpu.address(s.b)))},
    {"push",   DOES(cpu.push(cpu.get(s.a)))},
    {"pop",    DOES(cpu.put(s.a, cpu.pop()))},

    {"add",   DOES(cpu.put(s.a, add(cpu, s.a, cpu.get(s.a), cpu.get(s.b))))},
    {"adc",   DOES(cpu.put(s.a, add(cpu, s.a, cpu.get(s.a), cpu.get(s.b), cpu.carry)))},
    {"sub",   DOES(cpu.put(s.a, subtract(cpu, s.a, cpu.get(s.a), cpu.get(s.b))))},
    {"neg",   DOES(cpu.put(s.a, subtract(cpu, s.a, 0, cpu.get(s.a))))},
    {"dec",   DOES(put_flagged(cpu, s, cpu.get(s.a) - 1))},
    {"and",   DOES(put_flagged(cpu, s, cpu.get(s.a) & cpu.get(s.b)))},
    {"or",    DOES(put_flagged(cpu, s, cpu.get(s.a) | cpu.get(s.b)))},
    {"xor",   DOES(put_flagged(cpu, s, cpu.get(s.a) ^ cpu.get(s.b)))},
    {"not",   DOES(cpu.put(s.a, ~cpu.get(s.a)))},
    {"shl",   DOES(put_flagged(cpu, s, cpu.get(s.a) << shift_count(cpu, s)))},
    {"shr",   DOES(put_flagged(cpu, s, cpu.get(s.a) >> shift_count(cpu, s)))},
    {"sar",   DOES(put_flagged(cpu, s, cpu.get_signed(s.a) >> shift_count(cpu, s)))},
    {"rol",   rotate_left},
    {"bswap", DOES(cpu.put(s.a, __builtin_bswap64(cpu.get(s.a)) >> (64 - s.a.bits())))},
    {"bsf",   DOES(scan(cpu, s, true))},
    {"bsr",   DOES(scan(cpu, s, false))},
    {"mul",   multiply},
    {"imul",  multiply_signed},
    {"div",   divide},
    {"idiv",  divide_signed},
    {"cdq",   DOES(cpu.processor[Rdx] = cpu.processor[Rax] >> 31 & 1 ? UINT32_MAX : 0)},
    {"cqo",   DOES(cpu.processor[Rdx] = cpu.processor[Rax] >> 63 ? UINT64_MAX : 0)},

    {"cmp",  DOES(subtract(cpu, s.a, cpu.get(s.a), cpu.get(s.b)))},
    {"test", DOES(flagged(cpu, s.a, cpu.get(s.a) & cpu.get(s.b)))},
    {"set",  DOES(cpu.put(s.a, holds(cpu, s.condition)))},
    {"cmov", DOES(const uint64_t b = cpu.get(s.b);  // It is read even if it isn't wanted.
                  cpu.put(s.a, holds(cpu, s.condition) ? b : cpu.get(s.a)))},

    {"xchg",    DOES(exchange(cpu, s, false))},
    {"xadd",    DOES(exchange(cpu, s, true))},
    {"cmpxchg", compare_exchange},
    {"mfence",  DOES()},
    {"pause",   DOES()},

    {"j",    jump_if},
    {"jmp",  DOES(cpu.rip = cpu.get(s.a))},
    {"call", DOES(call(cpu, cpu.get(s.a)))},
    {"ret",  DOES(cpu.rip = cpu.pop(); cpu.processor[Rsp] += s.a.value)},
    {"nop",  DOES()},
    {"ud2",  DOES(throw Fault{Fault::Kind::Trap})},
    {"int3", DOES(throw Fault{Fault::Kind::Breakpoint})},

    {"movss",  move_scalar<uint32_t>}, {"movsd",  move_scalar<uint64_t>},
    {"movd",   move_scalar<uint32_t>}, {"movq",   move_scalar<uint64_t>},
    {"movaps", move_vector},           {"movups", move_vector},
    {"fld",    push_x87},              {"fstp",   pop_x87},

    {"addss", lanes<float, 1, std::plus<>>},       {"addsd", lanes<double, 1, std::plus<>>},
    {"subss", lanes<float, 1, std::minus<>>},      {"subsd", lanes<double, 1, std::minus<>>},
    {"mulss", lanes<float, 1, std::multiplies<>>}, {"mulsd", lanes<double, 1, std::multiplies<>>},
    {"divss", lanes<float, 1, std::divides<>>},    {"divsd", lanes<double, 1, std::divides<>>},
    {"addps", lanes<float, 4, std::plus<>>},       {"addpd", lanes<double, 2, std::plus<>>},
    {"subps", lanes<float, 4, std::minus<>>},      {"subpd", lanes<double, 2, std::minus<>>},
    {"mulps", lanes<float, 4, std::multiplies<>>}, {"mulpd", lanes<double, 2, std::multiplies<>>},
    {"divps", lanes<float, 4, std::divides<>>},    {"divpd", lanes<double, 2, std::divides<>>},
    {"paddd", lanes<uint32_t, 4, std::plus<>>},    {"paddq", lanes<uint64_t, 2, std::plus<>>},
    {"psubd", lanes<uint32_t, 4, std::minus<>>},   {"psubq", lanes<uint64_t, 2, std::minus<>>},
    {"maxss", choose<float, std::greater<>>},      {"maxsd", choose<double, std::greater<>>},
    {"minss", choose<float, std::less<>>},         {"minsd", choose<double, std::less<>>},
    {"sqrtss",    square_root<float>},             {"sqrtsd",    square_root<double>},
    {"ucomiss",   compare_floats<float>},          {"ucomisd",   compare_floats<double>},
    {"cvttss2si", truncate<float>},                {"cvttsd2si", truncate<double>},

    {"cvtsi2ss", DOES(put<float>(cpu, s.a, cpu.get_signed(s.b)))},
    {"cvtsi2sd", DOES(put<double>(cpu, s.a, cpu.get_signed(s.b)))},
    {"cvtsd2ss", DOES(put<float>(cpu, s.a, get<double>(cpu, s.b)))},
    {"cvtss2sd", DOES(put<double>(cpu, s.a, get<float>(cpu, s.b)))},

    {"andps", lanes<uint64_t, 2, std::bit_and<>>}, {"pand", lanes<uint64_t, 2, std::bit_and<>>},
    {"xorps", lanes<uint64_t, 2, std::bit_xor<>>}, {"pxor", lanes<uint64_t, 2, std::bit_xor<>>},
    {"por",   lanes<uint64_t, 2, std::bit_or<>>},  {"pandn", and_not},
    {"paddb", lanes<uint8_t, 16, std::plus<>>},    {"paddw", lanes<uint16_t, 8, std::plus<>>},
    {"psubb", lanes<uint8_t, 16, std::minus<>>},   {"psubw", lanes<uint16_t, 8, std::minus<>>},
    {"pmullw", multiply_lanes},                    {"pmuludq", multiply_low_halves},
    {"pmaddwd", multiply_pairs},
    {"maxps", choose_lanes<float, std::greater<>>}, {"maxpd", choose_lanes<double, std::greater<>>},
    {"minps", choose_lanes<float, std::less<>>},    {"minpd", choose_lanes<double, std::less<>>},
    {"sqrtps", square_roots<float>},               {"sqrtpd", square_roots<double>},

    {"paddsb",  saturating<int8_t, std::plus<>>},   {"paddsw",  saturating<int16_t, std::plus<>>},
    {"paddusb", saturating<uint8_t, std::plus<>>},  {"paddusw", saturating<uint16_t, std::plus<>>},
    {"psubsb",  saturating<int8_t, std::minus<>>},  {"psubsw",  saturating<int16_t, std::minus<>>},
    {"psubusb", saturating<uint8_t, std::minus<>>}, {"psubusw", saturating<uint16_t, std::minus<>>},

    {"psllw", shift_lanes<uint16_t, true>}, {"psrlw", shift_lanes<uint16_t, false>},
    {"pslld", shift_lanes<uint32_t, true>}, {"psrld", shift_lanes<uint32_t, false>},
    {"psllq", shift_lanes<uint64_t, true>}, {"psrlq", shift_lanes<uint64_t, false>},
    {"psraw", shift_lanes<int16_t, false>}, {"psrad", shift_lanes<int32_t, false>},

    {"pcmpeqb", compare_lanes<int8_t, std::equal_to<>>},
    {"pcmpeqw", compare_lanes<int16_t, std::equal_to<>>},
    {"pcmpeqd", compare_lanes<int32_t, std::equal_to<>>},
    {"pcmpgtb", compare_lanes<int8_t, std::greater<>>},
    {"pcmpgtw", compare_lanes<int16_t, std::greater<>>},
    {"pcmpgtd", compare_lanes<int32_t, std::greater<>>},
    {"cmpps", compare_float_lanes<int32_t, float>}, {"cmppd", compare_float_lanes<int64_t, double>},

    {"cvtdq2ps",  convert_lanes<float, int32_t>}, {"cvtdq2pd",  convert_lanes<double, int32_t>},
    {"cvttps2dq", convert_lanes<int32_t, float>}, {"cvttpd2dq", convert_lanes<int32_t, double>},
    {"cvtps2pd",  convert_lanes<double, float>},  {"cvtpd2ps",  convert_lanes<float, double>},

    {"punpcklbw",  interleave<uint8_t, false>},  {"punpckhbw",  interleave<uint8_t, true>},
    {"punpcklwd",  interleave<uint16_t, false>}, {"punpckhwd",  interleave<uint16_t, true>},
    {"punpckldq",  interleave<uint32_t, false>}, {"punpckhdq",  interleave<uint32_t, true>},
    {"punpcklqdq", interleave<uint64_t, false>}, {"punpckhqdq", interleave<uint64_t, true>},
    {"packsswb",   narrow<int8_t, int16_t>},     {"packssdw",   narrow<int16_t, int32_t>},
    {"pshufd",     shuffle<false>},              {"shufps",     shuffle<true>},
    {"psrldq",     shift_bytes},
};
// clang-format on

#undef DOES

}  // namespace

Meaning meaning_of(const machine::Assembly& assembly) {
  using enum machine::Assembly::Kind;
  static const std::unordered_map<std::string_view, Meaning> by_mnemonic(std::begin(table),
                                                                         std::end(table));
  switch (assembly.kind) {
    case Nops: return run_sled;
    case LoopTop: return by_mnemonic.at("nop");
    case LoopBack: return jump_if;
    case Plain:
    case Conditional:
    case Locked:
    case LongNop: break;
  }
  const auto found = by_mnemonic.find(assembly.mnemonic);
  return found == by_mnemonic.end() ? nullptr : found->second;
}

}  // namespace rootwalk::simulator
