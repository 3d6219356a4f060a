// Step: from a stack map to the bytes of a .llvm_stackmaps section, in LLVM's version 3.
//
// Everything is little-endian, and there are no offsets, only counts:
//
//     header          u8 version, u8 0, u16 0, u32 functions, u32 constants, u32 records
//     each function   u64 address, u64 stack size, u64 records
//     each constant   u64
//     each record     u64 id, u32 return offset, u16 0, u16 locations,
//       each location   u8 kind, u8 0, u16 size, u16 DWARF register, u16 0, i32 offset
//                     padding to 8 bytes, u16 0, u16 live-outs (none here), padding to 8 bytes
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/format/stack_map.h"

namespace rootwalk::steps {

// Writes all that the table says, in its order, with zeros for padding. No record has more
// locations than 16 bits can count. The functions' addresses aren't known yet: a linker or loader
// writes them over those that come from the table.
std::vector<std::uint8_t> encode_stack_map(const stack_map::Table& table);

using EncodeStackMap = decltype(&encode_stack_map);

}  // namespace rootwalk::steps
