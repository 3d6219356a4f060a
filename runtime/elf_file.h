// The stack maps of an ELF file that is not running, for `rootwalk stackmap`.
//
// A stack map names its functions only by address. In `list.o` the address of @main is still eight
// zero bytes, with a linker's relocation that says "put the address of `main` here". So to tell
// which function a record is in, this follows the file's relocations to their symbols.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/format/stack_map.h"
#include "runtime/steps/decode_stack_map.h"

namespace rootwalk::stack_map {

// A register whose value is needed after a patchpoint. No other kind of record has any.
struct LiveOut {
  std::uint16_t dwarf_register = 0;
  std::uint8_t size = 0;
};

struct ElfFile {
  std::string_view machine;  // "x86-64" or "AArch64"
  std::string (*register_name)(std::uint16_t dwarf_number) = nullptr;
  std::vector<std::uint8_t> bytes;           // The stack map sections, end to end.
  std::vector<steps::StackMapField> fields;  // The meaning of those bytes.
  // The functions' addresses are filled in. In an object file they are offsets into a section.
  std::vector<Table> tables;
  // By table, then by function. They point into the file, and are empty if it is stripped.
  std::vector<std::vector<std::string_view>> function_names;
  // By the numbers of a table and of a record in it.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<LiveOut>> live_outs;
};

// Throws std::runtime_error, with a message for the user, if the file is damaged, or is not
// ELF for x86-64 or AArch64.
ElfFile read_elf(std::span<const std::uint8_t> file);

}  // namespace rootwalk::stack_map
