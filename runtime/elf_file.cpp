#include "runtime/elf_file.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "runtime/format/dwarf.h"
#include "runtime/format/elf_reader.h"

namespace rootwalk::stack_map {
namespace {

// For each stack map section, by its number, where it starts among the joined bytes.
using SectionStarts = std::map<std::uint32_t, std::uint64_t>;

// What a relocation makes an address field point to.
struct Target {
  elf::Address address;
  std::string_view name;  // If it points right at a named symbol.
};

using Targets = std::unordered_map<std::uint64_t, Target>;  // By offset among the joined bytes.

// Where among the joined bytes a relocation applies, if it applies to them at all.
std::optional<std::uint64_t> offset_of(const elf::Reader& reader, const SectionStarts& starts,
                                       const elf::SectionHeader& table,
                                       const elf::Relocation& relocation) {
  if (!reader.is_linked()) {
    const auto start = starts.find(table.info);
    if (start == starts.end()) return std::nullopt;
    return start->second + relocation.offset;
  }
  for (const auto& [number, start] : starts) {
    const elf::SectionHeader& section = reader.sections()[number];
    const std::uint64_t offset = relocation.offset - section.address;
    if (offset < section.size) return start + offset;
  }
  return std::nullopt;
}

Targets follow_relocations(const elf::Reader& reader, const SectionStarts& starts) {
  using enum elf::RelocationType;
  const bool is_arm = reader.machine() == elf::aarch64;
  Targets targets;
  for (const elf::SectionHeader& table : reader.sections()) {
    if (table.type != elf::SectionType::Relocations) continue;
    for (const elf::Relocation& relocation : reader.relocations(table)) {
      const std::optional<std::uint64_t> offset = offset_of(reader, starts, table, relocation);
      if (!offset) continue;
      Target target;
      if (relocation.type == (is_arm ? ArmAbsolute64 : Absolute64)) {
        const elf::NamedSymbol symbol = reader.symbol_of(table, relocation);
        target = {symbol.address, relocation.addend == 0 ? symbol.name : ""};
      } else if (relocation.type != (is_arm ? ArmLoadAddress : LoadAddress)) {
        continue;
      }
      target.address.offset += relocation.addend;
      targets[*offset] = target;
    }
  }
  return targets;
}

std::string_view name_at(std::span<const elf::NamedSymbol> functions, elf::Address address) {
  const auto found = std::ranges::lower_bound(functions, address, {}, &elf::NamedSymbol::address);
  return found != functions.end() && found->address == address ? found->name : "";
}

}  // namespace

ElfFile read_elf(std::span<const std::uint8_t> file) {
  const elf::Reader reader(file);
  const bool is_arm = reader.machine() == elf::aarch64;
  ElfFile result{.machine = is_arm ? "AArch64" : "x86-64",
                 .register_name = is_arm ? dwarf::aarch64_register_name : dwarf::register_name};
  SectionStarts starts;
  for (const std::uint32_t number : reader.sections_named(elf::stack_map_section)) {
    const elf::Bytes bytes = reader.contents(reader.sections()[number]);
    starts[number] = result.bytes.size();
    result.bytes.insert(result.bytes.end(), bytes.begin(), bytes.end());
  }
  const std::vector<elf::NamedSymbol> functions = reader.symbols(elf::SymbolType::Function);
  result.tables = steps::decode_stack_map(result.bytes, &result.fields);
  result.function_names.resize(result.tables.size());

  const Targets targets = follow_relocations(reader, starts);
  for (const steps::StackMapField& field : result.fields) {
    if (field.name == "live-out register") {
      result.live_outs[{field.table, field.index}].push_back(
          {static_cast<std::uint16_t>(field.value)});
    } else if (field.name == "live-out size") {
      result.live_outs[{field.table, field.index}].back().size = field.value;
    }
    if (field.part != steps::StackMapPart::Function || field.name != "address") continue;
    Function& function = result.tables[field.table].functions[field.index];
    // A file that is linked for a fixed address needs no relocation: the field is already right.
    Target target{.address = {.offset = function.address}};
    if (const auto found = targets.find(field.offset); found != targets.end()) {
      target = found->second;
    }
    function.address = target.address.offset;
    if (target.name.empty()) target.name = name_at(functions, target.address);
    result.function_names[field.table].push_back(target.name);
  }
  return result;
}

}  // namespace rootwalk::stack_map
