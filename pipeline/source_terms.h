// From the running program back to the source. The runtime knows only addresses and the
// numbers of locations in a record. But every machine instruction and every location knows the IR
// value that it came from, and so the log can say `list.ll:14` and `%cursor`; or with debug
// information, `list.c:9` and `cursor`.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "pipeline/compilation.h"
#include "runtime/events.h"

namespace rootwalk::pipeline {

// What the compiler knows of an address in the running code.
struct CodeOrigin {
  ir::FunctionId function;  // Absent outside the module's code.
  ir::ValueId instruction;  // Also absent where no IR instruction is at work, as in a prologue.
  const emit::RecordAccount* record = nullptr;                // At a safepoint's return address.
  const machine::Instruction* machine_instruction = nullptr;  // Only where there is no record.
};

class SourceTerms {
 public:
  struct Start {
    runtime::Address address = 0;
    const Compilation* compilation = nullptr;  // It must have kept its code, and outlive this.
    ir::FunctionId function;
  };

  // A program may have several modules, and the ids of a CodeOrigin mean something in just one. So
  // `find` knows only the functions of `shown`. The others below know them all.
  SourceTerms(std::vector<Start> starts, const Compilation* shown);

  CodeOrigin find(const runtime::CodePoint& point) const;

  // These give "" where they know nothing.
  std::string describe_code(const runtime::CodePoint& point) const;
  // Where there is no record, a location is a root of the function's entry in the shadow stack.
  std::string describe_location(const runtime::CodePoint& point, std::uint32_t location) const;
  // The pointer that an instruction reads or writes through, or the only one that a call passes.
  std::string describe_address(const runtime::CodePoint& point) const;
  // For each call, what the root checker finds that it keeps from the collector: `%p in rbx`.
  std::vector<std::string> describe_losses(std::span<const runtime::CodePoint> calls) const;
  static std::string describe_global(runtime::Address word);  // `the global @table+8`

 private:
  struct Names;  // Those of one function's values.

  struct Found {
    const Start* start = nullptr;
    CodeOrigin origin;
  };
  Found find_anywhere(const runtime::CodePoint& point) const;
  std::string describe_value(const Start& start, ir::ValueId value, ir::ValueId call) const;

  std::vector<Start> starts_;  // In address order.
  const Compilation* shown_;
  mutable std::map<const Start*, std::shared_ptr<Names>> names_;
};

}  // namespace rootwalk::pipeline
