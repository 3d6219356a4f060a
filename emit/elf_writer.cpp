#include "emit/elf_writer.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "emit/bytes.h"

namespace rootwalk::emit {
namespace {

// Offsets in the file needn't be as aligned as addresses are.
constexpr std::uint64_t most_file_alignment = 4096;

Elf64_Word type_of(SectionKind kind) {
  switch (kind) {
    case SectionKind::UnwindTable: return SHT_X86_64_UNWIND;
    case SectionKind::Constructors: return SHT_INIT_ARRAY;
    case SectionKind::Destructors: return SHT_FINI_ARRAY;
    case SectionKind::Zero: return SHT_NOBITS;
    default: return SHT_PROGBITS;
  }
}

Elf64_Xword flags_of(const Section& section) {
  Elf64_Xword flags = SHF_ALLOC;
  if (section.kind == SectionKind::Code) flags |= SHF_EXECINSTR;
  if (section.kind >= SectionKind::Relocated) flags |= SHF_WRITE;
  if (section.is_retained) flags |= SHF_GNU_RETAIN;
  return flags;
}

Elf64_Word type_of(FixupKind kind) {
  switch (kind) {
    case FixupKind::Absolute32: return R_X86_64_32;
    case FixupKind::Absolute64: return R_X86_64_64;
    case FixupKind::Relative32: return R_X86_64_PC32;
    case FixupKind::Relative64: return R_X86_64_PC64;
    case FixupKind::Call: return R_X86_64_PLT32;
    case FixupKind::Got: break;
  }
  return R_X86_64_REX_GOTPCRELX;  // A linker may turn the load into a `lea`.
}

unsigned char info_of(const Symbol& symbol) {
  unsigned binding = symbol.binding == Binding::Local ? STB_LOCAL : STB_GLOBAL;
  if (symbol.binding == Binding::Weak) binding = STB_WEAK;
  unsigned type = symbol.kind == SymbolKind::Function ? STT_FUNC : STT_OBJECT;
  if (symbol.kind == SymbolKind::SectionStart) type = STT_SECTION;
  return ELF64_ST_INFO(binding, symbol.section ? type : STT_NOTYPE);
}

unsigned char visibility_of(const Symbol& symbol) {
  if (symbol.visibility == ir::Visibility::Default) return STV_DEFAULT;
  return symbol.visibility == ir::Visibility::Hidden ? STV_HIDDEN : STV_PROTECTED;
}

class ElfWriter {
 public:
  explicit ElfWriter(const Image& image)
      : image_(image),
        section_indices_(image.sections.size()),
        symbol_indices_(image.symbols.size()) {}

  std::string write() {
    reserve();
    file_.resize(sizeof(Elf64_Ehdr));
    for (const SectionId id : image_.sections.ids()) add_contents(id);
    add_section(".note.GNU-stack", {.sh_type = SHT_PROGBITS, .sh_addralign = 1}, {});
    const Elf64_Word symbol_table = add_symbol_table();
    // One table holds the names of both symbols and sections, so it is written last.
    const Elf64_Word name_table = add_section(".strtab", {.sh_type = SHT_STRTAB}, {});
    for (const SectionId id : image_.sections.ids()) add_relocations(id, symbol_table);
    headers_[symbol_table].sh_link = name_table;
    headers_[name_table].sh_offset = append(std::as_bytes(std::span(names_)), 1);
    headers_[name_table].sh_size = names_.size();
    add_file_header(name_table);
    return std::move(file_);
  }

 private:
  void reserve() {
    std::size_t size = 4096 + 64 * image_.symbols.size();
    for (const Section& section : image_.sections) {
      size += section.bytes.size() + sizeof(Elf64_Rela) * section.fixups.size();
    }
    file_.reserve(size);
  }

  Elf64_Off append(std::span<const std::byte> bytes, std::uint64_t alignment) {
    const Elf64_Off offset =
        align_up(file_.size(), std::clamp<std::uint64_t>(alignment, 1, most_file_alignment));
    file_.resize(offset);
    file_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return offset;
  }

  Elf64_Word add_name(std::string_view name) {
    if (name.empty()) return 0;
    const auto offset = static_cast<Elf64_Word>(names_.size());
    names_.append(name).push_back('\0');
    return offset;
  }

  Elf64_Word add_section(std::string_view name, Elf64_Shdr header,
                         std::span<const std::byte> bytes) {
    if (headers_.size() == SHN_LORESERVE - 1) throw Error("too many sections for an object file");
    header.sh_name = add_name(name);
    header.sh_offset = append(bytes, header.sh_addralign);
    header.sh_size += bytes.size();
    headers_.push_back(header);
    return static_cast<Elf64_Word>(headers_.size()) - 1;
  }

  void add_contents(SectionId id) {
    const Section& section = image_.sections[id];
    if (section.size() == 0) return;
    section_indices_[id] = add_section(section.name,
                                       {.sh_type = type_of(section.kind),
                                        .sh_flags = flags_of(section),
                                        .sh_size = section.zero_bytes,
                                        .sh_addralign = section.alignment},
                                       std::as_bytes(std::span(section.bytes)));
  }

  Elf64_Sym entry_for(const Symbol& symbol) {
    Elf64_Sym entry{.st_name = add_name(symbol.name),
                    .st_info = info_of(symbol),
                    .st_other = visibility_of(symbol),
                    .st_value = symbol.offset,
                    .st_size = symbol.size};
    if (symbol.section) entry.st_shndx = section_indices_[symbol.section];
    if (symbol.binding == Binding::Common) {
      entry.st_shndx = SHN_COMMON;
      entry.st_value = image_.sections[symbol.section].alignment;
    }
    return entry;
  }

  // What the image defines or uses, with the local symbols first.
  Elf64_Word add_symbol_table() {
    Table<SymbolId, bool> is_used(image_.symbols.size());
    for (const Section& section : image_.sections) {
      for (const Fixup& fixup : section.fixups) is_used[fixup.symbol] = true;
    }
    std::vector<Elf64_Sym> entries(1);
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
    const auto first_global = static_cast<Elf64_Word>(entries.size());
    add_symbols(/*local=*/false);
    return add_section(".symtab",
                       {.sh_type = SHT_SYMTAB,
                        .sh_info = first_global,
                        .sh_addralign = 8,
                        .sh_entsize = sizeof(Elf64_Sym)},
                       std::as_bytes(std::span(entries)));
  }

  void add_relocations(SectionId id, Elf64_Word symbol_table) {
    const Section& section = image_.sections[id];
    if (section.fixups.empty()) return;
    std::vector<Elf64_Rela> entries;
    entries.reserve(section.fixups.size());
    for (const Fixup& fixup : section.fixups) {
      entries.push_back({fixup.offset,
                         ELF64_R_INFO(symbol_indices_[fixup.symbol], type_of(fixup.kind)),
                         fixup.addend});
    }
    add_section(".rela" + section.name,
                {.sh_type = SHT_RELA,
                 .sh_flags = SHF_INFO_LINK,
                 .sh_link = symbol_table,
                 .sh_info = section_indices_[id],
                 .sh_addralign = 8,
                 .sh_entsize = sizeof(Elf64_Rela)},
                std::as_bytes(std::span(entries)));
  }

  void add_file_header(Elf64_Word name_table) {
    const Elf64_Ehdr header{// Linkers honour SHF_GNU_RETAIN only in a file that says it is GNU's.
                            .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                        EV_CURRENT, ELFOSABI_GNU},
                            .e_type = ET_REL,
                            .e_machine = EM_X86_64,
                            .e_version = EV_CURRENT,
                            .e_shoff = append(std::as_bytes(std::span(headers_)), 8),
                            .e_ehsize = sizeof(Elf64_Ehdr),
                            .e_shentsize = sizeof(Elf64_Shdr),
                            .e_shnum = static_cast<Elf64_Half>(headers_.size()),
                            .e_shstrndx = static_cast<Elf64_Half>(name_table)};
    std::memcpy(file_.data(), &header, sizeof header);
  }

  const Image& image_;
  std::string file_;
  // Index 0 means "none" in each of ELF's tables.
  std::string names_ = std::string(1, '\0');
  std::vector<Elf64_Shdr> headers_ = std::vector<Elf64_Shdr>(1);
  Table<SectionId, Elf64_Word> section_indices_;
  Table<SymbolId, Elf64_Xword> symbol_indices_;
};

}  // namespace

std::string write_elf(const Image& image) { return ElfWriter(image).write(); }

}  // namespace rootwalk::emit
