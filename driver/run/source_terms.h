// From the running program's addresses back to the source.
//
// The runtime knows only addresses and the numbers of locations. Every machine instruction and
// every location knows the IR value that it came from, and so the log can say `list.ll:14` and
// `%cursor`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "emit/loader.h"
#include "pipeline/compilation.h"
#include "runtime/events.h"

namespace rootwalk::driver {

class SourceTerms {
 public:
  // The compilation must have kept its code, and must outlive this.
  SourceTerms(const pipeline::Compilation& compilation, const emit::LoadedImage& image);

  struct Place {
    ir::FunctionId function;  // Absent outside the module's code.
    ir::ValueId instruction;  // May be absent even so, as in a prologue.
    const emit::RecordAccount* record = nullptr;
    const machine::Instruction* machine_instruction = nullptr;  // Only where there is no record.
  };
  Place find(const runtime::CodePoint& point) const;

  // These give "" where they know nothing.
  std::string describe_code(const runtime::CodePoint& point) const;
  std::string describe_location(const runtime::CodePoint& point, std::uint32_t location) const;
  // The pointer that an instruction reads or writes through, or the only one that a call passes.
  std::string describe_address(const runtime::CodePoint& point) const;

 private:
  struct Start {
    runtime::Address address = 0;
    ir::FunctionId function;
  };

  const pipeline::Compilation& compilation_;
  std::vector<Start> starts_;  // In address order.
};

}  // namespace rootwalk::driver
