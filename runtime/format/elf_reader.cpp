#include "runtime/format/elf_reader.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

namespace rootwalk::elf {
namespace {

[[noreturn]] void damaged(const char* what, const char* problem) {
  throw std::runtime_error(std::string("truncated or damaged ELF file: ") + what + ' ' + problem);
}

// Every access to the file goes through here.
Bytes slice(Bytes bytes, std::uint64_t offset, std::uint64_t size, const char* what) {
  if (offset > bytes.size() || size > bytes.size() - offset) damaged(what, "is out of bounds");
  return bytes.subspan(offset, size);
}

template <typename Entry>
Entry entry_of(Bytes table, std::uint32_t index, const char* what) {
  Entry entry;
  std::memcpy(&entry, slice(table, index * sizeof entry, sizeof entry, what).data(), sizeof entry);
  return entry;
}

std::string_view name_at(Bytes names, std::uint32_t offset) {
  const auto* start = reinterpret_cast<const char*>(slice(names, offset, 1, "a name").data());
  const std::string_view rest(start, names.size() - offset);
  const std::size_t length = rest.find('\0');
  if (length == rest.npos) damaged("a name", "has no end");
  return rest.substr(0, length);
}

FileHeader read_header(Bytes file) {
  if (file.size() < magic.size() || !std::ranges::equal(file.first(magic.size()), magic)) {
    throw std::runtime_error("not an ELF file");
  }
  const auto header = entry_of<FileHeader>(file, 0, "the header");
  if (header.word_class != class_64_bits || header.byte_order != little_endian ||
      (header.machine != x86_64 && header.machine != aarch64)) {
    throw std::runtime_error("unsupported ELF file: it is not for x86-64 or little-endian AArch64");
  }
  return header;
}

}  // namespace

Reader::Reader(Bytes file) : file_(file), header_(read_header(file)) {
  if (header_.section_headers != 0) read_section_headers();

  // If sections could overlap, a small file could make its reader go over the same bytes for hours.
  std::uint64_t total_size = 0;
  for (std::size_t number = 1; number < sections_.size(); ++number) {
    const Bytes bytes = contents(sections_[number]);
    total_size += bytes.size();
    if (total_size > file_.size()) damaged("a section", "overlaps another");
    if (sections_[number].type == SectionType::LargeSectionNumbers) large_section_numbers_ = bytes;
  }
}

void Reader::read_section_headers() {
  if (header_.section_header_size != sizeof(SectionHeader)) {
    damaged("a section header", "has a wrong size");
  }
  const char* what = "the section table";
  const std::uint64_t start = header_.section_headers;
  const Bytes table = slice(file_, start, file_.size() - start, what);

  // Numbers too large for the file's header are kept in the first section header.
  const auto first = entry_of<SectionHeader>(table, 0, what);
  const std::uint64_t count = header_.section_count != 0 ? header_.section_count : first.size;
  section_names_ =
      header_.section_names != large_section_number ? header_.section_names : first.link;
  for (std::uint32_t number = 0; number < count; ++number) {
    sections_.push_back(entry_of<SectionHeader>(table, number, what));
  }
}

const SectionHeader& Reader::section_at(std::uint32_t number) const {
  if (number >= sections_.size()) damaged("a section number", "is out of bounds");
  return sections_[number];
}

const SectionHeader* Reader::first_section_of(SectionType type) const {
  const auto found = std::ranges::find(sections_, type, &SectionHeader::type);
  return found != sections_.end() ? &*found : nullptr;
}

std::vector<std::uint32_t> Reader::sections_named(std::string_view name) const {
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t number = 1; number < sections_.size(); ++number) {
    const Bytes names = contents(section_at(section_names_));
    if (name_at(names, sections_[number].name) == name) numbers.push_back(number);
  }
  return numbers;
}

Bytes Reader::contents(const SectionHeader& section) const {
  if (section.type == SectionType::Zeros) return {};
  return slice(file_, section.offset, section.size, "a section");
}

NamedSymbol Reader::symbol_at(const SectionHeader& table, std::uint32_t index) const {
  const auto symbol = entry_of<Symbol>(contents(table), index, "a symbol");
  std::uint32_t section = is_linked() ? 0 : symbol.section;
  if (section == large_section_number) {
    section = entry_of<std::uint32_t>(large_section_numbers_, index, "a symbol's section");
  }
  const Bytes names = contents(section_at(table.link));
  return {name_at(names, symbol.name), {section, symbol.value}, symbol.size};
}

std::vector<NamedSymbol> Reader::symbols(SymbolType type) const {
  // A stripped file still has the symbols that the system's loader needs.
  const SectionHeader* table = first_section_of(SectionType::Symbols);
  return table ? symbols_in(table, type) : exported_symbols(type);
}

std::vector<NamedSymbol> Reader::exported_symbols(SymbolType type) const {
  return symbols_in(first_section_of(SectionType::DynamicSymbols), type);
}

std::vector<NamedSymbol> Reader::symbols_in(const SectionHeader* table, SymbolType type) const {
  if (!table) return {};
  std::vector<NamedSymbol> symbols;
  const Bytes entries = contents(*table);
  for (std::uint32_t index = 0; index < entries.size() / sizeof(Symbol); ++index) {
    const auto symbol = entry_of<Symbol>(entries, index, "a symbol");
    if (symbol.type == type && symbol.section != undefined_section) {
      symbols.push_back(symbol_at(*table, index));
    }
  }
  std::ranges::sort(symbols, {}, &NamedSymbol::address);
  return symbols;
}

std::vector<Relocation> Reader::relocations(const SectionHeader& table) const {
  const Bytes entries = contents(table);
  std::vector<Relocation> relocations(entries.size() / sizeof(Relocation));
  for (std::uint32_t index = 0; index < relocations.size(); ++index) {
    relocations[index] = entry_of<Relocation>(entries, index, "a relocation");
  }
  return relocations;
}

NamedSymbol Reader::symbol_of(const SectionHeader& table, const Relocation& relocation) const {
  return symbol_at(section_at(table.link), relocation.symbol);
}

}  // namespace rootwalk::elf
