#include "runtime/code/modules.h"

#include <algorithm>
#include <array>
#include <deque>
#include <iterator>
#include <list>
#include <set>
#include <stdexcept>
#include <utility>

#include "runtime/code/notes.h"
#include "runtime/format/statepoint.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/system.h"

namespace rootwalk::runtime {

#ifdef ROOTWALK_CAN_RUN
// A weak reference doesn't make the linker take host.cpp out of the archive, so this is null unless
// something else in the program uses the host interface.
[[gnu::weak]] void add_module(LoadedModule module);  // NOLINT(readability-redundant-declaration)
#endif

namespace {

constinit bool was_loaded_by_host = false;

struct PlacedRecord {
  Address return_address = 0;
  const stack_map::Table* table = nullptr;
  const stack_map::Record* record = nullptr;
  std::uint64_t stack_size = 0;
};

struct Module {
  Address begin = 0;
  Address end = 0;
  std::optional<SystemFile> file;  // Absent for a host's module.
  std::vector<std::span<const global_roots::Run>> global_roots;
  std::vector<global_roots::ThreadLocalRun> thread_local_roots;
  std::vector<BarrierClaim> barrier_claims;
  bool is_fit_for_generations = false;  // Once that has been checked.

  bool is_open = false;  // Whether `opened` has filled in the members below.
  FileContents contents;
  std::deque<stack_map::Table> tables;
  std::vector<PlacedRecord> records;  // By return address.
  std::optional<std::string> problem;

  bool contains(Address address) const { return address >= begin && address < end; }
  bool is_library() const {
    const bool is_program =
        was_loaded_by_host && contains(reinterpret_cast<Address>(&was_loaded_by_host));
    return file && !file->name.empty() && !is_program;
  }
  bool is_host() const { return file && file->name.empty() && is_hosted(); }
  // A host loads a linked program from a file that exists only in memory.
  std::string name() const {
    const bool has_name = is_library() && !file->name.starts_with("/proc/self/fd/");
    return has_name ? printable(file->name) : "the program";
  }
};

struct Modules {
  std::list<Module> all;  // They must not move, because code points refer into them.
  std::optional<LoadCounts> counts;
  std::vector<std::span<const global_roots::Run>> global_roots;  // Of them all.
  std::vector<global_roots::Run> thread_local_roots;
  std::vector<ValueFormat> value_formats;
  std::vector<const Address*> shadow_stack_heads;

  void gather_global_roots() {
    global_roots.clear();
    thread_local_roots.clear();
    for (const Module& module : all) {
      std::ranges::copy(module.global_roots, std::back_inserter(global_roots));
      for (const auto& [find_variable, name, run] : module.thread_local_roots) {
        thread_local_roots.push_back({find_variable() + run.address, run.count, run.stride});
      }
    }
  }
};

template <class T>
void add_once(std::vector<T>& list, const T& item) {
  if (std::ranges::count(list, item) == 0) list.push_back(item);
}

void place_records(Module& module, const stack_map::Table& table) {
  const auto records = records_by_function(table);
  for (std::size_t i = 0; i < records.size(); ++i) {
    for (std::size_t place = 0; place < records[i].size(); ++place) {
      if (!as_statepoint(table, records[i], place)) continue;
      const stack_map::Record& record = records[i][place];
      const Address return_address = table.functions[i].address + record.return_offset;
      module.records.push_back({return_address, &table, &record, table.functions[i].stack_size});
    }
  }
}

Module& opened(Module& module) {
  if (std::exchange(module.is_open, true)) return module;
  try {
    if (module.file) module.contents = module.file->read();
    for (const std::span<const std::uint8_t> section : module.contents.stack_maps) {
      for (stack_map::Table& table : hooks().decode_stack_map(section, nullptr)) {
        place_records(module, module.tables.emplace_back(std::move(table)));
      }
    }
  } catch (const std::exception& error) {  // Memory may be too short for all the names.
    module.problem =
        formatted("cannot read the stack maps of %s: %s", module.name().c_str(), error.what());
  }
  for (const LoadedSymbol& variable : module.contents.variables) {
    if (variable.name != "llvm_gc_root_chain") continue;
    add_once<const Address*>(the<Modules>().shadow_stack_heads, word_at(variable.address));
  }
  std::ranges::sort(module.contents.functions, {}, &LoadedSymbol::address);
  std::ranges::sort(module.contents.variables, {}, &LoadedSymbol::address);
  std::ranges::sort(module.records, {}, &PlacedRecord::return_address);
  return module;
}

Module* unopened_module_at(Address address) {
  for (Module& module : the<Modules>().all) {
    if (module.contains(address)) return &module;
  }
  return nullptr;
}

Module* module_at(Address address) {
  Module* module = unopened_module_at(address);
  return module ? &opened(*module) : nullptr;
}

// In an executable the program and the runtime lie side by side, and only names tell them apart.
// This chooses the function that a report blames. No root depends on it.
bool is_in_program(const Module& module, const CodePoint& point) {
  if (!module.file || point.record) return true;
  constexpr std::array system_prefixes = {"_Z", "__", "_Unwind_", "_start", "rw_", "rootwalk_"};
  const auto starts_name = [&](const char* prefix) { return point.function.starts_with(prefix); };
  const bool holds_program = module.is_library() ? !module.tables.empty() : !module.is_host();
  return holds_program && !point.function.empty() &&
         std::ranges::none_of(system_prefixes, starts_name);
}

const LoadedSymbol* symbol_at(std::span<const LoadedSymbol> symbols, Address address) {
  const auto after = std::ranges::upper_bound(symbols, address, {}, &LoadedSymbol::address);
  if (after == symbols.begin()) return nullptr;
  const LoadedSymbol& symbol = *std::prev(after);
  return address - symbol.address < symbol.size ? &symbol : nullptr;
}

std::span<const PlacedRecord> records_at(const Module& module, Address return_address) {
  const auto key = &PlacedRecord::return_address;
  return {std::ranges::lower_bound(module.records, return_address, {}, key),
          std::ranges::upper_bound(module.records, return_address, {}, key)};
}

bool say_the_same(const PlacedRecord& a, const PlacedRecord& b) {
  const auto are_same = [&](const stack_map::Location& x, const stack_map::Location& y) {
    const auto constant = constant_of(*a.table, x);
    return constant ? constant == constant_of(*b.table, y) : x == y;
  };
  return std::ranges::equal(locations_of(*a.table, *a.record), locations_of(*b.table, *b.record),
                            are_same);
}

// Fills in what is known of a point, given an address inside its instruction.
CodePoint complete(CodePoint point, Address inside) {
  const Module* module = module_at(inside);
  if (!module) return point;
  if (const LoadedSymbol* function = symbol_at(module->contents.functions, inside)) {
    point.function = function->name;
    point.function_address = function->address;
  }
  const std::span<const PlacedRecord> placed = records_at(*module, point.address);
  if (!placed.empty() && point.is_return_address) {
    point.table = placed.front().table;
    point.record = placed.front().record;
    point.stack_size = placed.front().stack_size;
  }
  point.in_program = is_in_program(*module, point);
  return point;
}

// An address in an object that says it has no barriers, or whose table no note vouches for.
std::optional<Address> find_unvouched_code(const Module& module) {
  std::multiset<Address> vouched;
  for (const auto& [code, has_barriers] : module.barrier_claims) {
    if (!has_barriers) return code;
    vouched.insert(code);
  }
  for (const stack_map::Table& table : module.tables) {
    // LLVM's table may start with a weak function that is ours, so each note serves only once.
    if (!table.functions.empty() && !vouched.extract(table.functions[0].address)) {
      return table.functions[0].address;
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_hosted() {
#ifdef ROOTWALK_CAN_RUN
  if (&add_module) return true;
#endif
  return was_loaded_by_host || is_simulated();
}

void note_loaded_by_host() { was_loaded_by_host = true; }

void add_hosted_module(LoadedModule module) {
  Module added{.begin = UINT64_MAX,
               .global_roots = {module.global_roots},
               .barrier_claims = Notes{module.barrier_note}.barrier_claims()};
  for (const auto* symbols : {&module.functions, &module.variables}) {
    for (const LoadedSymbol& symbol : *symbols) {
      added.begin = std::min(added.begin, symbol.address);
      added.end = std::max(added.end, symbol.address + symbol.size);
    }
  }
  added.contents = {{module.stack_maps}, std::move(module.functions), std::move(module.variables)};
  the<Modules>().all.push_front(std::move(added));
  the<Modules>().gather_global_roots();
}

std::uint64_t refresh_modules() {
  Modules& modules = the<Modules>();
  const LoadCounts counts = the_system().count_loads();
  if (counts == modules.counts) return counts.unloads;

  // A new library may have both the name and the address of one that is gone, so none is trusted.
  if (modules.counts && modules.counts->unloads != counts.unloads) {
    modules.all.remove_if([](const Module& module) { return module.is_library(); });
    std::erase_if(modules.shadow_stack_heads, [](const Address* head) {
      return !unopened_module_at(address_in_program(head));
    });
  }
  // This one is found even in a stripped executable.
  if (const Address head = the_system().shadow_stack_head()) {
    add_once<const Address*>(modules.shadow_stack_heads, word_at(head));
  }
  const bool is_first = !modules.counts;
  modules.counts = counts;
  for (const SystemFile& file : the_system().list_files()) {
    const auto is_known = [&](const Module& known) {
      return known.file && known.begin == file.begin;
    };
    if (std::ranges::any_of(modules.all, is_known)) continue;
    if (!is_first && !file.is_ready) {
      modules.counts->loads = 0;  // So that the next call looks again.
      continue;
    }
    modules.all.push_back({file.begin, file.end, file, file.global_roots, file.thread_local_roots,
                           file.barrier_claims});
    for (const ValueFormat& format : file.value_formats) add_once(modules.value_formats, format);
  }
  modules.gather_global_roots();
  return counts.unloads;
}

CodePoint find_call(Address return_address) {
  // The call may be its function's last instruction, so look inside it.
  return complete({.address = return_address, .is_return_address = true}, return_address - 1);
}

CodePoint find_instruction(Address address) {
  return complete({.address = address, .is_return_address = false}, address);
}

std::optional<std::string> doubt_about_record(Address return_address) {
  const Module* module = module_at(return_address - 1);
  if (!module) return std::nullopt;
  if (module->problem) return module->problem;
  const std::span<const PlacedRecord> placed = records_at(*module, return_address);
  const auto agrees = [&](const PlacedRecord& each) { return say_the_same(placed.front(), each); };
  if (std::ranges::all_of(placed, agrees)) return std::nullopt;
  const std::string function = printable(find_call(return_address).function);
  return formatted(
      "two different stack map records describe the call at %#lx%s%s; LLVM's table for a weak "
      "function names whichever definition the linker chose, so link only one of them",
      return_address, function.empty() ? "" : " in @", function.c_str());
}

std::vector<CodePoint> find_calls_with_id(std::uint64_t id) {
  std::vector<CodePoint> points;
  for (Module& module : the<Modules>().all) {
    if (module.is_host()) continue;
    if (opened(module).problem) throw std::runtime_error(*module.problem);
    for (const PlacedRecord& placed : module.records) {
      if (placed.record->id == id) points.push_back(find_call(placed.return_address));
    }
  }
  return points;
}

bool has_any_stack_map() {
  return std::ranges::any_of(the<Modules>().all,
                             [](const Module& module) { return !module.tables.empty(); });
}

bool may_have_statepoints() {
  return std::ranges::any_of(the<Modules>().all, [](Module& module) {
    return !module.is_host() && (opened(module).problem || !module.records.empty());
  });
}

std::span<const Address* const> shadow_stack_heads() { return the<Modules>().shadow_stack_heads; }

std::span<const ValueFormat> stated_value_formats() { return the<Modules>().value_formats; }

std::span<const std::span<const global_roots::Run>> tables_of_global_roots() {
  return the<Modules>().global_roots;
}

std::span<const global_roots::Run> thread_local_roots() {
  return the<Modules>().thread_local_roots;
}

std::string name_thread_local(Address offset) {
  for (const Module& module : the<Modules>().all) {
    for (const auto& [find_variable, name, run] : module.thread_local_roots) {
      const Address inside = offset - find_variable();
      if (inside - run.address > Address{run.count - 1} * run.stride) continue;
      return "the thread-local @" + printable(name) +
             (inside == 0 ? "" : formatted("+%lu", inside));
    }
  }
  return "a thread-local variable";
}

bool wants_generations() {
  refresh_modules();
  return std::ranges::any_of(the<Modules>().all, [](const Module& module) {
    return std::ranges::any_of(module.barrier_claims, &BarrierClaim::has_barriers);
  });
}

std::optional<std::string> find_code_without_barriers() {
  refresh_modules();
  for (Module& module : the<Modules>().all) {
    if (module.is_fit_for_generations || module.is_host()) continue;
    if (opened(module).problem) return *module.problem + "; so it may lack write barriers";
    if (const std::optional<Address> code = find_unvouched_code(module)) {
      const std::string function = printable(find_instruction(*code).function);
      return formatted(
          "%s has code that was compiled without write barriers, %s, so it can't run on the "
          "generational collector; compile all of it with --collector=generational, or none",
          module.name().c_str(),
          (function.empty() ? formatted("at %#lx", *code) : "such as @" + function).c_str());
    }
    module.is_fit_for_generations = true;
  }
  return std::nullopt;
}

std::string library_at(Address address) {
  const Module* module = unopened_module_at(address);
  return module && module->is_library() ? module->file->name : "";
}

std::vector<std::span<const Address>> words_of_globals() {
  std::vector<std::span<const Address>> words;
  for (const Module& module : the<Modules>().all) {
    if (!module.file) {
      for (const LoadedSymbol& variable : module.contents.variables) {
        words.emplace_back(words_at(variable.address, variable.size / word_size));
      }
    } else if (!module.is_host()) {
      std::ranges::copy(module.file->writable_words, std::back_inserter(words));
    }
  }
  return words;
}

std::string name_static(Address address) {
  const Module* module = module_at(address);
  if (!module) return "";
  const LoadedSymbol* variable = symbol_at(module->contents.variables, address);
  const LoadedSymbol* symbol = variable ? variable : symbol_at(module->contents.functions, address);
  if (!symbol) return "";
  const Address offset = address - symbol->address;
  return (variable ? "the static object @" : "the code at @") + printable(symbol->name) +
         (offset == 0 ? "" : formatted("+%lu", offset));
}

std::string name_global(Address address) {
  const Module* module = module_at(address);
  if (!module) return formatted("the word at %#lx that was given to rw_add_root", address);
  const LoadedSymbol* variable = symbol_at(module->contents.variables, address);
  std::string name = variable ? "the global @" + printable(variable->name)
                              : formatted("the global at %#lx", address);
  if (variable && variable->size > word_size) {
    name += formatted("+%lu", address - variable->address);
  }
  if (module->is_library()) name += " of " + module->name();
  return name;
}

}  // namespace rootwalk::runtime
