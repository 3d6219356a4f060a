// An image laid out in memory, ready to run: what a linker and the system's loader would do with
// its object file, without either.
//
// The memory may be this process's or a simulated one's, so an address is only a number here. Given
// a block that the program will see at 0x400000, `load` fills the hole of `call puts` with the
// distance from there to whatever address the resolver gives for `puts`.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "emit/image.h"

namespace rootwalk::emit {

// Zeroed memory: where the program sees it, and where the loader does.
struct Block {
  std::uint64_t address = 0;
  std::uint8_t* bytes = nullptr;
};
using Allocator = std::function<Block(std::uint64_t size, std::uint64_t alignment)>;

// The address of a symbol that the image uses but doesn't define, or 0 if there is none.
using Resolver = std::function<std::uint64_t(SymbolId symbol)>;

struct LoadedPart {
  std::uint64_t address = 0;
  std::span<std::uint8_t> bytes;
};

struct LoadedSymbol {
  std::string name;
  std::uint64_t address = 0;
  std::size_t size = 0;
};

struct LoadedImage {
  LoadedPart code, constants, writables;  // Each is whole pages, for the caller to protect.

  Table<SymbolId, std::uint64_t> addresses;
  std::vector<LoadedSymbol> functions;
  std::vector<LoadedSymbol> variables;
  std::uint64_t main = 0;  // 0 if the image doesn't define it.

  // For the runtime. Any of them may be empty.
  LoadedPart stack_maps, global_roots, barrier_notes;
  std::vector<LoadedPart> unwind_tables;  // A length of zero follows each.

  // In the order that a linker gives them. Call the constructors in this order, before `main`. Give
  // the destructors to `atexit` in this order, so that they run in the opposite one.
  std::vector<std::uint64_t> constructors;
  std::vector<std::uint64_t> destructors;
};

// Throws if a symbol that the image uses is neither resolved nor weak, or is thread-local.
LoadedImage load(const Image& image, const Allocator& allocate, const Resolver& resolve);

// Several images as one, in which each use of a name means the definition that a linker would pick.
// The sections and the symbols of each follow those of the one before. Throws if two define a name
// and neither gives way.
Image combine(std::span<const Image* const> images);

}  // namespace rootwalk::emit
