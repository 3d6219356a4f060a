// The parts of the ELF format that x86-64 object files use, for both the writer and the reader.
//
// A file is a header, the contents of its sections, and a table of section headers. Some sections
// are tables themselves: of names, of symbols, or of relocations. Not every system has an <elf.h>,
// so the layouts are given here, each with the name that the ELF specification has for it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace rootwalk::elf {

static_assert(std::endian::native == std::endian::little, "these structs are copied byte for byte");

inline constexpr std::array<std::uint8_t, 4> magic = {0x7F, 'E', 'L', 'F'};
inline constexpr std::uint8_t class_64_bits = 2;
inline constexpr std::uint8_t little_endian = 1;
inline constexpr std::uint8_t gnu_abi = 3;
inline constexpr std::uint16_t object_file = 1;  // ET_REL; the other types of file are linked.
inline constexpr std::uint16_t x86_64 = 62;
inline constexpr std::uint16_t aarch64 = 183;  // Its files are only read.

inline constexpr std::string_view stack_map_section = ".llvm_stackmaps";

// Section numbers from `first_reserved_section` up have special meanings.
inline constexpr std::uint16_t undefined_section = 0;
inline constexpr std::uint16_t first_reserved_section = 0xFF00;
inline constexpr std::uint16_t common_section = 0xFFF2;
inline constexpr std::uint16_t large_section_number = 0xFFFF;  // The real number is kept elsewhere.

enum class SectionType : std::uint32_t {  // SHT_*
  None = 0,
  Bytes = 1,
  Symbols = 2,
  Names = 3,
  Relocations = 4,
  Note = 7,
  Zeros = 8,  // Takes no room in the file.
  DynamicSymbols = 11,
  Constructors = 14,
  Destructors = 15,
  EarlyConstructors = 16,
  Group = 17,                // Flags, and then the numbers of the sections in it.
  LargeSectionNumbers = 18,  // One for each symbol.
  UnwindTable = 0x70000001,
};

namespace section_flags {  // SHF_*
inline constexpr std::uint64_t writable = 0x1;
inline constexpr std::uint64_t loaded = 0x2;
inline constexpr std::uint64_t executable = 0x4;
inline constexpr std::uint64_t info_is_section = 0x40;
inline constexpr std::uint64_t in_group = 0x200;
inline constexpr std::uint64_t per_thread = 0x400;
inline constexpr std::uint64_t retained = 0x200000;
}  // namespace section_flags

inline constexpr std::uint32_t comdat_group = 1;  // GRP_COMDAT

struct SectionHeader {     // Elf64_Shdr
  std::uint32_t name = 0;  // An offset into the table of section names.
  SectionType type = SectionType::None;
  std::uint64_t flags = 0;
  std::uint64_t address = 0;
  std::uint64_t offset = 0;  // In the file.
  std::uint64_t size = 0;
  std::uint32_t link = 0;  // For symbols, the section of their names; for relocations, of symbols.
  std::uint32_t info = 0;  // For symbols, the first global; for relocations, the section to fill.
  std::uint64_t alignment = 0;
  std::uint64_t entry_size = 0;
};

struct FileHeader {  // Elf64_Ehdr
  std::array<std::uint8_t, 4> magic = elf::magic;
  std::uint8_t word_class = class_64_bits;
  std::uint8_t byte_order = little_endian;
  std::uint8_t header_version = 1;
  std::uint8_t abi = 0;
  std::array<std::uint8_t, 8> padding{};
  std::uint16_t type = object_file;
  std::uint16_t machine = x86_64;
  std::uint32_t version = 1;
  std::uint64_t entry_point = 0;
  std::uint64_t segment_headers = 0;
  std::uint64_t section_headers = 0;  // An offset in the file.
  std::uint32_t flags = 0;
  std::uint16_t size = sizeof(FileHeader);
  std::uint16_t segment_header_size = 0;
  std::uint16_t segment_count = 0;
  std::uint16_t section_header_size = sizeof(SectionHeader);
  std::uint16_t section_count = 0;
  std::uint16_t section_names = 0;  // The number of the section that holds them.
};

enum class SymbolType : std::uint8_t {
  None = 0,
  Data = 1,
  Function = 2,
  Section = 3,
  ThreadLocal = 6
};  // STT_*
enum class Binding : std::uint8_t { Local = 0, Global = 1, Weak = 2 };            // STB_*
enum class Visibility : std::uint8_t { Default = 0, Hidden = 2, Protected = 3 };  // STV_*

struct Symbol {  // Elf64_Sym
  std::uint32_t name = 0;
  SymbolType type : 4 = SymbolType::None;
  Binding binding : 4 = Binding::Local;
  Visibility visibility = Visibility::Default;
  std::uint16_t section = undefined_section;
  std::uint64_t value = 0;  // An address, or in an object file an offset into the section.
  std::uint64_t size = 0;
};

enum class RelocationType : std::uint32_t {
  None = 0,
  Absolute64 = 1,     // R_X86_64_64
  Relative32 = 2,     // R_X86_64_PC32
  Call = 4,           // R_X86_64_PLT32
  Copy = 5,           // R_X86_64_COPY: the loader copies a library's variable here.
  LoadAddress = 8,    // R_X86_64_RELATIVE: the addend plus the address that the file is loaded at.
  Absolute32 = 10,    // R_X86_64_32
  ThreadOffset = 22,  // R_X86_64_GOTTPOFF
  Relative64 = 24,    // R_X86_64_PC64
  Got = 42,           // R_X86_64_REX_GOTPCRELX: a linker may turn the load into a `lea`.
  ArmAbsolute64 = 257,    // R_AARCH64_ABS64
  ArmLoadAddress = 1027,  // R_AARCH64_RELATIVE
};

struct Relocation {          // Elf64_Rela
  std::uint64_t offset = 0;  // An address, or in an object file an offset into the section.
  RelocationType type = RelocationType::None;
  std::uint32_t symbol = 0;
  std::int64_t addend = 0;
};

static_assert(sizeof(FileHeader) == 64 && sizeof(SectionHeader) == 64);
static_assert(sizeof(Symbol) == 24 && sizeof(Relocation) == 24);

}  // namespace rootwalk::elf
