// The runtime for the oracle's copy of a random program. Its heap never moves and never frees, so
// it needs no stack maps, and shares nothing with the runtime under test.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

// Every object fits in this much and starts at a multiple of it, so an address tells its base.
constexpr std::uintptr_t object_bytes = 128;

void* payload = nullptr;
const char* separator = "";

}  // namespace

extern "C" {

void* rw_alloc(std::int64_t /*pointer_fields*/, std::int64_t /*raw_bytes*/) {
  return std::memset(std::aligned_alloc(object_bytes, object_bytes), 0, object_bytes);
}
void rw_collect() {}
void rw_safepoint() {}
void rw_add_root(void* /*slot*/) {}
void rw_print_i64(long long value) { std::printf("%lld\n", value); }

void rw_throw(void* object) {
  payload = object;
  throw 0;  // NOLINT(bugprone-std-exception-baseclass): the program catches everything.
}
void* rw_catch() { return payload; }

std::uintptr_t oracle_offset(std::uintptr_t address) { return address % object_bytes; }
std::uintptr_t oracle_base(std::uintptr_t address) { return address - oracle_offset(address); }

// Together, these two print what rw_print_deopt_state does.
void oracle_print_word(long long value) {
  std::printf("%s%lld", separator, value);
  separator = " ";
}
void oracle_end_line() {
  std::putchar('\n');
  separator = "";
}
}
