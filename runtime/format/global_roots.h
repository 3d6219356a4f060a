// The table of a module's globals that hold references, which the compiler writes and the runtime
// reads. LLVM has no such thing.
//
// An object file announces its table with an ELF *note*. Linkers keep notes, and the system's
// loader says where they are in memory. So the runtime finds every table without any symbol, and a
// collector that knows nothing of them still links.
#pragma once

#include <cstdint>
#include <string_view>

namespace rootwalk::global_roots {

// References at equal distances: a global `[10 x { i64, ptr addrspace(1) }]` at address A is the
// one run {A + 8, 10, 16}. A table is an array of runs.
struct Run {
  std::uint64_t address = 0;
  std::uint32_t count = 0;
  std::uint32_t stride = 0;
};

// Thread-local variables have a table of their own. A variable lies at one distance from every
// thread's thread pointer, but a linker fills that distance in only for code. So the table names a
// function of two instructions that returns it.
struct ThreadLocalRun {
  std::uint64_t (*find_variable)() = nullptr;
  const char* name = nullptr;
  Run run;  // Its `address` counts from the start of the variable.
};

inline constexpr std::string_view note_section = ".note.rootwalk";
inline constexpr std::string_view note_owner = "rootwalk";
inline constexpr std::uint32_t note_type = 1;
inline constexpr std::uint32_t thread_local_note_type = 4;

// What a note of either type holds.
struct Note {
  std::int32_t distance_to_table = 0;  // From this field.
  std::uint32_t run_count = 0;
};

}  // namespace rootwalk::global_roots
