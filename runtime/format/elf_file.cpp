#include "runtime/format/elf_file.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>

#include "runtime/format/elf.h"

namespace rootwalk::stack_map {
namespace {

using Bytes = std::span<const std::uint8_t>;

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

std::string_view string_at(Bytes strings, std::uint32_t offset) {
  const auto* start = reinterpret_cast<const char*>(slice(strings, offset, 1, "a name").data());
  const std::size_t length = strnlen(start, strings.size() - offset);
  if (length == strings.size() - offset) damaged("a name", "has no end");
  return {start, length};
}

elf::FileHeader read_header(Bytes file) {
  if (file.size() < elf::magic.size() || !std::ranges::equal(file.first<4>(), elf::magic)) {
    throw std::runtime_error("not an ELF file");
  }
  const auto header = entry_of<elf::FileHeader>(file, 0, "the header");
  if (header.word_class != elf::class_64_bits || header.byte_order != elf::little_endian ||
      header.machine != elf::x86_64) {
    throw std::runtime_error("unsupported ELF file: it is not for x86-64");
  }
  return header;
}

// What a relocation makes an address field point to.
struct Target {
  std::uint64_t address = 0;
  std::uint32_t section = 0;
  std::string_view name;  // If it points right at a named symbol.
};

class ElfReader {
 public:
  explicit ElfReader(Bytes file) : file_(file), header_(read_header(file)) {
    read_section_headers();
    read_functions();
  }

  ElfFile outline() && { return std::move(result_); }

  ElfFile everything() && {
    for (const ElfSection& section : result_.sections) {
      result_.bytes.insert(result_.bytes.end(), section.bytes.begin(), section.bytes.end());
    }
    result_.tables = steps::decode_stack_map(result_.bytes, &result_.fields);
    for (const elf::SectionHeader& section : sections_) {
      if (section.type == elf::SectionType::Relocations) read_relocations(section);
    }
    result_.function_names.resize(result_.tables.size());
    for (const steps::StackMapField& field : result_.fields) {
      if (field.part == steps::StackMapPart::Function && field.name == "address") resolve(field);
    }
    return std::move(result_);
  }

 private:
  bool is_linked() const { return header_.type != elf::object_file; }

  const elf::SectionHeader& section_at(std::uint32_t index) const {
    if (index >= sections_.size()) damaged("a section number", "is out of bounds");
    return sections_[index];
  }

  Bytes contents(const elf::SectionHeader& section) const {
    if (section.type == elf::SectionType::Zeros) return {};
    return slice(file_, section.offset, section.size, "a section");
  }

  void read_section_headers() {
    if (header_.section_headers == 0) return;
    if (header_.section_header_size != sizeof(elf::SectionHeader))
      damaged("a section header", "has a wrong size");
    const char* what = "the section table";
    const Bytes table =
        slice(file_, header_.section_headers, file_.size() - header_.section_headers, what);

    // Numbers too large for the file's header are kept in the first section header.
    const auto first = entry_of<elf::SectionHeader>(table, 0, what);
    const std::uint64_t count = header_.section_count != 0 ? header_.section_count : first.size;
    const std::uint32_t names =
        header_.section_names == elf::large_section_number ? first.link : header_.section_names;
    for (std::uint32_t i = 0; i < count; ++i)
      sections_.push_back(entry_of<elf::SectionHeader>(table, i, what));

    std::uint64_t total_size = 0;
    for (std::uint32_t i = 1; i < count; ++i) {
      const elf::SectionHeader& section = sections_[i];
      total_size += contents(section).size();
      if (total_size > file_.size()) damaged("a section", "overlaps another");
      if (section.type == elf::SectionType::LargeSectionNumbers)
        large_section_numbers_ = contents(section);
      if (string_at(contents(section_at(names)), section.name) == ".llvm_stackmaps") {
        add_stack_map_section(i);
      }
    }
  }

  void add_stack_map_section(std::uint32_t index) {
    const elf::SectionHeader& section = sections_[index];
    result_.sections.push_back({section.address, contents(section)});
    start_of_section_[index] = stack_map_size_;
    stack_map_size_ += contents(section).size();
  }

  // The section is kept only in an object file, where addresses alone are ambiguous.
  ElfSymbol symbol_of(const elf::SectionHeader& table, std::uint32_t index) const {
    const auto symbol = entry_of<elf::Symbol>(contents(table), index, "a symbol");
    std::uint32_t section = is_linked() ? 0 : symbol.section;
    if (section == elf::large_section_number) {
      section = entry_of<std::uint32_t>(large_section_numbers_, index, "a symbol's section");
    }
    return {string_at(contents(section_at(table.link)), symbol.name), symbol.value, symbol.size,
            section};
  }

  void read_functions() {
    auto table = std::ranges::find(sections_, elf::SectionType::Symbols, &elf::SectionHeader::type);
    if (table == sections_.end())
      table =
          std::ranges::find(sections_, elf::SectionType::DynamicSymbols, &elf::SectionHeader::type);
    if (table == sections_.end()) return;

    const Bytes symbols = contents(*table);
    for (std::uint32_t i = 0; i < symbols.size() / sizeof(elf::Symbol); ++i) {
      const auto symbol = entry_of<elf::Symbol>(symbols, i, "a symbol");
      if (symbol.type == elf::SymbolType::Function && symbol.section != elf::undefined_section) {
        result_.functions.push_back(symbol_of(*table, i));
      }
    }
    std::ranges::sort(result_.functions, {}, place_of);
  }

  static std::pair<std::uint32_t, std::uint64_t> place_of(const ElfSymbol& symbol) {
    return {symbol.section, symbol.address};
  }

  // Where in the stack map bytes a relocation applies. In an object file it gives an offset into
  // the section its table belongs to; in a linked file, an address.
  std::optional<std::uint64_t> offset_of(const elf::SectionHeader& table,
                                         std::uint64_t where) const {
    if (!is_linked()) {
      const auto start = start_of_section_.find(table.info);
      if (start == start_of_section_.end()) return std::nullopt;
      return start->second + where;
    }
    for (const auto& [index, start] : start_of_section_) {
      const std::uint64_t offset = where - sections_[index].address;
      if (offset < sections_[index].size) return start + offset;
    }
    return std::nullopt;
  }

  void read_relocations(const elf::SectionHeader& table) {
    const Bytes entries = contents(table);
    for (std::uint32_t i = 0; i < entries.size() / sizeof(elf::Relocation); ++i) {
      const auto relocation = entry_of<elf::Relocation>(entries, i, "a relocation");
      const auto offset = offset_of(table, relocation.offset);
      if (!offset) continue;
      const auto addend = static_cast<std::uint64_t>(relocation.addend);
      if (relocation.type == elf::RelocationType::LoadAddress) {
        targets_[*offset] = {addend};
      } else if (relocation.type == elf::RelocationType::Absolute64) {
        const ElfSymbol symbol = symbol_of(section_at(table.link), relocation.symbol);
        targets_[*offset] = {symbol.address + addend, symbol.section, addend ? "" : symbol.name};
      }
    }
  }

  void resolve(const steps::StackMapField& field) {
    Function& function = result_.tables[field.table].functions[field.index];
    const auto relocated = targets_.find(field.offset);
    Target target = relocated != targets_.end() ? relocated->second : Target{function.address};
    function.address = target.address;
    if (target.name.empty()) {
      const std::pair place(target.section, target.address);
      const auto symbol = std::ranges::lower_bound(result_.functions, place, {}, place_of);
      if (symbol != result_.functions.end() && place_of(*symbol) == place)
        target.name = symbol->name;
    }
    result_.function_names[field.table].push_back(target.name);
  }

  Bytes file_;
  elf::FileHeader header_;
  std::vector<elf::SectionHeader> sections_;
  Bytes large_section_numbers_;
  std::unordered_map<std::uint32_t, std::uint64_t> start_of_section_;  // In the stack map bytes.
  std::uint64_t stack_map_size_ = 0;
  std::unordered_map<std::uint64_t, Target> targets_;  // By offset in the stack map bytes.
  ElfFile result_;
};

}  // namespace

ElfFile read_elf(Bytes file) { return ElfReader(file).everything(); }

ElfFile read_elf_outline(Bytes file) { return ElfReader(file).outline(); }

}  // namespace rootwalk::stack_map
