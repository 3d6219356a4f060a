#include "viz/elf/stack_map_dump.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/format/dwarf_registers.h"
#include "runtime/format/statepoint.h"
#include "viz/text/hex.h"
#include "viz/text/printable.h"

namespace rootwalk::viz {
namespace {

using stack_map::ElfFile;
using stack_map::Location;
using stack_map::LocationKind;
using stack_map::Record;
using stack_map::Table;
using steps::StackMapField;
using steps::StackMapPart;
using Json = nlohmann::ordered_json;

std::string_view name_of_function(const ElfFile& file, std::size_t table, std::size_t function) {
  const auto& names = file.function_names[table];
  return function < names.size() ? names[function] : std::string_view();
}

std::string label_of_function(const ElfFile& file, std::size_t table, std::size_t function) {
  const std::string_view name = name_of_function(file, table, function);
  return name.empty() ? "(no symbol)" : printable(name);
}

// Calls `visit` with each function's index and records.
template <class Visit>
void for_each_function(const Table& table, Visit visit) {
  std::span<const Record> rest = table.records;
  for (std::size_t index = 0; index < table.functions.size(); ++index) {
    const std::size_t count = table.functions[index].record_count;
    visit(index, rest.first(count));
    rest = rest.subspan(count);
  }
}

std::string describe(const Table& table, const Location& location) {
  const std::string size = location.size == 8 ? "" : fmt::format(", {} bytes", location.size);
  return fmt::format("{} ({}{})", to_string(table, location), name_of(location.kind), size);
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

std::string record_as_text(const Table& table, const Record& record) {
  std::string text =
      fmt::format("  record at return address +{:#x}, id {:#x}\n", record.return_offset, record.id);
  const auto row = [&](std::string_view role, const std::string& content) {
    text += fmt::format("    {:<12}{}\n", role, content);
  };
  const auto rows = [&](std::string_view role, std::span<const Location> locations) {
    for (std::size_t index = 0; index < locations.size(); ++index) {
      row(fmt::format("{} {}", role, index), describe(table, locations[index]));
    }
  };

  const auto statepoint = as_statepoint(table, record);
  if (!statepoint) {
    row("roles", "none: this is not the record of a statepoint");
    rows("location", locations_of(table, record));
    return text;
  }
  row("convention", describe_convention(statepoint->convention));
  row("flags", describe_flags(statepoint->flags));
  rows("deopt", statepoint->deopt);
  for (std::size_t index = 0; index < statepoint->pairs.size(); index += 2) {
    row(fmt::format("pair {}", index / 2),
        fmt::format("base {}, derived {}", describe(table, statepoint->pairs[index]),
                    describe(table, statepoint->pairs[index + 1])));
  }
  rows("cell", statepoint->cells);
  if (statepoint->pairs.empty() && statepoint->cells.empty()) row("roots", "none");
  return text;
}

Json location_as_json(const Table& table, const Location& location) {
  Json json = {{"kind", name_of(location.kind)}, {"size", location.size}};
  if (const auto constant = constant_of(table, location)) {
    json["value"] = *constant;
  } else {
    json["register"] = dwarf::register_name(location.dwarf_register);
    if (location.kind != LocationKind::Register) json["offset"] = location.offset;
  }
  return json;
}

Json record_as_json(const Table& table, const Record& record) {
  const auto list = [&](std::span<const Location> locations) {
    Json array = Json::array();
    for (const Location& location : locations) array.push_back(location_as_json(table, location));
    return array;
  };
  const auto statepoint = as_statepoint(table, record);
  Json json = {{"id", record.id},
               {"return_offset", record.return_offset},
               {"statepoint", statepoint.has_value()}};
  if (!statepoint) {
    json["locations"] = list(locations_of(table, record));
    return json;
  }
  json["convention"] = statepoint->convention;
  json["flags"] = statepoint->flags;
  json["deopt"] = list(statepoint->deopt);
  json["pairs"] = Json::array();
  for (std::size_t index = 0; index < statepoint->pairs.size(); index += 2) {
    json["pairs"].push_back({{"base", location_as_json(table, statepoint->pairs[index])},
                             {"derived", location_as_json(table, statepoint->pairs[index + 1])}});
  }
  json["cells"] = list(statepoint->cells);
  return json;
}

// For each of a table's locations, its role and what it says: `base [rsp+8]`.
std::vector<std::string> location_headings(const Table& table) {
  std::vector<std::string> headings;
  for (const Record& record : table.records) {
    const auto statepoint = as_statepoint(table, record);
    const std::span<const Location> locations = locations_of(table, record);
    for (std::size_t index = 0; index < locations.size(); ++index) {
      headings.push_back(fmt::format("  location {}: {} {}", index,
                                     statepoint ? name_of(statepoint->role(index)) : "value",
                                     to_string(table, locations[index])));
    }
  }
  return headings;
}

std::string heading_of(const ElfFile& file, const StackMapField& field,
                       const std::vector<std::string>& locations) {
  switch (field.part) {
    case StackMapPart::Header: return fmt::format("table {}", field.table);
    case StackMapPart::Function:
      return fmt::format("function {}: {}", field.index,
                         label_of_function(file, field.table, field.index));
    case StackMapPart::Constant: return fmt::format("constant {}", field.index);
    case StackMapPart::Record: return fmt::format("record {}", field.index);
    case StackMapPart::Location: return locations[field.index];
    case StackMapPart::RecordTail: return "  end of the record";
  }
  return {};
}

std::string value_of(const StackMapField& field, const Table& table) {
  if (field.name == "kind") return std::string(name_of(static_cast<LocationKind>(field.value)));
  if (field.name == "register" && !constant_of(table, table.locations[field.index])) {
    return fmt::format("{} ({})", field.value, dwarf::register_name(field.value));
  }
  if (field.name == "id" || field.name == "address") {
    return fmt::format("{:#x}", static_cast<std::uint64_t>(field.value));
  }
  return std::to_string(field.value);
}

}  // namespace

std::string stack_maps_as_text(const ElfFile& file) {
  if (file.tables.empty()) return "no stack maps\n";
  std::string text;
  for (std::size_t number = 0; number < file.tables.size(); ++number) {
    const Table& table = file.tables[number];
    text += fmt::format("{}table {}: version {}, functions {}, constants {}, records {}\n",
                        number ? "\n" : "", number, stack_map::version, table.functions.size(),
                        table.constants.size(), table.records.size());
    for_each_function(table, [&](std::size_t index, std::span<const Record> records) {
      const stack_map::Function& function = table.functions[index];
      const bool is_known = function.stack_size != stack_map::unknown_stack_size;
      text += fmt::format("\nfunction {} at {:#x}, stack size {}\n",
                          label_of_function(file, number, index), function.address,
                          is_known ? std::to_string(function.stack_size) : "variable");
      for (const Record& record : records) text += record_as_text(table, record);
    });
  }
  return text;
}

std::string stack_maps_as_json(const ElfFile& file) {
  Json tables = Json::array();
  for (std::size_t number = 0; number < file.tables.size(); ++number) {
    const Table& table = file.tables[number];
    Json functions = Json::array();
    for_each_function(table, [&](std::size_t index, std::span<const Record> records) {
      const stack_map::Function& function = table.functions[index];
      const std::string_view name = name_of_function(file, number, index);
      const bool is_known = function.stack_size != stack_map::unknown_stack_size;
      Json json = {{"name", name.empty() ? Json() : Json(name)},
                   {"address", function.address},
                   {"stack_size", is_known ? Json(function.stack_size) : Json()},
                   {"records", Json::array()}};
      for (const Record& record : records) json["records"].push_back(record_as_json(table, record));
      functions.push_back(std::move(json));
    });
    tables.push_back({{"constants", table.constants}, {"functions", std::move(functions)}});
  }
  const Json document = {{"version", stack_map::version}, {"tables", std::move(tables)}};
  return document.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

std::string stack_maps_as_hex(const ElfFile& file) {
  if (file.tables.empty()) return "no stack maps\n";
  std::string text;
  std::vector<std::string> locations;
  const StackMapField* last = nullptr;
  for (const StackMapField& field : file.fields) {
    const bool is_new_table = !last || last->table != field.table;
    if (is_new_table) locations = location_headings(file.tables[field.table]);
    if (is_new_table || last->part != field.part || last->index != field.index) {
      text += fmt::format("{:32}{}\n", "", heading_of(file, field, locations));
    }
    last = &field;

    const std::string bytes = hex(std::span(file.bytes).subspan(field.offset, field.size));
    text += fmt::format("{:06x}  {:<28}{} = {}\n", field.offset, bytes, field.name,
                        value_of(field, file.tables[field.table]));
  }
  return text;
}

}  // namespace rootwalk::viz
