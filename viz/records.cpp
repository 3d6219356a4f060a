#include "viz/records.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "ir/prose.h"
#include "runtime/format/dwarf.h"
#include "runtime/format/statepoint.h"
#include "runtime/steps/decode_stack_map.h"
#include "viz/words.h"

namespace rootwalk::viz {

using emit::LocationAccount;
using stack_map::Role;

RecordLayout lay_out(const emit::RecordAccount& record) {
  RecordLayout layout;
  const auto add = [&](RecordEntry::Kind kind, const LocationAccount& location,
                       const LocationAccount* base = nullptr) {
    // The entries of one kind lie together.
    const bool is_first = layout.entries.empty() || layout.entries.back().kind != kind;
    layout.entries.push_back(
        {kind, is_first ? 0 : layout.entries.back().number + 1, &location, base});
  };
  const LocationAccount* base = nullptr;
  for (const LocationAccount& location : record.locations) {
    switch (location.role) {
      case Role::Convention: layout.convention = location.constant; break;
      case Role::Flags: layout.flags = location.constant; break;
      case Role::DeoptCount: layout.deopt_count = location.constant; break;
      case Role::Deopt: add(RecordEntry::Kind::Deopt, location); break;
      case Role::Base: base = &location; break;
      case Role::Derived: add(RecordEntry::Kind::Pair, location, base); break;
      case Role::Cell: add(RecordEntry::Kind::Cell, location); break;
    }
  }
  return layout;
}

// ---- The records of the function being shown ----

std::string heading_of(const emit::RecordAccount& record) {
  return fmt::format("{} +0x{:x}, id 0x{:X}", is_plain(record) ? "at" : "returns to",
                     record.return_offset, record.id);
}

std::string constants_of(const emit::RecordAccount& record) {
  if (is_plain(record)) {
    return fmt::format("a {}'s, with {}",
                       record.kind == machine::RecordKind::StackMap ? "stackmap" : "patchpoint",
                       counted(record.locations.size(), "value"));
  }
  const RecordLayout layout = lay_out(record);
  return fmt::format("convention {}, flags {}, {} deopt", layout.convention, layout.flags,
                     layout.deopt_count);
}

std::string_view role_in(const emit::RecordAccount& record, const LocationAccount& location) {
  return is_plain(record) ? "value" : name_of(location.role);
}

void list_record(const ShownFunction& shown, const emit::RecordAccount& record,
                 std::string_view indent, Listing& listing) {
  // `derived [rsp+8] (%cursor)`
  const auto describe = [&](const LocationAccount& account) {
    constexpr std::size_t usual_size = 8;
    std::string text = fmt::format("{} {}", role_in(record, account), name(account));
    if (account.location.size != usual_size) append(text, counted(account.location.size, "byte"));
    if (!account.origin.is_local()) return text;
    const std::string variable = shown.variable(account.origin, record.origin);
    append(text, variable, " ");
    return fmt::format("{} ({})", text, shown.original_name(account.origin));
  };
  const RecordLayout layout = lay_out(record);
  listing.add(fmt::format("{}record {}: {}, {}", indent, record.index, heading_of(record),
                          constants_of(record)),
              {record.origin});
  for (const RecordEntry& entry : layout.entries) {
    std::string text = entry.base ? describe(*entry.base) : "";
    append(text, describe(*entry.location));
    listing.add(fmt::format("{}  {}", indent, text),
                {entry.location->origin, entry.base ? entry.base->origin : ir::ValueId{}});
  }
}

const emit::LocationAccount* location_of(const ShownFunction& shown,
                                         const isel::RelocationAccount& relocation) {
  const emit::RecordAccount* record = shown.record_of(relocation.statepoint);
  if (!record) return nullptr;
  for (const emit::LocationAccount& location : record->locations) {
    if (location.role == Role::Derived && location.origin == relocation.derived) return &location;
  }
  return nullptr;
}

StackMapBytes::StackMapBytes(const Compilation& compilation)
    : section_(compilation.image.sections[emit::sections::stack_maps].bytes) {
  std::vector<steps::StackMapField> fields;
  // A module has one table, or none if it has no record.
  for (const stack_map::Table& table : steps::decode_stack_map(section_, &fields)) {
    for (const stack_map::Record& record : table.records) {
      first_locations_.push_back(record.first_location);
    }
  }
  for (const steps::StackMapField& field : fields) {
    if (field.part != steps::StackMapPart::Location) continue;
    const bool starts_location = field.index == locations_.size();
    if (starts_location) locations_.push_back({static_cast<std::uint32_t>(field.offset), 0});
    locations_.back().count += field.size;
  }
}

std::span<const std::uint8_t> StackMapBytes::of(const emit::RecordAccount& record,
                                                const emit::LocationAccount& location) const {
  const Range range =
      locations_[first_locations_[record.index] + (&location - record.locations.data())];
  return section_.subspan(range.first, range.count);
}

// ---- The records of an ELF file ----

namespace {

using stack_map::ElfFile;
using steps::StackMapField;
using steps::StackMapPart;

// `records` are one function's.
DecodedRecord decode(const ElfFile& file, std::size_t table_number,
                     std::span<const stack_map::Record> records, std::size_t index) {
  const stack_map::Table& table = file.tables[table_number];
  const stack_map::Record& record = records[index];
  const auto found = file.live_outs.find({table_number, &record - table.records.data()});
  std::span<const stack_map::LiveOut> live_outs;
  if (found != file.live_outs.end()) live_outs = found->second;
  const std::optional<stack_map::Statepoint> statepoint =
      live_outs.empty() ? as_statepoint(table, records, index) : std::nullopt;
  emit::RecordAccount account{.id = record.id, .return_offset = record.return_offset};
  for (const stack_map::Location& location : locations_of(table, record)) {
    const Role role = statepoint ? statepoint->role(account.locations.size()) : Role::Deopt;
    account.locations.push_back({role, location, constant_of(table, location).value_or(0)});
  }
  return {std::move(account), statepoint.has_value(), live_outs};
}

std::string label_of(const DecodedFunction& function) {
  return function.name.empty() ? "(no symbol)" : printable(function.name);
}

// As `name` has it, but with the registers of the file's machine.
std::string name_in(const ElfFile& file, const LocationAccount& account) {
  std::string text = name(account);
  const std::string ours = dwarf::register_name(account.location.dwarf_register);
  const std::size_t at = text.find(ours);
  if (at == text.npos) return text;  // It is a constant.
  return text.replace(at, ours.size(), file.register_name(account.location.dwarf_register));
}

// `[rsp+8] (Indirect, 16 bytes)`
std::string with_kind(const ElfFile& file, const LocationAccount& account) {
  const stack_map::Location& location = account.location;
  const std::string size = location.size == 8 ? "" : fmt::format(", {} bytes", location.size);
  return fmt::format("{} ({}{})", name_in(file, account), name_of(location.kind), size);
}

std::string describe_convention(std::uint64_t convention) {
  switch (convention) {
    case 0: return "C";
    case 8: return "fastcc";
    case 9: return "coldcc";
    default: return fmt::format("cc {}", convention);
  }
}

std::string describe_flags(std::uint64_t flags) {
  return fmt::format("{}{}{}", flags,
                     flags & stack_map::gc_transition_flag ? ", GC transition" : "",
                     flags & stack_map::deopt_live_in_flag ? ", deopt live-in" : "");
}

std::string record_as_text(const ElfFile& file, const DecodedRecord& record) {
  std::string text =
      fmt::format("  record at {}+{:#x}, id {:#x}\n", record.is_statepoint ? "return address " : "",
                  record.account.return_offset, record.account.id);
  const auto add_row = [&](std::string_view label, const std::string& content) {
    text += fmt::format("    {:<12}{}\n", label, content);
  };
  const RecordLayout layout = lay_out(record.account);
  if (record.is_statepoint) {
    add_row("convention", describe_convention(layout.convention));
    add_row("flags", describe_flags(layout.flags));
  } else {
    add_row("kind", record.live_outs.empty() ? "stackmap or patchpoint, not a statepoint"
                                             : "patchpoint, not a statepoint");
  }
  for (const auto& [kind, number, location, base] : layout.entries) {
    if (kind == RecordEntry::Kind::Pair) {
      add_row(
          fmt::format("pair {}", number),
          fmt::format("base {}, derived {}", with_kind(file, *base), with_kind(file, *location)));
    } else {
      const std::string_view role = record.is_statepoint ? name_of(location->role) : "location";
      add_row(fmt::format("{} {}", role, number), with_kind(file, *location));
    }
  }
  if (record.is_statepoint && layout.entries.size() == layout.deopt_count) add_row("roots", "none");
  std::string live_outs;
  for (const auto& [reg, size] : record.live_outs) {
    append(live_outs,
           file.register_name(reg) + (size == 8 ? "" : " (" + counted(size, "byte") + ")"));
  }
  if (!live_outs.empty()) add_row("live-outs", live_outs);
  return text;
}

// The lines that `--hex` puts above the bytes of one table's functions and locations.
struct Headings {
  std::vector<std::string> functions;
  std::vector<std::string> locations;
};

Headings headings_of(const ElfFile& file, std::size_t table) {
  Headings headings;
  for (const DecodedFunction& function : functions_of(file, table)) {
    headings.functions.push_back(
        fmt::format("function {}: {}", headings.functions.size(), label_of(function)));
    for (const auto& [account, is_statepoint, live_outs] : function.records) {
      std::size_t index = 0;
      for (const LocationAccount& location : account.locations) {
        headings.locations.push_back(fmt::format("  location {}: {} {}", index++,
                                                 is_statepoint ? name_of(location.role) : "value",
                                                 name_in(file, location)));
      }
    }
  }
  return headings;
}

std::string heading_above(const StackMapField& field, const Headings& headings) {
  switch (field.part) {
    case StackMapPart::Header: return fmt::format("table {}", field.table);
    case StackMapPart::Function: return headings.functions[field.index];
    case StackMapPart::Constant: return fmt::format("constant {}", field.index);
    case StackMapPart::Record: return fmt::format("record {}", field.index);
    case StackMapPart::Location: return headings.locations[field.index];
    case StackMapPart::RecordTail: return "  end of the record";
  }
  return {};
}

std::string value_of(const ElfFile& file, const StackMapField& field) {
  const stack_map::Table& table = file.tables[field.table];
  if (field.name == "kind") {
    return std::string(name_of(static_cast<stack_map::LocationKind>(field.value)));
  }
  if (field.name == "live-out register" ||
      (field.name == "register" && !constant_of(table, table.locations[field.index]))) {
    return fmt::format("{} ({})", field.value, file.register_name(field.value));
  }
  if (field.name == "id" || field.name == "address") {
    return fmt::format("{:#x}", static_cast<std::uint64_t>(field.value));
  }
  return std::to_string(field.value);
}

}  // namespace

std::vector<DecodedFunction> functions_of(const ElfFile& file, std::size_t table) {
  const stack_map::Table& contents = file.tables[table];
  const std::vector<std::string_view>& names = file.function_names[table];
  std::vector<DecodedFunction> functions;
  for (const std::span<const stack_map::Record> records : records_by_function(contents)) {
    const std::size_t index = functions.size();
    functions.push_back({index < names.size() ? names[index] : "", contents.functions[index]});
    for (std::size_t record = 0; record < records.size(); ++record) {
      functions.back().records.push_back(decode(file, table, records, record));
    }
  }
  return functions;
}

std::string stack_maps_as_text(const ElfFile& file) {
  if (file.tables.empty()) return "no stack maps\n";
  std::string text;
  for (std::size_t number = 0; number < file.tables.size(); ++number) {
    const stack_map::Table& table = file.tables[number];
    text += fmt::format("{}table {}: version {}, functions {}, constants {}, records {}\n",
                        number ? "\n" : "", number, stack_map::version, table.functions.size(),
                        table.constants.size(), table.records.size());
    for (const DecodedFunction& function : functions_of(file, number)) {
      const std::uint64_t size = function.header.stack_size;
      text += fmt::format(
          "\nfunction {} at {:#x}, stack size {}\n", label_of(function), function.header.address,
          size == stack_map::unknown_stack_size ? "variable" : std::to_string(size));
      for (const DecodedRecord& record : function.records) text += record_as_text(file, record);
    }
  }
  return text;
}

std::string stack_maps_as_hex(const ElfFile& file) {
  if (file.tables.empty()) return "no stack maps\n";
  std::string text;
  Headings headings;
  const StackMapField* last = nullptr;
  for (const StackMapField& field : file.fields) {
    const bool is_new_table = !last || last->table != field.table;
    if (is_new_table) headings = headings_of(file, field.table);
    if (is_new_table || last->part != field.part || last->index != field.index) {
      text += fmt::format("{:32}{}\n", "", heading_above(field, headings));
    }
    last = &field;

    const std::string bytes = hex(std::span(file.bytes).subspan(field.offset, field.size));
    text += fmt::format("{:06x}  {:<28}{} = {}\n", field.offset, bytes, field.name,
                        value_of(file, field));
  }
  return text;
}

}  // namespace rootwalk::viz
