#include "runtime/process.h"

#include <pthread.h>

#include <cerrno>
#include <charconv>
#include <chrono>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>

#ifdef __linux__
#include <sys/auxv.h>
#elif defined(__APPLE__)
#include <mach-o/dyld.h>
#endif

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

constinit thread_local int exclusive_depth = 0;

// "%#lx and %d" becomes "%#llx and %lld".
std::string with_wide_integers(std::string format) {
  for (std::size_t at = format.find('%'); at != format.npos; at = format.find('%', at + 1)) {
    const std::size_t length = format.find_first_not_of("#+-.0123456789", at + 1);
    at = format.find_first_not_of("lz", length);
    if (!std::strchr("duxX", format[at])) continue;
    format.replace(length, at - length, "ll");
    at = length + 2;
  }
  return format;
}

}  // namespace

Undisturbed::Undisturbed() : error_number_(errno) {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
}

Undisturbed::~Undisturbed() {
  pthread_setcancelstate(cancel_state_, &cancel_state_);
  errno = error_number_;
}

Exclusive::Exclusive() {
  if (exclusive_depth++ == 0) the<std::mutex>().lock();
}

Exclusive::~Exclusive() {
  if (exclusive_depth == 1) the<std::mutex>().unlock();
  --exclusive_depth;
}

bool Exclusive::is_held() { return exclusive_depth != 0; }

void Exclusive::seize() {
  if (exclusive_depth++ != 0) return;
  for (int tries = 0; tries < 1000 && !the<std::mutex>().try_lock(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Options options_from_environment() {
  Options chosen;
  chosen.stress = number_from_environment("ROOTWALK_GC_STRESS", 0);
  chosen.log = number_from_environment("ROOTWALK_GC_LOG", 0) != 0;
  chosen.guard = number_from_environment("ROOTWALK_GC_GUARD", 1) != 0;
  chosen.strict = number_from_environment("ROOTWALK_GC_STRICT", 0) != 0;
  chosen.statistics = number_from_environment("ROOTWALK_GC_STATS", 0) != 0;
  chosen.safepoint_seconds =
      number_from_environment("ROOTWALK_SAFEPOINT_SECONDS", chosen.safepoint_seconds);
  chosen.million_instructions =
      number_from_environment("ROOTWALK_MAX_INSTRUCTIONS", chosen.million_instructions);
  chosen.heap_limit =
      number_from_environment("ROOTWALK_HEAP_LIMIT", chosen.heap_limit / mebibyte) * mebibyte;
  return chosen;
}

const char* executable_path() {
#ifdef __APPLE__
  static char path[PATH_MAX];
  if (std::uint32_t size = sizeof path; _NSGetExecutablePath(path, &size) == 0) return path;
#endif
  constexpr const char* link = "/proc/self/exe";
  if (std::FILE* file = std::fopen(link, "re")) {
    std::fclose(file);
    return link;
  }
#ifdef __linux__
  // A chroot may have no /proc. The path that was executed is second best: it may be relative.
  if (const unsigned long path = getauxval(AT_EXECFN)) return reinterpret_cast<const char*>(path);
#endif
  return link;
}

std::string formatted_widely(const char* format, ...) {
  const std::string wide = with_wide_integers(format);
  va_list arguments;
  va_start(arguments, format);
  std::string result(std::vsnprintf(nullptr, 0, wide.c_str(), arguments), '\0');
  va_end(arguments);
  va_start(arguments, format);
  std::vsnprintf(result.data(), result.size() + 1, wide.c_str(), arguments);
  va_end(arguments);
  return result;
}

std::string counted(std::size_t count, const char* noun) {
  return formatted("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view name) {
  std::string result;
  for (const unsigned char byte : name) {
    if (byte < ' ' || byte == 0x7F) {
      result += formatted("\\%02X", byte);
    } else {
      result += static_cast<char>(byte);
    }
  }
  return result;
}

}  // namespace rootwalk::runtime
