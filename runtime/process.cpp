#include "runtime/process.h"

#include <charconv>
#include <cstdlib>
#include <utility>

#include "runtime/heap/heap.h"
#include "runtime/report/narration.h"
#include "runtime/report/signals.h"
#include "runtime/report/stop.h"
#include "runtime/report/words.h"

namespace rootwalk::runtime {

// A weak reference doesn't make the linker take host.cpp out of the archive, so this is null unless
// something else in the program uses the host interface.
[[gnu::weak]] void add_module(LoadedModule module);  // NOLINT(readability-redundant-declaration)

namespace {

std::uint32_t number_from_environment(const char* name, std::uint32_t fallback) {
  const char* value = std::getenv(name);
  if (!value || *value == '\0') return fallback;
  const std::string_view digits = value;
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end()) {
    stop(StopStatus::Misuse,
         text("%s must be a whole number, not \"%s\"", name, printable(digits).c_str()));
  }
  return number;
}

// Runs before the program's own constructors, which may allocate.
[[gnu::constructor(101)]] void start_executable() {
  if (!is_hosted()) start_runtime(options_from_environment());
}

}  // namespace

bool is_hosted() { return &add_module != nullptr; }

Options options_from_environment() {
  constexpr std::size_t mebibyte = 1 << 20;
  Options chosen;
  chosen.stress = number_from_environment("ROOTWALK_GC_STRESS", 0);
  chosen.log = number_from_environment("ROOTWALK_GC_LOG", 0) != 0;
  chosen.heap_limit =
      number_from_environment("ROOTWALK_HEAP_LIMIT", chosen.heap_limit / mebibyte) * mebibyte;
  return chosen;
}

void start_runtime(Options chosen) {
  if (chosen.log) {
    chosen.hooks.sink = [narrate = narration(stderr),
                         sink = chosen.hooks.sink](const Event& event) {
      narrate(event);
      if (sink) sink(event);
    };
  }
  the<Options>() = std::move(chosen);
  rest_poll_flag();
  catch_fatal_signals();
}

}  // namespace rootwalk::runtime
