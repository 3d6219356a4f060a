// decode (chapter 12). Read a .llvm_stackmaps section for the collector. The layout is in
// include/emit/steps/encode_stack_map.h, and your duties in
// include/runtime/steps/decode_stack_map.h.
//
// A linked program has several tables end to end. A record from LLVM may end with live-outs, of 4
// bytes each, which you skip. Throw std::runtime_error if the section is cut short, or has a wrong
// version, kind, constant index or record count. `fields` only feeds `stackmap --hex`, and you may
// ignore it.
#include "runtime/steps/decode_stack_map.h"

#include <stdexcept>

namespace rootwalk::steps {

std::vector<stack_map::Table> decode_stack_map(std::span<const std::uint8_t> section,
                                               std::vector<StackMapField>* fields) {
  std::vector<stack_map::Table> tables;
  return tables;
}

}  // namespace rootwalk::steps
