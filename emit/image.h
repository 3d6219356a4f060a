// A compiled module, before it is known where in memory it will be.
//
// An image is sections of bytes, symbols that name places in them, and *fix-ups*: holes in the
// bytes that wait for a symbol's address. The ELF writer leaves the holes for a linker to fill, and
// the loader fills them itself, so both run the same code.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/containers.h"
#include "ir/diagnostic.h"
#include "ir/module.h"

namespace rootwalk::emit {

using SectionId = Id<struct SectionTag>;
using SymbolId = Id<struct ImageSymbolTag>;

// What goes in the hole. `target` is the symbol's address plus the addend.
enum class FixupKind : std::uint8_t {
  Absolute32,  // target
  Absolute64,
  Relative32,  // target - the hole's address
  Relative64,
  Call,  // As Relative32, but a stub that jumps to the symbol will do.
  Got,   // As Relative32, to a word that holds the symbol's address.
};

struct Fixup {
  std::uint32_t offset = 0;
  FixupKind kind = FixupKind::Absolute64;
  SymbolId symbol;
  std::int64_t addend = 0;
};

// The order matters: from Relocated on a section is written by the loader, and from Writable on by
// the program too.
enum class SectionKind : std::uint8_t {
  Code,
  ReadOnly,
  UnwindTable,
  Note,
  Relocated,  // Constant, but it holds addresses, so it is writable until they are filled in.
  EarlyConstructors,
  Constructors,
  Destructors,
  Writable,
  Zero,  // Writable, and takes no room in a file.
};

struct Section {
  std::string name;
  SectionKind kind = SectionKind::ReadOnly;
  std::string comdat;  // If not empty, a linker takes the sections of that name from one object.
  std::uint32_t alignment = 1;
  bool is_retained = false;  // A linker must keep it though nothing refers to it.
  SymbolId start;
  std::vector<std::uint8_t> bytes;
  std::uint32_t zero_bytes = 0;  // A Zero section has these in place of `bytes`.
  std::vector<Fixup> fixups;

  std::uint32_t size() const { return static_cast<std::uint32_t>(bytes.size()) + zero_bytes; }
};

enum class SymbolKind : std::uint8_t { Function, Data, SectionStart };
enum class Binding : std::uint8_t { Local, Global, Weak, Common };

struct Symbol {
  std::string name;
  SymbolKind kind = SymbolKind::Data;
  Binding binding = Binding::Local;
  ir::Visibility visibility = ir::Visibility::Default;
  SectionId section;  // Absent if the image doesn't define it.
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  Position position;  // For messages.
};

// Every image starts with these. Any of them may be empty.
namespace sections {
inline constexpr SectionId code{0}, read_only{1}, relocated{2}, writable{3}, zero{4};
inline constexpr SectionId stack_maps{5}, unwind_table{6}, exception_tables{7};
inline constexpr SectionId global_roots{8};
}  // namespace sections

struct Image {
  Table<SectionId, Section> sections;
  Table<SymbolId, Symbol> symbols;  // First the module's globals, in order.
};

// Those that some fix-up names.
inline Table<SymbolId, bool> find_used_symbols(const Image& image) {
  Table<SymbolId, bool> is_used(image.symbols.size());
  for (const Section& section : image.sections) {
    for (const Fixup& fixup : section.fixups) is_used[fixup.symbol] = true;
  }
  return is_used;
}

constexpr SymbolId symbol_of(ir::GlobalId global) { return SymbolId{global.index}; }

}  // namespace rootwalk::emit
