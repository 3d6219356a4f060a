// A file that the system has loaded: the executable, or a shared library.
//
// A loader maps a file's *segments*, such as "all the code" and "all the writable data", and keeps
// a list of them. It keeps no list of *sections*, such as .llvm_stackmaps, nor the names of all the
// functions. So to find the stack maps of `libtree.so`, the runtime opens that file again, and must
// first make sure that it has not been replaced since it was loaded.
#pragma once

#include <link.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/format/elf_reader.h"
#include "runtime/format/global_roots.h"
#include "runtime/host.h"

namespace rootwalk::runtime {

// What one object's note says (format/barriers.h).
struct BarrierClaim {
  Address code = 0;
  bool has_barriers = false;
};
std::vector<BarrierClaim> read_barrier_claims(elf::Bytes notes);

struct LoadedFile {
  std::string name;       // As the system's loader knows it; empty for the executable.
  Address load_bias = 0;  // What the system added to the addresses in the file.
  std::span<const Elf64_Phdr> segments;

  // False while another thread's `dlopen` has listed the file, and is still filling in addresses.
  bool is_ready() const;
  Address begin() const;
  Address end() const;
  std::vector<std::span<const Address>> writable_words() const;
  std::vector<std::span<const global_roots::Run>> tables_of_global_roots() const;
  std::vector<global_roots::ThreadLocalRun> thread_local_roots() const;
  std::vector<BarrierClaim> barrier_claims() const;
  std::vector<ValueFormat> value_formats() const;  // One for each object that states one.

  // Its stack maps, if the linker has said where they are. Then the file need not be opened.
  std::optional<elf::Bytes> stack_maps_by_linker() const;

  // What only the file can tell. Throws std::runtime_error, with a message for the user.
  struct Contents {
    std::vector<elf::Bytes> stack_maps;  // In memory, where the functions' addresses are filled in.
    std::vector<LoadedSymbol> functions;
    std::vector<LoadedSymbol> variables;
  };
  Contents read() const;
};

std::vector<LoadedFile> list_loaded_files();

// How many files have been loaded, and unloaded, so far. This is quick.
struct LoadCounts {
  std::uint64_t loads = 0;
  std::uint64_t unloads = 0;

  bool operator==(const LoadCounts&) const = default;
};
LoadCounts count_loads();

// The memory that malloc hands small blocks out of, or nothing if the system won't say.
std::span<const Address> words_from_malloc();

}  // namespace rootwalk::runtime
