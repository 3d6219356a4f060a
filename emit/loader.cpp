// Loading is planned first, as offsets into one block of memory: the code, then the constants, then
// the variables. Then the block is mapped, the sections are copied in, and their holes are filled.
#include "emit/loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <memory>

#include "ir/bits.h"
#include "runtime/format/barriers.h"

namespace rootwalk::emit {
namespace {

constexpr std::uint64_t page_bytes = 4096;
constexpr std::uint64_t stub_bytes = 8;
constexpr std::uint64_t stub_alignment = 16;
constexpr std::uint64_t pointer_bytes = 8;

// Each segment is whole pages with one protection.
enum class Segment : std::uint8_t { Code, Constant, Writable };

Segment segment_of(SectionKind kind) {
  switch (access_to(kind)) {
    case Access::Execute: return Segment::Code;
    case Access::Read:
    case Access::LoaderWrites: return Segment::Constant;
    case Access::ProgramWrites: break;
  }
  return Segment::Writable;
}

// Where everything goes, as offsets. A symbol that may be too far away for 32 bits to reach has a
// *link*: a word of the global offset table (GOT) with its address, and a stub that jumps there.
struct Plan {
  Table<SectionId, std::uint64_t> sections;
  std::map<std::string_view, std::vector<SectionId>> by_name;  // Those of one name lie together.
  Table<SymbolId, std::uint32_t> links;
  std::uint32_t link_count = 0;
  std::uint64_t stubs = 0;
  std::uint64_t got = 0;
  std::uint64_t constants = 0;  // The starts of the second and third segments.
  std::uint64_t writables = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = page_bytes;

  explicit Plan(const Image& image)
      : sections(image.sections.size()), links(image.symbols.size(), no_index) {
    for (const SectionId id : image.sections.ids()) by_name[image.sections[id].name].push_back(id);
    for (const Section& section : image.sections) {
      for (const Fixup& fixup : section.fixups) {
        const bool needs_link =
            fixup.kind == FixupKind::Got || !image.symbols[fixup.symbol].section;
        if (needs_link && links[fixup.symbol] == no_index) links[fixup.symbol] = link_count++;
      }
    }
    stubs = reserve(stub_bytes * link_count, stub_alignment);
    place(image, Segment::Code);
    constants = size;
    got = reserve(pointer_bytes * link_count, pointer_bytes);
    place(image, Segment::Constant);
    writables = size;
    place(image, Segment::Writable);
  }

  std::uint64_t reserve(std::uint64_t bytes, std::uint64_t wanted_alignment) {
    alignment = std::max(alignment, wanted_alignment);
    size = align_up(size, wanted_alignment) + bytes;
    return size - bytes;
  }

  void place(const Image& image, Segment segment) {
    for (const auto& [name, ids] : by_name) {
      for (const SectionId id : ids) {
        const Section& section = image.sections[id];
        if (segment_of(section.kind) != segment) continue;
        // The unwinder reads entries until it meets a length of zero.
        const std::uint64_t terminator = section.kind == SectionKind::UnwindTable ? 4 : 0;
        sections[id] = reserve(section.size() + terminator, section.alignment);
      }
    }
    size = align_up(size, page_bytes);
  }
};

// Carries out a plan, in memory that starts at `base`.
struct Linker {
  const Image& image;
  const Plan& plan;
  std::uint64_t base;
  std::uint8_t* memory;
  Table<SymbolId, std::uint64_t>& addresses;

  std::uint8_t* at(std::uint64_t address) const { return memory + (address - base); }
  template <class T>
  void write(std::uint64_t address, T value) const {
    std::memcpy(at(address), &value, sizeof value);
  }

  LoadedPart between(std::uint64_t begin, std::uint64_t end) const {
    return {base + begin, {memory + begin, memory + end}};
  }
  LoadedPart sections_named(std::string_view name) const {
    const auto found = plan.by_name.find(name);
    if (found == plan.by_name.end()) return {};
    const SectionId last = found->second.back();
    return between(plan.sections[found->second.front()],
                   plan.sections[last] + image.sections[last].size());
  }

  std::uint64_t stub(SymbolId id) const { return base + plan.stubs + stub_bytes * plan.links[id]; }
  std::uint64_t got_entry(SymbolId id) const {
    return base + plan.got + pointer_bytes * plan.links[id];
  }

  // A linker makes up `__start_NAME` and `__stop_NAME` for the two ends of a section, and the C
  // library's start-up code has a `__dso_handle` that stands for the whole file. 0 for any other.
  std::uint64_t linkers_own(std::string_view name) const {
    if (name == "__dso_handle") return base;
    const bool is_start = name.starts_with("__start_");
    if (!is_start && !name.starts_with("__stop_")) return 0;
    const auto found = plan.by_name.find(name.substr(name.find('_', 2) + 1));
    if (found == plan.by_name.end()) return 0;
    const SectionId id = is_start ? found->second.front() : found->second.back();
    return base + plan.sections[id] + (is_start ? 0 : image.sections[id].size());
  }

  // @foo and @"\01foo" are two symbols with one name, so a definition of either is one of both.
  void bind_namesakes() const {
    std::map<std::string_view, SymbolId> undefined;
    for (const SymbolId id : image.symbols.ids()) {
      const Symbol& symbol = image.symbols[id];
      if (!symbol.section && plan.links[id] != no_index) undefined.emplace(symbol.name, id);
    }
    for (const Symbol& symbol : image.symbols) {
      if (!symbol.section || symbol.binding == Binding::Local) continue;
      const auto namesake = undefined.find(symbol.name);
      if (namesake == undefined.end()) continue;
      addresses[namesake->second] = base + plan.sections[symbol.section] + symbol.offset;
    }
  }

  // Finds the symbol's address, and makes its link if it has one.
  void bind(SymbolId id, const Resolver& resolve) const {
    const Symbol& symbol = image.symbols[id];
    if (symbol.section) addresses[id] = base + plan.sections[symbol.section] + symbol.offset;
    if (plan.links[id] == no_index) return;
    if (addresses[id] == 0) addresses[id] = linkers_own(symbol.name);
    if (addresses[id] == 0) addresses[id] = resolve(id);
    if (addresses[id] == 0 && symbol.binding != Binding::Weak) {
      throw Error(symbol.position, fmt::format("unresolved symbol @{}: it is not defined here, in "
                                               "the runtime or in the C library",
                                               symbol.name));
    }
    write(got_entry(id), addresses[id]);
    const std::vector<std::uint8_t>& jump = image.machine.jump_through_memory;
    std::ranges::copy(jump, at(stub(id)));
    const std::uint64_t hole = stub(id) + jump.size();
    write<std::uint32_t>(hole, got_entry(id) - (hole + sizeof(std::uint32_t)));
  }

  void fill(std::uint64_t hole, const Fixup& fixup) const {
    const std::uint64_t absolute = addresses[fixup.symbol] + fixup.addend;
    std::uint64_t value = absolute - hole;
    switch (fixup.kind) {
      case FixupKind::Absolute64: return write(hole, absolute);
      case FixupKind::Relative64: return write(hole, value);
      case FixupKind::Absolute32: value = absolute; break;
      case FixupKind::Relative32: break;
      case FixupKind::ThreadOffset:
        throw Error(image.symbols[fixup.symbol].position,
                    "unsupported: a thread-local variable in a program that is not linked");
      case FixupKind::Got: value = got_entry(fixup.symbol) + fixup.addend - hole; break;
      case FixupKind::Call:
        if (!fits_immediate(value)) value = stub(fixup.symbol) + fixup.addend - hole;
        break;
    }
    if (!fits_immediate(value)) {
      const Symbol& symbol = image.symbols[fixup.symbol];
      throw Error(
          symbol.position,
          fmt::format("the address of @{} is used where 32 bits can't hold it", symbol.name));
    }
    write<std::uint32_t>(hole, value);
  }

  void load(SectionId id) const {
    const Section& section = image.sections[id];
    const std::uint64_t start = base + plan.sections[id];
    std::ranges::copy(section.bytes, at(start));
    for (const Fixup& fixup : section.fixups) fill(start + fixup.offset, fixup);
  }

  // Appends what the sections with one stem list, such as `.init_array` and `.init_array.200`. They
  // go by the priority that ends their names, and those with none come last. Sections with the
  // `old_stem`, such as `.ctors`, join them, but count their priorities and entries backward.
  void list_procedures(std::string_view new_stem, std::string_view old_stem,
                       std::vector<std::uint64_t>& result) const {
    constexpr std::int64_t last_priority = 65535;
    std::vector<std::pair<std::int64_t, SectionId>> lists;
    for (const SectionId id : image.sections.ids()) {
      const std::string_view name = image.sections[id].name;
      const std::string_view stem = name.substr(0, name.find('.', 1));
      if (stem != new_stem && stem != old_stem) continue;
      std::int64_t priority = INT64_MAX;
      if (std::uint32_t number = 0; stem != name) {
        std::from_chars(name.data() + stem.size() + 1, name.data() + name.size(), number);
        priority = stem == new_stem ? number : last_priority - number;
      }
      lists.emplace_back(priority, id);
    }
    std::ranges::sort(lists);
    for (const auto& [priority, id] : lists) {
      const auto added = result.insert(result.end(), image.sections[id].size() / pointer_bytes, 0);
      std::copy_n(memory + plan.sections[id], (result.end() - added) * pointer_bytes,
                  reinterpret_cast<std::uint8_t*>(std::to_address(added)));
      if (!image.sections[id].name.starts_with(new_stem)) std::reverse(added, result.end());
    }
  }
};

}  // namespace

LoadedImage load(const Image& image, const Allocator& allocate, const Resolver& resolve) {
  const Plan plan(image);
  const Block block = allocate(plan.size, plan.alignment);
  LoadedImage loaded{.addresses = Table<SymbolId, std::uint64_t>(image.symbols.size())};
  const Linker linker{image, plan, block.address, block.bytes, loaded.addresses};
  linker.bind_namesakes();
  for (const SymbolId id : image.symbols.ids()) linker.bind(id, resolve);
  for (const SectionId id : image.sections.ids()) linker.load(id);

  loaded.code = linker.between(0, plan.constants);
  loaded.constants = linker.between(plan.constants, plan.writables);
  loaded.writables = linker.between(plan.writables, plan.size);
  for (const SymbolId id : image.symbols.ids()) {
    const Symbol& symbol = image.symbols[id];
    if (!symbol.section || symbol.kind == SymbolKind::SectionStart) continue;
    const bool is_function = symbol.kind == SymbolKind::Function;
    (is_function ? loaded.functions : loaded.variables)
        .push_back({symbol.name, loaded.addresses[id], symbol.size});
    const bool may_be_main = loaded.main == 0 || symbol.binding != Binding::Local;
    if (is_function && symbol.name == "main" && may_be_main) loaded.main = loaded.addresses[id];
  }
  loaded.stack_maps = linker.sections_named(image.sections[sections::stack_maps].name);
  loaded.global_roots = linker.sections_named(image.sections[sections::global_roots].name);
  loaded.barrier_notes = linker.sections_named(barriers::note_section);
  for (const SectionId id : image.sections.ids()) {
    if (image.sections[id].kind != SectionKind::UnwindTable) continue;
    loaded.unwind_tables.push_back(
        linker.between(plan.sections[id], plan.sections[id] + image.sections[id].size()));
  }
  linker.list_procedures(".preinit_array", {}, loaded.constructors);
  linker.list_procedures(".init_array", ".ctors", loaded.constructors);
  linker.list_procedures(".fini_array", ".dtors", loaded.destructors);
  return loaded;
}

}  // namespace rootwalk::emit
