// `.eh_frame`: how to get from any instruction of a function to its caller's frame.
//
// The collector's stack walk, exceptions and debuggers all rely on it. A function's entry (an FDE)
// is a little program, in the language of runtime/format/call_frame.h, with a step for each change
// of its frame. What entries have in common, such as the personality function, is in a shared CIE.
#pragma once

#include <cstdint>
#include <map>

#include "emit/function_code.h"
#include "emit/image_builder.h"

namespace rootwalk::emit {

class UnwindTable {
 public:
  UnwindTable(const ir::Module& module, ImageBuilder& image) : module_(module), image_(image) {}

  // Describes the function, and adds its exception table if it has landing pads.
  void add(const FunctionCode& code);

 private:
  std::uint32_t common_entry(Target personality);

  const ir::Module& module_;
  ImageBuilder& image_;
  std::map<Target, std::uint32_t> common_entries_;  // By personality, which may be absent.
};

}  // namespace rootwalk::emit
