#include "simulator/machine.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "ir/diagnostic.h"
#include "runtime/format/dwarf_cursor.h"
#include "runtime/start/start.h"

namespace rootwalk::simulator {

using runtime::Mapping;
using runtime::Registers;
using runtime::word_size;

Machine::Machine() {
  if (!memory.map(stack_end - stack_bytes, stack_bytes, Rights::ReadWrite, "the stack")) {
    throw Error("there is no memory for the simulator's stack");
  }
  processor[Register::Rsp] = stack_end;
  add_doors();
  runtime::use_simulator(*this);
}

// ---- Memory and registers ----

void* Machine::translate(Address address, std::uint64_t bytes) {
  // An empty object may lie at the very end of its region, and no byte of it is ever read.
  if (bytes == 0) return &nothing_;
  const Region* region = memory.find(address);
  if (region && region->holds(address, bytes)) return region->bytes + (address - region->begin);
  if (is_tracing_) return &nothing_;
  stop_on_bad_access(region ? region->begin + region->size : address);
}

void Machine::stop_on_bad_access(Address address) {
  Registers registers{};
  read_registers(registers);
  runtime::stop_on_bad_access(address, std::span(registers.general).first(dwarf::r15 + 1));
}

Mapping Machine::map(Mapping wanted) {
  return memory.map(wanted.begin, wanted.size, Rights::ReadWrite, "the heap") ? wanted : Mapping{};
}

bool Machine::extend(Mapping mapping, std::size_t size) {
  unmap(mapping);
  return map({mapping.begin, size}).size != 0;
}

Mapping Machine::move(Mapping mapping, Address wanted) {
  memory.move(mapping.begin, wanted);
  return {wanted, mapping.size};
}

bool Machine::write_code(Address address, std::span<const std::uint8_t> bytes) {
  std::memcpy(translate(address, bytes.size()), bytes.data(), bytes.size());
  return true;
}

void Machine::read_registers(Registers& registers) const {
  for (unsigned i = 0; i < registers.vector.size(); ++i) {
    registers.general[dwarf_number(static_cast<Register>(i))] = processor[static_cast<Register>(i)];
    const auto xmm = static_cast<Register>(number(Register::Xmm0) + i);
    std::memcpy(&registers.vector[i], &processor.vector(xmm), sizeof(Vector));
  }
}

// Like the native stubs, this leaves the vector registers alone: no handler changes one.
void Machine::write_registers(const Registers& registers) {
  for (unsigned i = 0; i <= number(Register::R15); ++i) {
    processor[static_cast<Register>(i)] = registers.general[dwarf_number(static_cast<Register>(i))];
  }
}

// ---- Code ----

void Machine::name_code(std::string name, Address address) {
  outside_code_.push_back({std::move(name), address, 1});
}

// All that is not the program passes for one shared library.
std::vector<runtime::SystemFile> Machine::list_files() {
  return {{.name = "the simulator", .begin = doors_begin, .end = runtime_end, .read = [this] {
             return runtime::FileContents{.functions = outside_code_};
           }}};
}

// An entry has its length, a link that is 0 in a shared entry, and then its function's place.
void Machine::add_unwind_table(const emit::LoadedPart& table) {
  const std::uint8_t* const begin = table.bytes.data();
  for (dwarf::Cursor entries{begin, begin + table.bytes.size()}; !entries.at_end();) {
    const std::uint8_t* start = entries.next;
    const auto length = entries.read<std::uint32_t>();
    dwarf::Cursor entry{entries.next};
    entries.next += length;
    if (length == 0 || entry.read<std::uint32_t>() == 0) continue;
    const Address field = table.address + (entry.next - begin);
    const Address function = field + entry.read<std::int32_t>();
    unwind_entries_.try_emplace(function + entry.read<std::uint32_t>(),
                                UnwindEntry{function, start});
  }
}

Machine::UnwindEntry Machine::unwind_entry_at(Address return_address) const {
  const auto found = unwind_entries_.lower_bound(return_address);
  const bool is_inside = found != unwind_entries_.end() && found->second.function < return_address;
  return is_inside ? found->second : UnwindEntry{};
}

runtime::UnwindRule Machine::find_unwind_rule(Address return_address) {
  using runtime::Unwinding;
  if (return_address == return_to_host) return {Unwinding::Outermost};
  if (return_address == return_to_door || return_address == blocking_return) {
    return {.unwinding = Unwinding::Possible, .frame_end = {dwarf::rsp, 2 * word_size}};
  }
  if (return_address == stub_return || return_address == transition_return_) {
    // A transition has its callee's arguments below the Registers, so rbp points to those.
    const std::uint8_t base = return_address == stub_return ? dwarf::rsp : dwarf::rbp;
    runtime::UnwindRule rule{.unwinding = Unwinding::Possible,
                             .frame_end = {base, sizeof(Registers) + word_size}};
    for (const std::uint8_t number : dwarf::callee_saved) {
      rule.saved[rule.saved_count++] = {number, {base, number * std::int64_t{word_size}}};
    }
    return rule;
  }
  const auto [function, start] = unwind_entry_at(return_address);
  return start ? runtime::read_unwind_rule(start, function, return_address)
               : runtime::UnwindRule{Unwinding::NoTable};
}

// ---- Reports ----

// This is the collector's own Frame at work. Where a damaged stack leads it to no memory it reads
// 0, which is no return address, and so the trace ends.
std::vector<runtime::TracedFrame> Machine::trace_stack() {
  is_tracing_ = true;
  Registers registers{};
  read_registers(registers);
  Address& return_address = registers.general[dwarf::return_address];
  const bool has_called = has_jumped_wild_ || !processor.door_at(processor.instruction()).empty();
  if (has_called) {
    std::memcpy(&return_address, translate(registers.general[dwarf::rsp], word_size), word_size);
    registers.general[dwarf::rsp] += word_size;
  } else {
    // The rule for a return address is that of the instruction before it.
    return_address = processor.instruction() + 1;
  }

  std::vector<runtime::TracedFrame> frames;
  runtime::ThreadStack stack;
  for (runtime::Frame frame(registers, stack);; frame.step_to_caller()) {
    runtime::TracedFrame& traced = frames.emplace_back(
        runtime::TracedFrame{frame.site().point.address, false, frame.stack_pointer()});
    for (std::size_t i = 0; i < traced.registers.size(); ++i) {
      traced.registers[i] = frame.value_of(dwarf::callee_saved[i]);
    }
    if (!frame.can_step() || frames.size() == runtime::most_traced_frames) break;
  }
  if (!has_called || has_jumped_wild_) {
    --frames.front().address;
    frames.front().was_interrupted = true;
  }
  is_tracing_ = false;
  return frames;
}

std::span<const Address> Machine::words_if_mapped(Address address, std::size_t count) {
  const Region* region = memory.find(address);
  if (!region || !region->holds(address, count * word_size)) return {};
  return runtime::words_at(address, count);
}

std::vector<std::span<const Address>> Machine::words_from_malloc() {
  std::vector<std::span<const Address>> words;
  for (const Region* region : memory.regions_between(malloc_begin, malloc_end)) {
    words.emplace_back(runtime::words_at(region->begin, region->size / word_size));
  }
  return words;
}

void Machine::print_report(const std::string& report) {
  std::fflush(stdout);
  std::fputs(report.c_str(), stderr);
}

void Machine::flush_files() { std::fflush(nullptr); }

}  // namespace rootwalk::simulator
