// Reading a frame's deopt values, and replacing the frame with them.
//
// Deopt values are the state that some slower version of a function needs in order to take over.
// The compiler doesn't pass them anywhere: it only records where each already is.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <string>

#include "runtime/code/modules.h"
#include "runtime/format/statepoint.h"
#include "runtime/handlers.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/stack/walk.h"
#include "runtime/threads/threads.h"

namespace rootwalk::runtime {
namespace {

using stack_map::Location;
using stack_map::LocationKind;
using Wide = __int128_t;

using dwarf::argument_registers;
using Arguments = std::array<std::int64_t, argument_registers.size()>;

std::span<const Location> deopt_locations(const CodePoint& call, const char* callee) {
  if (!call.record) {
    stop(StopStatus::Misuse,
         formatted("the call of %s has no stack map record, and so no deopt values", callee));
  }
  return as_statepoint(*call.table, *call.record)->deopt;
}

Wide sign_extended(const void* bytes, std::size_t size) {
  __uint128_t value = 0;
  std::memcpy(&value, bytes, size);
  const std::size_t unused_bits = 8 * (sizeof value - size);
  return static_cast<Wide>(value << unused_bits) >> unused_bits;
}

// This frame called the runtime itself, so even its caller-saved registers are at hand, as
// "deopt-lowering"="live-in" requires.
Wide read_value(const CodePoint& call, const Location& location, const Registers& registers) {
  if (const auto constant = constant_of(*call.table, location)) return *constant;
  const std::uint16_t number = location.dwarf_register;
  const bool is_general = number <= dwarf::r15;
  const bool is_vector = number >= dwarf::xmm0 && number <= dwarf::xmm15;

  if (location.size > 0 && location.size <= sizeof(Wide)) {
    if (location.kind == LocationKind::Register) {
      if (is_vector) return sign_extended(&registers.vector[number - dwarf::xmm0], location.size);
      if (is_general) return sign_extended(&registers.general[number], location.size);
    } else if (is_general) {
      const Address address = registers.general[number] + location.offset;
      if (location.kind == LocationKind::Direct) return address;
      return sign_extended(bytes_at(address, location.size), location.size);
    }
  }
  stop(StopStatus::Misuse, formatted("cannot read the %d-byte deopt value in %s as an integer",
                                     location.size, to_string(*call.table, location).c_str()));
}

// Returns how many there are.
std::size_t read_arguments(const CodePoint& call, const Registers& registers, Arguments& values) {
  const std::span<const Location> locations = deopt_locations(call, "__llvm_deoptimize");
  if (locations.size() > values.size()) {
    stop(
        StopStatus::Misuse,
        formatted("__llvm_deoptimize passes on at most 6 deopt values, not %zu", locations.size()));
  }
  for (std::size_t i = 0; i < locations.size(); ++i) {
    values[i] = static_cast<std::int64_t>(read_value(call, locations[i], registers));
    if (locations[i].size > word_size) {
      stop(StopStatus::Misuse, "__llvm_deoptimize cannot pass on a value of over 64 bits");
    }
  }
  return locations.size();
}

// printf has no format for 128 bits.
std::string decimal(Wide value) {
  std::string digits;
  __uint128_t rest = value < 0 ? -static_cast<__uint128_t>(value) : value;
  do {
    digits += static_cast<char>('0' + rest % 10);
    rest /= 10;
  } while (rest != 0);
  if (value < 0) digits += '-';
  std::ranges::reverse(digits);
  return digits;
}

}  // namespace

extern "C" void rootwalk_on_print_deopt_state(Registers& registers) {
  const CodePoint call = [&] {
    const Exclusive exclusive;
    const Frame frame(registers, this_thread.stack);
    frame.require_sure_record();
    return frame.site().point;
  }();
  std::string line;
  for (const Location& location : deopt_locations(call, "rw_print_deopt_state")) {
    if (!line.empty()) line += ' ';
    line += decimal(read_value(call, location, registers));
  }
  std::puts(line.c_str());
}

// Leaves `registers` as they would be had the dropped frame's caller just called `resume` instead.
extern "C" void rootwalk_on_deoptimize(Registers& registers) {
  const Exclusive exclusive;
  Frame frame(registers, this_thread.stack);
  frame.require_walkable();
  const Address resume = registers.general[dwarf::rdi];
  Arguments values{};
  const std::size_t count = read_arguments(frame.site().point, registers, values);
  if (is_watched()) {
    announce(
        Deoptimized{frame.description(), find_instruction(resume), std::span(values).first(count)});
  }

  // Do what the dropped frame's epilogue would have done, short of popping the return address.
  frame.step_to_caller();
  for (const std::uint16_t number : dwarf::callee_saved) {
    registers.general[number] = frame.value_of(number);
  }
  registers.general[dwarf::rsp] = frame.stack_pointer() - word_size;

  // The stub jumps to this address when it has loaded the registers.
  registers.general[dwarf::return_address] = resume;
  for (std::size_t i = 0; i < count; ++i) registers.general[argument_registers[i]] = values[i];
}

}  // namespace rootwalk::runtime
