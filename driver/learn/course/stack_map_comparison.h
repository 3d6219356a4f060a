// Holding a learner's encoder or decoder against ours. A stack map is fixed to the last bit, so
// each function here throws an Error that names the first field to differ.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipeline/steps.h"
#include "runtime/steps/decode_stack_map.h"

namespace rootwalk::driver::learn {

using Bytes = std::vector<std::uint8_t>;

void compare_encodings(const Bytes& right, const Bytes& given);
void compare_decodings(const pipeline::Steps& yours, const Bytes& section);

std::vector<steps::StackMapField> fields_of(const Bytes& section);
std::string describe(const steps::StackMapField& field);  // "'kind' in location 2"

}  // namespace rootwalk::driver::learn
