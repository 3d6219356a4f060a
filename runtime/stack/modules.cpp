#include "runtime/stack/modules.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <deque>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "runtime/format/elf_file.h"
#include "runtime/format/statepoint.h"
#include "runtime/process.h"
#include "runtime/report/stop.h"
#include "runtime/report/words.h"

namespace rootwalk::runtime {
namespace {

using Bytes = std::span<const std::uint8_t>;

struct PlacedRecord {
  Address return_address = 0;
  const stack_map::Table* table = nullptr;
  const stack_map::Record* record = nullptr;
};

struct Module {
  Address begin = 0;
  Address end = 0;
  std::string path;  // Empty for a host's module.
  Address load_bias = 0;
  bool is_executable = false;
  std::vector<Bytes> stack_maps;
  std::vector<LoadedFunction> functions;

  bool is_open = false;  // The functions are sorted and the rest is filled in.
  std::deque<stack_map::Table> tables;
  std::vector<PlacedRecord> records;

  bool contains(Address address) const { return address >= begin && address < end; }
};

// A deque, because code points refer into the modules.
struct Modules : std::deque<Module> {};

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
  const stack_map::ElfFile file = stack_map::read_elf_outline(map_file(module.path));
  for (const stack_map::ElfSymbol& symbol : file.functions) {
    module.functions.push_back(
        {std::string(symbol.name), module.load_bias + symbol.address, symbol.size});
  }
  for (const stack_map::ElfSection& section : file.sections) {
    const Address address = module.load_bias + section.address;
    module.stack_maps.emplace_back(reinterpret_cast<const std::uint8_t*>(address),
                                   section.bytes.size());
  }
}

void place_records(Module& module, const stack_map::Table& table) {
  auto record = table.records.begin();
  for (const stack_map::Function& function : table.functions) {
    for (std::uint64_t i = 0; i < function.record_count; ++i, ++record) {
      if (!stack_map::as_statepoint(table, *record)) continue;
      module.records.push_back({function.address + record->return_offset, &table, &*record});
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
    stop(StopStatus::Misuse,
         formatted("cannot read the stack maps of %s: %s", name.c_str(), error.what()));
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
                .path = is_executable ? "/proc/self/exe" : file->dlpi_name,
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

Module* module_at(Address address) {
  if (Module* module = known_module_at(address)) return module;
  dl_iterate_phdr(add_loaded_file, nullptr);
  return known_module_at(address);
}

// In an executable the program and the runtime lie side by side, and only names tell them apart.
// Reports use this to choose the function they blame; the collector doesn't use it.
bool is_in_program(const Module& module, const CodePoint& point) {
  if (module.path.empty() || point.record) return true;
  constexpr std::array system_prefixes = {"_Z", "__", "_Unwind_", "_start", "rw_", "rootwalk_"};
  const auto starts_name = [&](const char* prefix) { return point.function.starts_with(prefix); };
  const bool holds_program = module.is_executable ? !is_hosted() : !module.tables.empty();
  return holds_program && !point.function.empty() &&
         std::ranges::none_of(system_prefixes, starts_name);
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

CodePoint find_code(Address address, bool is_return_address) {
  CodePoint point{address, is_return_address};
  const Address inside = is_return_address ? address - 1 : address;
  const Module* module = module_at(inside);
  if (!module) return point;

  const auto after =
      std::ranges::upper_bound(module->functions, inside, {}, &LoadedFunction::address);
  if (after != module->functions.begin() && inside - after[-1].address < after[-1].size) {
    point.function = after[-1].name;
    point.function_address = after[-1].address;
  }
  const auto placed =
      std::ranges::lower_bound(module->records, address, {}, &PlacedRecord::return_address);
  if (is_return_address && placed != module->records.end() && placed->return_address == address) {
    point.table = placed->table;
    point.record = placed->record;
  }
  point.in_program = is_in_program(*module, point);
  return point;
}

bool has_any_stack_map() {
  return std::ranges::any_of(the<Modules>(),
                             [](const Module& module) { return !module.tables.empty(); });
}

std::vector<CodePoint> find_records(std::uint64_t id) {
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
