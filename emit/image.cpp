#include "emit/image.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/bits.h"
#include "runtime/format/elf.h"

namespace rootwalk::emit {
namespace {

Binding binding_of(const ir::Global& global) {
  switch (global.linkage) {
    case ir::Linkage::External:
    case ir::Linkage::AvailableExternally: return Binding::Global;
    case ir::Linkage::Weak:
    case ir::Linkage::WeakOdr:
    case ir::Linkage::ExternWeak: return Binding::Weak;
    case ir::Linkage::Common: return global.is_thread_local ? Binding::Weak : Binding::Common;
    case ir::Linkage::Internal:
    case ir::Linkage::Private:
    case ir::Linkage::Appending: break;
  }
  return Binding::Local;
}

SymbolKind kind_of(const ir::Global& global) {
  if (global.is_thread_local) return SymbolKind::ThreadLocal;
  return global.kind == ir::GlobalKind::Function ? SymbolKind::Function : SymbolKind::Data;
}

// A leading \01 tells LLVM to use the rest of the name as it is, which on ELF it would anyway.
std::string linker_name(const std::string& name) {
  return name.starts_with('\1') ? name.substr(1) : name;
}

}  // namespace

Table<SymbolId, bool> find_used_symbols(const Image& image) {
  Table<SymbolId, bool> is_used(image.symbols.size());
  for (const Section& section : image.sections) {
    for (const Fixup& fixup : section.fixups) is_used[fixup.symbol] = true;
  }
  return is_used;
}

ImageBuilder::ImageBuilder(const ir::Module& module, MachineBytes machine) : module_(module) {
  image_.machine = std::move(machine);
  image_.symbols.reserve(module.globals.size() + 16);
  for (const ir::Global& global : module.globals) {
    image_.symbols.add({.name = linker_name(global.name),
                        .kind = kind_of(global),
                        .binding = binding_of(global),
                        .visibility = global.visibility,
                        .position = global.position});
  }
  // In the order of the ids in `sections`.
  add_section(".text", SectionKind::Code);
  add_section(".rodata", SectionKind::ReadOnly);
  add_section(".data.rel.ro", SectionKind::Relocated);
  add_section(".data", SectionKind::Writable);
  add_section(".bss", SectionKind::Zero);
  add_section(std::string(elf::stack_map_section), SectionKind::Relocated);
  add_section(".eh_frame", SectionKind::UnwindTable);
  add_section(".gcc_except_table", SectionKind::ReadOnly);
  add_section(".data.rel.ro.rootwalk", SectionKind::Relocated);
}

SectionId ImageBuilder::add_section(std::string name, SectionKind kind, std::string comdat) {
  const SectionId id{image_.sections.size()};
  const SymbolId start = image_.symbols.add({.kind = SymbolKind::SectionStart, .section = id});
  sections_by_name_.emplace(std::pair(name, comdat), id);
  return image_.sections.add(
      {.name = std::move(name), .kind = kind, .comdat = std::move(comdat), .start = start});
}

SectionId ImageBuilder::find_or_add_section(const std::string& name, SectionKind kind,
                                            const std::string& comdat) {
  const auto found = sections_by_name_.find({name, comdat});
  return found != sections_by_name_.end() ? found->second : add_section(name, kind, comdat);
}

SectionId ImageBuilder::section_for(const ir::Global& global, SectionId usual, SectionKind kind,
                                    const std::string& comdat) {
  const std::string& name = global.section;
  if (name.empty()) return usual;
  const SectionId id = find_or_add_section(name, kind, comdat);
  const bool is_a_table = sections::is_standard(id) && !sections::is_plain(id);
  if (id == usual || (image_.sections[id].kind == kind && !is_a_table)) return id;
  // It names one of the plain sections, such as .data, that is not the right one for its contents.
  if (sections::is_plain(id)) return usual;
  throw Error(
      global.position,
      fmt::format("section \"{}\" holds something of another kind than @{}", name, global.name));
}

std::uint32_t ImageBuilder::align(SectionId id, std::uint32_t alignment) {
  Section& section = image_.sections[id];
  section.alignment = std::max(section.alignment, alignment);
  section.zero_bytes = align_up(section.zero_bytes, alignment);
  writer(id).align(alignment, section.kind == SectionKind::Code ? image_.machine.trap : 0);
  return section.size();
}

void ImageBuilder::define(SymbolId id, SectionId section, std::uint32_t offset,
                          std::uint32_t size) {
  Symbol& symbol = image_.symbols[id];
  symbol.section = section;
  symbol.offset = offset;
  symbol.size = size;
}

SymbolId ImageBuilder::external_symbol(std::string_view name, Position user, Binding binding) {
  const auto found = external_symbols_.find(name);
  if (found != external_symbols_.end()) return found->second;
  const ir::GlobalId global = module_.find_global(name);
  const bool is_visible = global && image_.symbols[symbol_of(global)].binding != Binding::Local;
  const SymbolId symbol = is_visible ? symbol_of(global)
                                     : image_.symbols.add({.name = std::string(name),
                                                           .kind = SymbolKind::Function,
                                                           .binding = binding,
                                                           .position = user});
  external_symbols_.emplace(name, symbol);
  return symbol;
}

SymbolId ImageBuilder::symbol_for(const machine::Symbol& symbol, Position user) {
  if (symbol.global) return symbol_of(symbol.global);
  return external_symbol(symbol.library_name, user,
                         symbol.is_weak ? Binding::Weak : Binding::Global);
}

void ImageBuilder::append_hole(SectionId id, FixupKind kind, SymbolAddress target) {
  ByteWriter out = writer(id);
  image_.sections[id].fixups.push_back({out.offset(), kind, target.symbol, target.addend});
  out.u32(0);
  if (kind == FixupKind::Absolute64 || kind == FixupKind::Relative64) out.u32(0);
}

SymbolAddress ImageBuilder::pointer_to(SymbolAddress target) {
  const auto [entry, is_new] = pointers_.try_emplace(target);
  if (is_new) {
    entry->second = address(sections::relocated, align(sections::relocated, 8));
    append_hole(sections::relocated, FixupKind::Absolute64, target);
  }
  return entry->second;
}

}  // namespace rootwalk::emit
