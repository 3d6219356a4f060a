#include "runtime/code/modules.h"

#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <deque>
#include <iterator>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "runtime/executable.h"
#include "runtime/format/elf_reader.h"
#include "runtime/format/statepoint.h"
#include "runtime/process.h"
#include "runtime/text.h"

namespace rootwalk::runtime {
namespace {

using elf::Bytes;

struct PlacedRecord {
  Address return_address = 0;
  const stack_map::Table* table = nullptr;
  const stack_map::Record* record = nullptr;
};

struct Module {
  Address begin = 0;
  Address end = 0;
  std::string path;       // Empty for a host's module.
  Address load_bias = 0;  // What the system added to the addresses in the file.
  bool is_executable = false;
  std::vector<Bytes> stack_maps;
  std::vector<LoadedFunction> functions;

  bool is_open = false;  // The functions are sorted and the rest is filled in.
  std::deque<stack_map::Table> tables;
  std::vector<PlacedRecord> records;  // By return address.
  std::optional<std::string> problem;

  bool contains(Address address) const { return address >= begin && address < end; }
};

using Modules = std::deque<Module>;  // They must not move, because code points refer into them.

// The mapping stays: it costs only addresses. C's own functions open the file, because a program
// is free to have an `open` or a `close` that does something else.
Bytes map_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (!file) throw std::system_error(errno, std::generic_category());
  std::fseek(file, 0, SEEK_END);
  const std::size_t size = std::ftell(file);
  const void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  std::fclose(file);
  if (bytes == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  return {static_cast<const std::uint8_t*>(bytes), size};
}

// The file says where the stack maps are. We then read them in memory, where the system's loader
// has filled in the functions' addresses.
void read_file(Module& module) {
  const elf::Reader file(map_file(module.path));
  for (const auto& [name, address, size] : file.functions()) {
    module.functions.push_back({std::string(name), module.load_bias + address.offset, size});
  }
  for (const std::uint32_t number : file.sections_named(elf::stack_map_section)) {
    const elf::SectionHeader& section = file.sections()[number];
    const auto* start = reinterpret_cast<const std::uint8_t*>(module.load_bias + section.address);
    module.stack_maps.emplace_back(start, file.contents(section).size());
  }
}

void place_records(Module& module, const stack_map::Table& table) {
  const auto records = records_by_function(table);
  for (std::size_t i = 0; i < records.size(); ++i) {
    for (const stack_map::Record& record : records[i]) {
      if (!as_statepoint(table, record)) continue;
      const Address return_address = table.functions[i].address + record.return_offset;
      module.records.push_back({return_address, &table, &record});
    }
  }
}

Module& opened(Module& module) {
  if (std::exchange(module.is_open, true)) return module;
  try {
    if (!module.path.empty()) read_file(module);
    for (const Bytes section : module.stack_maps) {
      for (stack_map::Table& table : hooks().decode_stack_map(section, nullptr)) {
        place_records(module, module.tables.emplace_back(std::move(table)));
      }
    }
  } catch (const std::runtime_error& error) {
    const std::string name = module.path.empty() ? "the program" : printable(module.path);
    module.problem = formatted("cannot read the stack maps of %s: %s", name.c_str(), error.what());
  }
  std::ranges::sort(module.functions, {}, &LoadedFunction::address);
  std::ranges::sort(module.records, {}, &PlacedRecord::return_address);
  return module;
}

int add_loaded_file(dl_phdr_info* file, std::size_t /*size*/, void* /*data*/) {
  const std::string_view path = file->dlpi_name;
  const bool is_executable = path.empty();
  if (!is_executable && path.find('/') == path.npos) return 0;  // The kernel's, and not on disk.

  Module module{.begin = UINTPTR_MAX,
                .path = is_executable ? executable_path() : file->dlpi_name,
                .load_bias = file->dlpi_addr,
                .is_executable = is_executable};
  for (const Elf64_Phdr& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    module.begin = std::min(module.begin, file->dlpi_addr + segment.p_vaddr);
    module.end = std::max(module.end, file->dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  Modules& modules = the<Modules>();
  if (std::ranges::find(modules, module.begin, &Module::begin) == modules.end()) {
    modules.push_back(std::move(module));
  }
  return 0;
}

Module* known_module_at(Address address) {
  for (Module& module : the<Modules>()) {
    if (module.contains(address)) return &opened(module);
  }
  return nullptr;
}

// The system may have loaded more files since it was last asked.
Module* module_at(Address address) {
  if (Module* module = known_module_at(address)) return module;
  dl_iterate_phdr(add_loaded_file, nullptr);
  return known_module_at(address);
}

// In an executable the program and the runtime lie side by side, and only names tell them apart.
// This chooses the function that a report blames. No root depends on it.
bool is_in_program(const Module& module, const CodePoint& point) {
  if (module.path.empty() || point.record) return true;
  constexpr std::array system_prefixes = {"_Z", "__", "_Unwind_", "_start", "rw_", "rootwalk_"};
  const auto starts_name = [&](const char* prefix) { return point.function.starts_with(prefix); };
  const bool holds_program = module.is_executable ? !is_hosted() : !module.tables.empty();
  return holds_program && !point.function.empty() &&
         std::ranges::none_of(system_prefixes, starts_name);
}

const LoadedFunction* function_at(const Module& module, Address address) {
  const auto after =
      std::ranges::upper_bound(module.functions, address, {}, &LoadedFunction::address);
  if (after == module.functions.begin()) return nullptr;
  const LoadedFunction& function = *std::prev(after);
  return address - function.address < function.size ? &function : nullptr;
}

const PlacedRecord* record_at(const Module& module, Address return_address) {
  const auto found =
      std::ranges::lower_bound(module.records, return_address, {}, &PlacedRecord::return_address);
  const bool is_there = found != module.records.end() && found->return_address == return_address;
  return is_there ? &*found : nullptr;
}

// Fills in what is known of a point, given an address inside its instruction.
CodePoint complete(CodePoint point, Address inside) {
  const Module* module = module_at(inside);
  if (!module) return point;
  if (const LoadedFunction* function = function_at(*module, inside)) {
    point.function = function->name;
    point.function_address = function->address;
  }
  const PlacedRecord* placed = record_at(*module, point.address);
  if (placed && point.is_return_address) {
    point.table = placed->table;
    point.record = placed->record;
  }
  point.in_program = is_in_program(*module, point);
  return point;
}

}  // namespace

void add_hosted_module(LoadedModule module) {
  Module& added = the<Modules>().emplace_back();
  added.begin = UINTPTR_MAX;
  for (const LoadedFunction& function : module.functions) {
    added.begin = std::min(added.begin, function.address);
    added.end = std::max(added.end, function.address + function.size);
  }
  added.stack_maps = {module.stack_maps};
  added.functions = std::move(module.functions);
}

CodePoint find_call(Address return_address) {
  // The call may be its function's last instruction, so look inside it.
  return complete({.address = return_address, .is_return_address = true}, return_address - 1);
}

CodePoint find_instruction(Address address) {
  return complete({.address = address, .is_return_address = false}, address);
}

std::optional<std::string> problem_with_stack_maps() {
  for (const Module& module : the<Modules>()) {
    if (module.problem) return module.problem;
  }
  return std::nullopt;
}

bool has_any_stack_map() {
  return std::ranges::any_of(the<Modules>(),
                             [](const Module& module) { return !module.tables.empty(); });
}

std::vector<CodePoint> find_calls_with_id(std::uint64_t id) {
  if (!is_hosted()) dl_iterate_phdr(add_loaded_file, nullptr);
  std::vector<Address> return_addresses;
  for (Module& module : the<Modules>()) {
    for (const PlacedRecord& placed : opened(module).records) {
      if (placed.record->id == id) return_addresses.push_back(placed.return_address);
    }
  }
  std::vector<CodePoint> points(return_addresses.size());
  std::ranges::transform(return_addresses, points.begin(), find_call);
  return points;
}

}  // namespace rootwalk::runtime
