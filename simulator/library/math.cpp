// Mathematics, in `double` and in `float`, and the helpers that the back end calls for arithmetic.
//
// The host's library does the work. So where the standard leaves the last digit open, as it does
// for `sin` or `pow`, that digit is the host's.
#include <cerrno>
#include <cmath>

#include "simulator/library/doors.h"

namespace rootwalk::simulator {
namespace {

// Hosts differ in whether they set `errno`, and in the sign of the NaN for an argument outside the
// domain. `nan_sign` is the one that glibc gives on x86-64.
template <class T, class... Argument>
T as_glibc(Libc& c, T (*function)(Argument...), T nan_sign, Argument... x) {
  c.processor.spend(20);
  errno = 0;
  const T result = function(x...);
  if (errno == ERANGE || (std::isinf(result) && (std::isfinite(x) && ...))) {
    c.set_error(ErrorNumber::Range);
  }
  if (!std::isnan(result) || (std::isnan(x) || ...)) return result;
  c.set_error(ErrorNumber::Domain);
  return std::copysign(result, nan_sign);
}

// What doesn't fit becomes the most negative integer, as it does in the processor.
Long to_long(double whole) {
  return std::fabs(whole) < 0x1p63 ? static_cast<Long>(whole) : INT64_MIN;
}

template <class T>
Long nearest_long(Libc&, T x) {
  return to_long(std::rint(x));
}
template <class T>
Long rounded_long(Libc&, T x) {
  return to_long(std::round(x));
}

template <class T>
T nearest_even(Libc&, T x) {
  return std::nearbyint(x);
}

// Of two zeros these give the second.
template <class T>
T least_of(Libc&, T x, T y) {
  return x < y || std::isnan(y) ? x : y;
}
template <class T>
T greatest_of(Libc&, T x, T y) {
  return x > y || std::isnan(y) ? x : y;
}

template <class T>
T split_exponent(Libc& c, T x, Address exponent_address) {
  int exponent = 0;
  const T fraction = std::frexp(x, &exponent);
  c.memory.write<std::int32_t>(exponent_address, std::isfinite(x) ? exponent : 0);
  return fraction;
}

template <class T>
T split_whole(Libc& c, T x, Address whole_address) {
  T whole = 0;
  const T fraction = std::modf(x, &whole);
  c.memory.write(whole_address, whole);
  return fraction;
}

template <class T>
T scale_by_two(Libc& c, T x, int exponent) {
  return as_glibc<T, T, int>(c, std::ldexp, -1, x, exponent);
}

template <class T>
T multiply_and_add(Libc&, T x, T y, T z) {
  return std::fma(x, y, z);
}

// By repeated squaring, from the lowest bit, which decides how the result is rounded.
template <class T>
T integer_power(Libc&, T x, int exponent) {
  T result = 1;
  for (Size bits = std::abs(Long{exponent}); bits != 0; bits >>= 1, x *= x) {
    if (bits & 1) result *= x;
  }
  return exponent < 0 ? 1 / result : result;
}

template <class T>
T power_of_ten(Libc& c, T x) {
  const auto by_host = [](T exponent) -> T {
#ifdef __GLIBC__
    return sizeof(T) == 4 ? ::exp10f(exponent) : ::exp10(exponent);
#else
    return std::pow(T{10}, exponent);
#endif
  };
  return as_glibc<T, T>(c, +by_host, -1, x);
}

// The IR gives no meaning to a number that the integer can't hold.
template <class To, class From>
To convert_wide(Libc&, From x) {
  if constexpr (std::is_floating_point_v<From>) {
    constexpr bool is_signed = To(-1) < 0;
    if (!(is_signed ? x >= -0x1p127 && x < 0x1p127 : x > -1 && x < 0x1p128)) return 0;
  }
  return static_cast<To>(x);
}

Size magnitude(Libc&, Long x) { return x < 0 ? -static_cast<Size>(x) : x; }

// Each of these makes two rows: `sin` and `sinf`.
// NOLINTBEGIN(bugprone-macro-parentheses): a template's name can't have them.
#define BOTH(name, function) \
  {#name, plain<function<double>>}, { #name "f", plain<function<float>> }
// NOLINTEND(bugprone-macro-parentheses)
#define UNARY(name, nan_sign)                                                                     \
  {#name, [](Libc& c, double x) { return as_glibc<double, double>(c, std::name, nan_sign, x); }}, \
  {                                                                                               \
    #name "f", [](Libc& c, float x) { return as_glibc<float, float>(c, std::name, nan_sign, x); } \
  }
#define BINARY(name, nan_sign)                                              \
  {#name,                                                                   \
   [](Libc& c, double x, double y) {                                        \
     return as_glibc<double, double, double>(c, std::name, nan_sign, x, y); \
   }},                                                                      \
  {                                                                         \
    #name "f", [](Libc& c, float x, float y) {                              \
      return as_glibc<float, float, float>(c, std::name, nan_sign, x, y);   \
    }                                                                       \
  }

// clang-format off
constexpr LibraryFunction math_table[] = {
    UNARY(sin, -1),   UNARY(cos, -1),   UNARY(tan, -1),
    UNARY(asin, +1),  UNARY(acos, +1),  UNARY(atan, -1),  BINARY(atan2, -1),
    UNARY(sinh, -1),  UNARY(cosh, -1),  UNARY(tanh, -1),
    UNARY(asinh, -1), UNARY(acosh, -1), UNARY(atanh, -1),
    UNARY(exp, -1),   UNARY(exp2, -1),  UNARY(expm1, -1), BOTH(exp10, power_of_ten),
    UNARY(log, -1),   UNARY(log2, -1),  UNARY(log1p, -1), UNARY(log10, +1),
    UNARY(sqrt, -1),  UNARY(cbrt, -1),  BINARY(pow, -1),  BINARY(hypot, -1),
    UNARY(erf, -1),   UNARY(erfc, -1),  UNARY(tgamma, +1), UNARY(lgamma, -1),

    UNARY(floor, -1), UNARY(ceil, -1),  UNARY(trunc, -1), UNARY(round, -1),
    UNARY(rint, -1),  UNARY(nearbyint, -1), BOTH(roundeven, nearest_even),
    BOTH(lrint, nearest_long),  BOTH(llrint, nearest_long),
    BOTH(lround, rounded_long), BOTH(llround, rounded_long),
    BINARY(fmod, -1), BINARY(remainder, -1), BINARY(nextafter, -1),
    UNARY(fabs, -1),  BINARY(copysign, -1),  BINARY(fdim, -1),
    BOTH(fmin, least_of),        BOTH(fmax, greatest_of), BOTH(fma, multiply_and_add),
    BOTH(frexp, split_exponent), BOTH(modf, split_whole),
    BOTH(ldexp, scale_by_two),   BOTH(scalbn, scale_by_two),

    {"abs", [](Libc& c, int x) { return magnitude(c, x); }},
    {"labs", plain<magnitude>}, {"llabs", plain<magnitude>},

    {"__powidf2", plain<integer_power<double>>}, {"__powisf2", plain<integer_power<float>>},
    {"__floattidf",   plain<convert_wide<double, Int128>>},
    {"__floattisf",   plain<convert_wide<float, Int128>>},
    {"__floatuntidf", plain<convert_wide<double, Unsigned128>>},
    {"__floatuntisf", plain<convert_wide<float, Unsigned128>>},
    {"__fixdfti",     plain<convert_wide<Int128, double>>},
    {"__fixsfti",     plain<convert_wide<Int128, float>>},
    {"__fixunsdfti",  plain<convert_wide<Unsigned128, double>>},
    {"__fixunssfti",  plain<convert_wide<Unsigned128, float>>},
};
// clang-format on

#undef BOTH
#undef UNARY
#undef BINARY

}  // namespace

std::span<const LibraryFunction> math_functions() { return math_table; }

}  // namespace rootwalk::simulator
