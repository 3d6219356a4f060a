#include "runtime/options.h"

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime/text.h"

namespace rootwalk::runtime {
namespace {

std::uint32_t number_from_environment(const char* name, std::uint32_t fallback) {
  const char* text = std::getenv(name);
  if (!text || *text == '\0') return fallback;
  const char* end = text + std::strlen(text);
  std::uint32_t number = 0;
  const auto [stopped_at, error] = std::from_chars(text, end, number);
  if (error == std::errc() && stopped_at == end) return number;

  // The program hasn't started, so there is no stack to report and no output to flush.
  std::fprintf(stderr, "rootwalk: error: %s must be a whole number, not \"%s\"\n", name,
               printable(text).c_str());
  std::_Exit(static_cast<int>(StopStatus::Misuse));
}

}  // namespace

Options options_from_environment() {
  Options chosen;
  chosen.stress = number_from_environment("ROOTWALK_GC_STRESS", 0);
  chosen.log = number_from_environment("ROOTWALK_GC_LOG", 0) != 0;
  chosen.guard = number_from_environment("ROOTWALK_GC_GUARD", 1) != 0;
  chosen.heap_limit =
      number_from_environment("ROOTWALK_HEAP_LIMIT", chosen.heap_limit / mebibyte) * mebibyte;
  return chosen;
}

}  // namespace rootwalk::runtime
