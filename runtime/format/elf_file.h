// Finds the stack maps and the function names in an x86-64 ELF file of any kind.
//
// A stack map names its functions only by address, and until the program is loaded that address is
// a blank which a relocation will fill. So naming them means following the relocations.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/format/stack_map.h"
#include "runtime/steps/decode_stack_map.h"

namespace rootwalk::stack_map {

// Addresses are the linker's; in an object file, they are offsets into the function's section.
struct ElfSymbol {
  std::string_view name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint32_t section = 0;  // 0 in a linked file.
};

struct ElfSection {
  std::uint64_t address = 0;
  std::span<const std::uint8_t> bytes;
};

// Names and sections point into the file's bytes.
struct ElfFile {
  std::vector<ElfSymbol> functions;  // Every function it defines, by section and address.
  std::vector<ElfSection> sections;  // Those called .llvm_stackmaps: usually one, or none.

  std::vector<std::uint8_t> bytes;           // The sections, end to end.
  std::vector<steps::StackMapField> fields;  // The meaning of those bytes.
  std::vector<Table> tables;                 // With the functions' addresses filled in.
  std::vector<std::vector<std::string_view>> function_names;  // By table; empty if stripped.
};

// Throws std::runtime_error, with a message for the user, if the file is damaged or foreign.
ElfFile read_elf(std::span<const std::uint8_t> file);

// The same, but only as far as `functions` and `sections`.
ElfFile read_elf_outline(std::span<const std::uint8_t> file);

}  // namespace rootwalk::stack_map
