// Writes an image as an ELF object file.
//
// The file is a header, the bytes of each section, and last a table of the sections' headers. The
// symbols, their names and each section's fix-ups (ELF's *relocations*) are further sections.
// runtime/format/elf.h has the layouts. The numbers that it gives to the machine and to each type
// of relocation are x86-64's.
#include <algorithm>
#include <cstring>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "emit/image.h"
#include "ir/bits.h"
#include "runtime/format/elf.h"

namespace rootwalk::emit {
namespace {

// Offsets in the file needn't be as aligned as addresses are.
constexpr std::uint64_t most_file_alignment = 4096;

elf::SectionType type_of(SectionKind kind) {
  switch (kind) {
    case SectionKind::UnwindTable: return elf::SectionType::UnwindTable;
    case SectionKind::Note: return elf::SectionType::Note;
    case SectionKind::EarlyConstructors: return elf::SectionType::EarlyConstructors;
    case SectionKind::Constructors: return elf::SectionType::Constructors;
    case SectionKind::Destructors: return elf::SectionType::Destructors;
    case SectionKind::ThreadZero:
    case SectionKind::Zero: return elf::SectionType::Zeros;
    case SectionKind::Code:
    case SectionKind::ReadOnly:
    case SectionKind::Relocated:
    case SectionKind::Debugging:
    case SectionKind::ThreadData:
    case SectionKind::Writable: break;
  }
  return elf::SectionType::Bytes;
}

std::uint64_t flags_of(const Section& section) {
  std::uint64_t flags = section.kind == SectionKind::Debugging ? 0 : elf::section_flags::loaded;
  if (section.kind == SectionKind::Code) flags |= elf::section_flags::executable;
  if (is_writable_in_file(section.kind)) flags |= elf::section_flags::writable;
  if (section.kind == SectionKind::ThreadData || section.kind == SectionKind::ThreadZero) {
    flags |= elf::section_flags::per_thread;
  }
  if (section.is_retained) flags |= elf::section_flags::retained;
  if (!section.comdat.empty()) flags |= elf::section_flags::in_group;
  return flags;
}

elf::RelocationType type_of(FixupKind kind) {
  switch (kind) {
    case FixupKind::Absolute32: return elf::RelocationType::Absolute32;
    case FixupKind::Absolute64: return elf::RelocationType::Absolute64;
    case FixupKind::Relative32: return elf::RelocationType::Relative32;
    case FixupKind::Relative64: return elf::RelocationType::Relative64;
    case FixupKind::Call: return elf::RelocationType::Call;
    case FixupKind::ThreadOffset: return elf::RelocationType::ThreadOffset;
    case FixupKind::Got: break;
  }
  return elf::RelocationType::Got;
}

elf::SymbolType type_of(const Symbol& symbol) {
  if (!symbol.section && symbol.kind != SymbolKind::ThreadLocal) return elf::SymbolType::None;
  switch (symbol.kind) {
    case SymbolKind::SectionStart: return elf::SymbolType::Section;
    case SymbolKind::Function: return elf::SymbolType::Function;
    case SymbolKind::ThreadLocal: return elf::SymbolType::ThreadLocal;
    case SymbolKind::Data: break;
  }
  return elf::SymbolType::Data;
}

elf::Binding binding_of(const Symbol& symbol) {
  switch (symbol.binding) {
    case Binding::Local: return elf::Binding::Local;
    case Binding::Weak: return elf::Binding::Weak;
    case Binding::Common:  // Its section number is what marks it.
    case Binding::Global: break;
  }
  return elf::Binding::Global;
}

elf::Visibility visibility_of(const Symbol& symbol) {
  switch (symbol.visibility) {
    case ir::Visibility::Hidden: return elf::Visibility::Hidden;
    case ir::Visibility::Protected: return elf::Visibility::Protected;
    case ir::Visibility::Default: break;
  }
  return elf::Visibility::Default;
}

class ElfWriter {
 public:
  explicit ElfWriter(const Image& image)
      : image_(image),
        section_indices_(image.sections.size()),
        symbol_indices_(image.symbols.size()) {}

  std::string write() {
    reserve();
    file_.resize(sizeof(elf::FileHeader));
    begin_groups();
    for (const SectionId id : image_.sections.ids()) add_contents(id);
    add_section(".note.GNU-stack", {.type = elf::SectionType::Bytes, .alignment = 1}, {});
    const std::uint32_t symbol_table = add_symbol_table();
    // One table holds the names of both symbols and sections, so it is written last.
    const std::uint32_t name_table = add_section(".strtab", {.type = elf::SectionType::Names}, {});
    for (const SectionId id : image_.sections.ids()) add_relocations(id, symbol_table);
    finish_groups(symbol_table);
    headers_[symbol_table].link = name_table;
    headers_[name_table].offset = append(std::as_bytes(std::span(names_)), 1);
    headers_[name_table].size = names_.size();
    add_file_header(name_table);
    return std::move(file_);
  }

 private:
  // A guess at the file's size, which saves copying it as it grows.
  void reserve() {
    constexpr std::size_t for_headers = 4096;
    constexpr std::size_t for_each_symbol = 64;
    std::size_t size = for_headers + for_each_symbol * image_.symbols.size();
    for (const Section& section : image_.sections) {
      size += section.bytes.size() + sizeof(elf::Relocation) * section.fixups.size();
    }
    file_.reserve(size);
  }

  std::uint64_t append(std::span<const std::byte> bytes, std::uint64_t alignment) {
    const std::uint64_t offset =
        align_up(file_.size(), std::clamp<std::uint64_t>(alignment, 1, most_file_alignment));
    file_.resize(offset);
    file_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return offset;
  }

  std::uint32_t add_name(std::string_view name) {
    if (name.empty()) return 0;
    const auto offset = static_cast<std::uint32_t>(names_.size());
    names_.append(name).push_back('\0');
    return offset;
  }

  std::uint32_t add_section(std::string_view name, elf::SectionHeader header,
                            std::span<const std::byte> bytes) {
    if (headers_.size() == elf::first_reserved_section - 1) {
      throw Error("too many sections for an object file");
    }
    header.name = add_name(name);
    header.offset = append(bytes, header.alignment);
    header.size += bytes.size();
    headers_.push_back(header);
    return static_cast<std::uint32_t>(headers_.size()) - 1;
  }

  // A comdat is a section that lists its members, and must come before them.
  void begin_groups() {
    for (const Section& section : image_.sections) {
      if (section.comdat.empty() || groups_.contains(section.comdat)) continue;
      groups_[section.comdat].header = add_section(
          ".group", {.type = elf::SectionType::Group, .alignment = 4, .entry_size = 4}, {});
    }
  }

  void join_group(const Section& section, std::uint32_t index) {
    if (!section.comdat.empty()) groups_[section.comdat].words.push_back(index);
  }

  void finish_groups(std::uint32_t symbol_table) {
    for (const auto& [name, group] : groups_) {
      const std::span<const std::byte> bytes = std::as_bytes(std::span(group.words));
      headers_[group.header].link = symbol_table;
      headers_[group.header].offset = append(bytes, 4);
      headers_[group.header].size = bytes.size();
    }
  }

  void add_contents(SectionId id) {
    const Section& section = image_.sections[id];
    if (section.size() == 0 && sections::is_standard(id)) return;
    section_indices_[id] = add_section(section.name,
                                       {.type = type_of(section.kind),
                                        .flags = flags_of(section),
                                        .size = section.zero_bytes,
                                        .alignment = section.alignment},
                                       std::as_bytes(std::span(section.bytes)));
    join_group(section, section_indices_[id]);
  }

  elf::Symbol entry_for(const Symbol& symbol) {
    elf::Symbol entry{.name = add_name(symbol.name),
                      .type = type_of(symbol),
                      .binding = binding_of(symbol),
                      .visibility = visibility_of(symbol),
                      .value = symbol.offset,
                      .size = symbol.size};
    if (symbol.section) entry.section = section_indices_[symbol.section];
    if (symbol.binding == Binding::Common) {
      entry.section = elf::common_section;
      entry.value = image_.sections[symbol.section].alignment;
    }
    return entry;
  }

  // What the image defines or uses, with the local symbols first.
  std::uint32_t add_symbol_table() {
    const Table<SymbolId, bool> is_used = find_used_symbols(image_);
    std::vector<elf::Symbol> entries(1);
    for (const auto& [name, group] : groups_) {  // A group takes its name from a symbol.
      headers_[group.header].info = entries.size();
      elf::Symbol& signature = entries.emplace_back();
      signature.name = add_name(name);
      signature.section = group.header;
    }
    const auto add_symbols = [&](bool local) {
      for (const SymbolId id : image_.symbols.ids()) {
        const Symbol& symbol = image_.symbols[id];
        const bool is_defined = symbol.section && symbol.kind != SymbolKind::SectionStart;
        if ((symbol.binding == Binding::Local) != local || !(is_defined || is_used[id])) continue;
        symbol_indices_[id] = entries.size();
        entries.push_back(entry_for(symbol));
      }
    };
    add_symbols(/*local=*/true);
    const auto first_global = static_cast<std::uint32_t>(entries.size());
    add_symbols(/*local=*/false);
    return add_section(".symtab",
                       {.type = elf::SectionType::Symbols,
                        .info = first_global,
                        .alignment = 8,
                        .entry_size = sizeof(elf::Symbol)},
                       std::as_bytes(std::span(entries)));
  }

  void add_relocations(SectionId id, std::uint32_t symbol_table) {
    const Section& section = image_.sections[id];
    if (section.fixups.empty()) return;
    std::vector<elf::Relocation> entries;
    entries.reserve(section.fixups.size());
    for (const Fixup& fixup : section.fixups) {
      entries.push_back(
          {fixup.offset, type_of(fixup.kind), symbol_indices_[fixup.symbol], fixup.addend});
    }
    const std::uint64_t in_group = flags_of(section) & elf::section_flags::in_group;
    const std::uint32_t index =
        add_section(".rela" + section.name,
                    {.type = elf::SectionType::Relocations,
                     .flags = elf::section_flags::info_is_section | in_group,
                     .link = symbol_table,
                     .info = section_indices_[id],
                     .alignment = 8,
                     .entry_size = sizeof(elf::Relocation)},
                    std::as_bytes(std::span(entries)));
    join_group(section, index);
  }

  void add_file_header(std::uint32_t name_table) {
    // Linkers honour the flag `retained` only in a file that says it is GNU's.
    const elf::FileHeader header{.abi = elf::gnu_abi,
                                 .section_headers = append(std::as_bytes(std::span(headers_)), 8),
                                 .section_count = static_cast<std::uint16_t>(headers_.size()),
                                 .section_names = static_cast<std::uint16_t>(name_table)};
    std::memcpy(file_.data(), &header, sizeof header);
  }

  struct Group {
    std::uint32_t header = 0;
    std::vector<std::uint32_t> words = {elf::comdat_group};
  };

  const Image& image_;
  std::map<std::string_view, Group> groups_;
  std::string file_;
  // Index 0 means "none" in each of ELF's tables.
  std::string names_ = std::string(1, '\0');
  std::vector<elf::SectionHeader> headers_ = std::vector<elf::SectionHeader>(1);
  Table<SectionId, std::uint32_t> section_indices_;
  Table<SymbolId, std::uint32_t> symbol_indices_;
};

}  // namespace

std::string write_elf(const Image& image) { return ElfWriter(image).write(); }

}  // namespace rootwalk::emit
