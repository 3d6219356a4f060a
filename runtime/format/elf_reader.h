// Reading the sections, symbols and relocations of an ELF file of any kind.
//
//     const Reader reader(bytes);
//     for (const std::uint32_t number : reader.sections_named(".llvm_stackmaps")) {
//       decode(reader.contents(reader.sections()[number]));
//     }
//
// The bytes may come from anywhere, so every offset and count in them is checked before it is used.
// Each function throws std::runtime_error, with a message for the user, if the file is damaged or
// is not ELF for x86-64 or AArch64. Names and contents point into the file's bytes.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/format/elf.h"

namespace rootwalk::elf {

using Bytes = std::span<const std::uint8_t>;

// In an object file every section starts at 0, so an address needs a section to make it unique. In
// a linked file the section is always 0.
struct Address {
  std::uint32_t section = 0;
  std::uint64_t offset = 0;

  auto operator<=>(const Address&) const = default;
};

struct NamedSymbol {
  std::string_view name;
  Address address;
  std::uint64_t size = 0;
};

class Reader {
 public:
  explicit Reader(Bytes file);

  bool is_linked() const { return header_.type != object_file; }
  std::uint16_t machine() const { return header_.machine; }

  std::span<const SectionHeader> sections() const { return sections_; }
  std::vector<std::uint32_t> sections_named(std::string_view name) const;
  Bytes contents(const SectionHeader& section) const;

  // Every function, or every variable, that the file defines, by address.
  std::vector<NamedSymbol> symbols(SymbolType type) const;
  // Only those that a linked file offers to the libraries.
  std::vector<NamedSymbol> exported_symbols(SymbolType type) const;

  // `table` is a section of the type Relocations.
  std::vector<Relocation> relocations(const SectionHeader& table) const;
  NamedSymbol symbol_of(const SectionHeader& table, const Relocation& relocation) const;

 private:
  void read_section_headers();
  const SectionHeader& section_at(std::uint32_t number) const;
  const SectionHeader* first_section_of(SectionType type) const;
  std::vector<NamedSymbol> symbols_in(const SectionHeader* table, SymbolType type) const;
  NamedSymbol symbol_at(const SectionHeader& table, std::uint32_t index) const;

  Bytes file_;
  FileHeader header_;
  std::vector<SectionHeader> sections_;
  std::uint32_t section_names_ = 0;
  Bytes large_section_numbers_;
};

}  // namespace rootwalk::elf
