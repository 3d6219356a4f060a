// A compiled module, before it is known where in memory it will be.
//
// An image is sections of bytes, symbols that name places in them, and *fix-ups*: holes in the
// bytes that wait for a symbol's address. The ELF writer leaves the holes for a linker to fill, and
// the loader fills them itself, so both run the same code. A call of `puts`, for one, is an opcode
// and a hole of four bytes in the section `.text`, with a fix-up that names the symbol `puts`.
//
// A target encodes the functions. The rest comes from this folder:
//
//     code_tables.h    the stack map, the unwind tables and the line table, which describe the code
//     globals.cpp      the variables, and with notes.cpp, a table of their references
//     elf_writer.cpp   the finished image as an object file
//     loader.h         the finished image in memory, this process's or the simulator's
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "emit/bytes.h"
#include "ir/containers.h"
#include "ir/diagnostic.h"
#include "ir/machine.h"
#include "ir/module.h"
#include "runtime/format/values.h"

namespace rootwalk::emit {

using SectionId = Id<struct SectionTag>;
using SymbolId = Id<struct ImageSymbolTag>;

// An address in the image, or outside it, as a fix-up names it.
struct SymbolAddress {
  SymbolId symbol;
  std::int64_t addend = 0;

  auto operator<=>(const SymbolAddress&) const = default;
};

// What goes in the hole. `target` is the symbol's address plus the addend.
enum class FixupKind : std::uint8_t {
  Absolute32,  // target
  Absolute64,
  Relative32,  // target - the hole's address
  Relative64,
  Call,          // As Relative32, but a stub that jumps to the symbol will do.
  Got,           // As Relative32, to a word that holds the symbol's address.
  ThreadOffset,  // As Got, but the word holds a thread-local's distance from the thread pointer.
};

struct Fixup {
  std::uint32_t offset = 0;
  FixupKind kind = FixupKind::Absolute64;
  SymbolId symbol;
  std::int64_t addend = 0;
};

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
  Zero,        // Writable, and takes no room in a file.
  ThreadData,  // Like the last two, but each thread gets a copy.
  ThreadZero,
  Debugging,  // Stays in the file, for debuggers.
};

// What is done with a section: it is run, only read, or also written.
enum class Access : std::uint8_t { Execute, Read, LoaderWrites, ProgramWrites };

constexpr Access access_to(SectionKind kind) {
  switch (kind) {
    case SectionKind::Code: return Access::Execute;
    case SectionKind::ReadOnly:
    case SectionKind::UnwindTable:
    case SectionKind::Debugging:
    case SectionKind::Note: return Access::Read;
    case SectionKind::Relocated:
    case SectionKind::EarlyConstructors:
    case SectionKind::Constructors:
    case SectionKind::Destructors: return Access::LoaderWrites;
    case SectionKind::Writable:
    case SectionKind::ThreadData:
    case SectionKind::ThreadZero:
    case SectionKind::Zero: break;
  }
  return Access::ProgramWrites;
}

constexpr bool is_writable_in_file(SectionKind kind) {
  return access_to(kind) == Access::LoaderWrites || access_to(kind) == Access::ProgramWrites;
}

struct Section {
  std::string name;
  SectionKind kind = SectionKind::ReadOnly;
  // If not empty, names a group of sections. Several objects may have the group, and a linker keeps
  // the copy of just one.
  std::string comdat;
  std::uint32_t alignment = 1;
  bool is_retained = false;  // A linker must keep it though nothing refers to it.
  SymbolId start;
  std::vector<std::uint8_t> bytes;
  std::uint32_t zero_bytes = 0;  // A section of zeros has these in place of `bytes`.
  std::vector<Fixup> fixups;

  std::uint32_t size() const { return static_cast<std::uint32_t>(bytes.size()) + zero_bytes; }
};

enum class SymbolKind : std::uint8_t { Function, Data, ThreadLocal, SectionStart };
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

// One of the first five, which hold what the module defines, and not a table about it.
constexpr bool is_plain(SectionId id) { return id <= zero; }
constexpr bool is_standard(SectionId id) { return id <= global_roots; }
}  // namespace sections

// The pieces of machine code that an image needs outside its functions. Their shapes suit
// x86-64, the one machine whose images are loaded.
struct MachineBytes {
  std::uint8_t trap = 0;  // Fills the gaps between functions.
  // The start of the loader's stubs: a jump to the address that a word of memory holds. The four
  // bytes that complete it are the distance from its end to the word.
  std::vector<std::uint8_t> jump_through_memory;
  // Likewise, a load of a word into the register for results. With a return, that is a function.
  std::vector<std::uint8_t> load_result;
  std::uint8_t return_to_caller = 0;
};

struct Image {
  MachineBytes machine;
  Table<SectionId, Section> sections;
  Table<SymbolId, Symbol> symbols;  // First the module's globals, in order.
};

// Those that some fix-up names.
Table<SymbolId, bool> find_used_symbols(const Image& image);

constexpr SymbolId symbol_of(ir::GlobalId global) { return SymbolId{global.index}; }

// An image while it is being made. It finds sections and symbols by their names.
class ImageBuilder {
 public:
  // Makes the standard sections and a symbol for each global, none of them defined yet.
  ImageBuilder(const ir::Module& module, MachineBytes machine);

  Section& operator[](SectionId id) { return image_.sections[id]; }
  Symbol& operator[](SymbolId id) { return image_.symbols[id]; }
  // Invalidated by making a section.
  ByteWriter writer(SectionId id) { return ByteWriter(image_.sections[id].bytes); }
  SymbolAddress address(SectionId id, std::uint32_t offset) {
    return {image_.sections[id].start, offset};
  }

  SectionId find_or_add_section(const std::string& name, SectionKind kind,
                                const std::string& comdat = {});
  // The section that a global asks for, or else the usual one for what it holds. One that has to
  // be made is of the kind `kind`.
  SectionId section_for(const ir::Global& global, SectionId usual, SectionKind kind,
                        const std::string& comdat = {});
  // Pads a section to a multiple of `alignment`, and returns its size.
  std::uint32_t align(SectionId id, std::uint32_t alignment);

  void define(SymbolId id, SectionId section, std::uint32_t offset, std::uint32_t size);

  // The symbol that a linker would find by this name. `user` is blamed if it finds none.
  SymbolId external_symbol(std::string_view name, Position user, Binding binding = Binding::Global);
  SymbolId symbol_for(const machine::Symbol& symbol, Position user);

  // Appends a hole of the size that `kind` fills.
  void append_hole(SectionId id, FixupKind kind, SymbolAddress target);
  // A word that holds the target's address, for tables that may hold only relative addresses.
  SymbolAddress pointer_to(SymbolAddress target);

  const Image& image() const { return image_; }
  Image take() { return std::move(image_); }

 private:
  SectionId add_section(std::string name, SectionKind kind, std::string comdat = {});

  const ir::Module& module_;
  Image image_;
  std::map<std::pair<std::string, std::string>, SectionId> sections_by_name_;  // And comdat.
  std::map<std::string, SymbolId, std::less<>> external_symbols_;
  std::map<SymbolAddress, SymbolAddress> pointers_;
};

// In globals.cpp. Adds the module's variables, aliases and lists of constructors. The functions
// must be in the image already, since an alias may name one. Throws if an object file can't express
// an initializer.
void add_globals(const ir::Module& module, ImageBuilder& image);

// In notes.cpp. Adds the table that tells the collector which variables hold references, if
// any does. The code and the variables must be in the image already.
void add_global_roots(const ir::Module& module, ImageBuilder& image);
// Likewise for --tag-bits and --numbers. Adds nothing for the default format, so an object that was
// made without those options can be linked into any program. The image may be empty.
void add_value_format(const runtime::ValueFormat& format, Image& image);

// Likewise for write barriers. With `has_barriers`, the object asks for the generational collector,
// and vouches for its own stack map table. Without, it says that it must not run on that collector,
// which an object that has a table need not say.
void add_barrier_note(Image& image, bool has_barriers);

// In elf_writer.cpp. The bytes of an object file, for the system's linker. It links into a
// position-independent executable without text relocations, and keeps its stack maps under
// `--gc-sections`.
std::string write_elf(const Image& image);

}  // namespace rootwalk::emit
