// What an object tells our runtime in ELF notes, which need no symbol: the format of its values,
// whether it has write barriers, and the references in its globals, so that the collector finds
// them without a call of `rw_add_root`.
//
// Their table (runtime/format/global_roots.h) lists *runs* of evenly spaced references. An array of
// 100 structs, each a number and then a reference, is one run: from offset 8, 100 times, 16 apart.
#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "emit/image.h"
#include "ir/input.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "runtime/format/barriers.h"
#include "runtime/format/global_roots.h"

namespace rootwalk::emit {
namespace {

using global_roots::Run;

// Finds the references in a type. Each run's `address` counts from the start of the type.
class RunFinder {
 public:
  explicit RunFinder(const ir::Module& module) : module_(module) {}

  const std::vector<Run>& runs_in(ir::GlobalId global) {
    global_ = global;
    const std::vector<Run>& runs = runs_of(module_.globals[global].type);
    count(runs.size());
    return runs;
  }

 private:
  const std::vector<Run>& runs_of(ir::TypeId id) {
    const auto [entry, is_new] = known_.try_emplace(id);
    std::vector<Run>& runs = entry->second;
    const ir::Type& type = module_.types[id];
    if (!is_new || !type.holds_references || type.size == 0) return runs;

    if (type.is_reference()) runs.push_back({0, 1, 8});
    for (std::size_t field = 0; field < type.members.size(); ++field) {
      const std::vector<Run>& inner = runs_of(type.members[field]);
      count(inner.size());
      for (const Run& run : inner) {
        runs.push_back({type.offsets[field] + run.address, run.count, run.stride});
      }
    }
    if (type.element) {
      const auto stride = static_cast<std::uint32_t>(module_.types[type.element].size);
      const Run elements{0, static_cast<std::uint32_t>(type.count), stride};
      for (const Run& inner : runs_of(type.element)) repeat(inner, elements, runs);
    }
    return runs;
  }

  // Adds `inner` for each element of an array. That is one run if no gaps come between, and
  // otherwise a grid, which is listed by its rows or by its columns, whichever are fewer.
  void repeat(Run inner, Run outer, std::vector<Run>& runs) {
    const std::uint64_t start = inner.address;
    if (std::uint64_t{inner.count} * inner.stride == outer.stride) {
      runs.push_back({start, inner.count * outer.count, inner.stride});
      return;
    }
    if (inner.count < outer.count) std::swap(inner, outer);
    count(outer.count);
    for (std::uint64_t line = 0; line < outer.count; ++line) {
      runs.push_back({start + line * outer.stride, inner.count, inner.stride});
    }
  }

  void count(std::size_t more) {
    total_ += more;
    if (total_ <= limits::global_root_runs) return;
    fail_at(module_.globals[global_].position,
            "the references in {} lie too irregularly for the table of global roots, whose limit "
            "is {} runs",
            ir::global_name(module_, global_), limits::global_root_runs);
  }

  const ir::Module& module_;
  std::map<ir::TypeId, std::vector<Run>> known_;
  ir::GlobalId global_;
  std::size_t total_ = 0;
};

// A global that is only declared counts if this module uses it, since whoever compiles its
// definition may make no table. A weak one may not exist at all.
bool may_hold_roots(const ir::Module& module, const ir::Global& global, const Symbol& symbol,
                    bool is_used) {
  if (global.kind != ir::GlobalKind::Variable || global.is_constant) return false;
  const ir::Type& type = module.types[global.type];
  if (!type.holds_references || type.size > limits::data_bytes) return false;
  return symbol.section || (is_used && symbol.binding == Binding::Global);
}

void write_note_header(ByteWriter& out, std::uint32_t type, std::uint32_t size) {
  out.u32(global_roots::note_owner.size() + 1);
  out.u32(size);
  out.u32(type);
  for (const char letter : global_roots::note_owner) out.u8(letter);
  out.u8(0);
  out.align(4);
}

void add_note(ImageBuilder& image, SectionId table, std::uint32_t type, std::size_t entry_size) {
  const SectionId section =
      image.find_or_add_section(std::string(global_roots::note_section), SectionKind::Note);
  image[section].is_retained = true;
  image.align(section, 4);
  ByteWriter out = image.writer(section);
  write_note_header(out, type, sizeof(global_roots::Note));
  image.append_hole(section, FixupKind::Relative32, image.address(table, 0));
  out.u32(image[table].size() / entry_size);
}

// A section for a note, in an image that is otherwise finished.
Section& add_note_section(Image& image, std::string_view name) {
  const SectionId id = image.sections.add({.name = std::string(name),
                                           .kind = SectionKind::Note,
                                           .alignment = 4,
                                           .is_retained = true,
                                           .start = SymbolId{image.symbols.size()}});
  image.symbols.add({.kind = SymbolKind::SectionStart, .section = id});
  return image.sections[id];
}

// Returns the table, whose entries are ThreadLocalRuns.
SectionId add_thread_local_runs(ImageBuilder& image, SymbolId variable, std::span<const Run> runs) {
  const MachineBytes& machine = image.image().machine;
  const SymbolAddress finder = image.address(sections::code, image[sections::code].size());
  image.writer(sections::code).append(machine.load_result);
  image.append_hole(sections::code, FixupKind::ThreadOffset, {variable, -4});  // From its end.
  image.writer(sections::code).u8(machine.return_to_caller);

  const SymbolAddress name = image.address(sections::read_only, image[sections::read_only].size());
  for (const char letter : image[variable].name + '\0')
    image.writer(sections::read_only).u8(letter);

  const SectionId table =
      image.find_or_add_section(".data.rel.ro.rootwalk.threads", SectionKind::Relocated);
  image.align(table, alignof(Run));
  for (const Run& run : runs) {
    image.append_hole(table, FixupKind::Absolute64, finder);
    image.append_hole(table, FixupKind::Absolute64, name);
    ByteWriter out = image.writer(table);
    out.u64(run.address);
    out.u32(run.count);
    out.u32(run.stride);
  }
  return table;
}

}  // namespace

void add_global_roots(const ir::Module& module, ImageBuilder& image) {
  const auto holds_references = [&](const ir::Global& global) {
    return global.kind == ir::GlobalKind::Variable && module.types[global.type].holds_references;
  };
  if (std::ranges::none_of(module.globals, holds_references)) return;

  const Table<SymbolId, bool> is_used = find_used_symbols(image.image());
  RunFinder finder(module);
  SectionId thread_locals;
  for (const ir::GlobalId id : module.globals.ids()) {
    const SymbolId symbol = symbol_of(id);
    if (!may_hold_roots(module, module.globals[id], image[symbol], is_used[symbol])) continue;
    if (module.globals[id].is_thread_local) {
      thread_locals = add_thread_local_runs(image, symbol, finder.runs_in(id));
      continue;
    }
    for (const Run& run : finder.runs_in(id)) {
      image.align(sections::global_roots, alignof(Run));
      image.append_hole(sections::global_roots, FixupKind::Absolute64,
                        {symbol, static_cast<std::int64_t>(run.address)});
      image.writer(sections::global_roots).u32(run.count);
      image.writer(sections::global_roots).u32(run.stride);
    }
  }
  if (image[sections::global_roots].size() != 0) {
    add_note(image, sections::global_roots, global_roots::note_type, sizeof(Run));
  }
  if (thread_locals) {
    constexpr std::size_t entry_size = 2 * sizeof(std::uint64_t) + sizeof(Run);  // On any host.
    add_note(image, thread_locals, global_roots::thread_local_note_type, entry_size);
  }
}

void add_value_format(const runtime::ValueFormat& format, Image& image) {
  if (format == runtime::ValueFormat{}) return;
  ByteWriter out(add_note_section(image, ".note.rootwalk.values").bytes);
  write_note_header(out, runtime::value_format_note_type, sizeof format);
  out.u64(format.tag_bits);
  out.u64(format.number_mask);
  out.u64(format.number_pattern);
}

void add_barrier_note(Image& image, bool has_barriers) {
  // The table's fix-ups are its functions' addresses.
  const bool has_table = image.sections.size() > sections::stack_maps.index;
  const std::vector<Fixup> listed =
      has_table ? image.sections[sections::stack_maps].fixups : std::vector<Fixup>();
  Section& section = add_note_section(image, barriers::note_section);
  ByteWriter out(section.bytes);
  write_note_header(out, barriers::note_type, sizeof(barriers::Note));
  const auto any = std::ranges::find_if(image.symbols, [](const Symbol& symbol) {
    return symbol.section && symbol.kind == SymbolKind::Function;
  });
  if (!listed.empty()) {
    section.fixups.push_back(
        {out.offset(), FixupKind::Relative32, listed[0].symbol, listed[0].addend});
  } else if (!has_barriers && any != image.symbols.end()) {
    section.fixups.push_back(
        {out.offset(), FixupKind::Relative32, image.sections[any->section].start, any->offset});
  }
  out.u32(0);
  out.u32(has_barriers ? 1 : 0);
}

}  // namespace rootwalk::emit
