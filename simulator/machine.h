// The simulator as the runtime sees it: a System (runtime/system.h), with doors that lead in.
//
// Compiled code calls `rw_collect`, which is a door. Like the native stub, that saves the registers
// on the simulated stack and calls the runtime's handler. The walk then asks this System for each
// frame's unwind rule, and the collector for fresh memory, as it would ask Linux.
//
//     |  the caller's frame  |
//     |  return address      |
//     |  Registers           |   the collector rewrites these, and the door loads them back
//     |  stub_return         |   <- rsp, while the handler runs
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "emit/loader.h"
#include "runtime/stack/walk.h"
#include "runtime/system.h"
#include "simulator/library/library.h"
#include "target/x64/simulator/processor.h"

namespace rootwalk::simulator {

inline constexpr Address stack_end = 0x7FFF'0000'0000;
inline constexpr Address stack_bytes = 8 << 20;  // What Linux usually gives.

// The runtime's variables, and two return addresses of its doors, where no code is.
inline constexpr Address poll_flag_address = library_variables_end;
inline constexpr Address old_space_address = library_variables_end + 0x100;
inline constexpr Address stub_return = library_variables_end + 0x200;
inline constexpr Address blocking_return = library_variables_end + 0x300;
inline constexpr Address runtime_end = library_variables_end + 0x1000;

class Machine final : public runtime::SimulatedSystem {
 public:
  Machine();

  Memory memory;
  Processor processor{memory};

  // In doors.cpp. The address of a function or a variable of the runtime, or 0.
  Address find_in_runtime(std::string_view name) const;

  void add_unwind_table(const emit::LoadedPart& table);
  void name_code(std::string name, Address address);  // For the log and the reports.

  // After a call through a bad pointer there is no code to unwind from, so a report starts at the
  // return address.
  void note_wild_jump() { has_jumped_wild_ = true; }
  [[noreturn]] void stop_on_bad_access(Address address);

 private:
  struct UnwindEntry {
    Address function = 0;
    const std::uint8_t* start = nullptr;
  };
  UnwindEntry unwind_entry_at(Address return_address) const;
  void read_registers(runtime::Registers& registers) const;
  void write_registers(const runtime::Registers& registers);

  // ---- In doors.cpp ----

  void add_doors();
  void add_door(const char* name, std::function<void()> door);
  runtime::Registers& enter_stub();
  void leave_stub(const runtime::Registers& registers);
  void call_handler(void (*handler)(runtime::Registers&));
  void push(Address word);
  void begin_transition();
  void end_transition();

  // ---- In unwinder.cpp ----

  void throw_from(runtime::Registers& registers);
  Address find_catcher(runtime::Registers& registers);  // The end of its frame, or 0.
  // Goes on to the next landing pad on the way there.
  void land(runtime::Registers& registers, Address catcher);

  // ---- The System ----

  void* translate(Address address, std::uint64_t bytes) override;
  Address translate_back(const void* byte) override { return memory.address_of(byte); }

  runtime::Mapping map(runtime::Mapping wanted) override;
  bool extend(runtime::Mapping mapping, std::size_t size) override;
  runtime::Mapping move(runtime::Mapping mapping, Address wanted) override;
  void unmap(runtime::Mapping mapping) override { memory.unmap(mapping.begin, mapping.size); }
  void hide(runtime::Mapping part) override { unmap(part); }

  runtime::LoadCounts count_loads() override { return {}; }
  std::vector<runtime::SystemFile> list_files() override;
  Address shadow_stack_head() override { return 0; }  // The runtime finds it by its name.
  bool write_code(Address address, std::span<const std::uint8_t> bytes) override;
  Address call(Address function, Address first, Address second) override {
    return processor.call(function, {first, second});
  }

  runtime::UnwindRule find_unwind_rule(Address return_address) override;
  runtime::StackBounds stack_of(pthread_t /*thread*/) override {
    return {stack_end - stack_bytes, stack_end};
  }
  Address thread_pointer() override { return 0; }
  bool is_in_signal_handler() override { return false; }
  Address return_address_in_trampoline() override { return transition_return_; }

  std::vector<runtime::TracedFrame> trace_stack() override;
  std::span<const Address> words_if_mapped(Address address, std::size_t count) override;
  std::vector<std::span<const Address>> words_from_malloc() override;
  void print_report(const std::string& report) override;
  void flush_files() override;

  std::map<std::string_view, Address> symbols_;  // The runtime's.
  std::vector<runtime::LoadedSymbol> outside_code_;
  std::map<Address, UnwindEntry> unwind_entries_;  // By the address just past the function.
  Address transition_return_ = 0;
  bool has_jumped_wild_ = false;
  bool is_tracing_ = false;
  Address nothing_ = 0;  // What a backtrace reads where there is no memory.
};

}  // namespace rootwalk::simulator
