// encode (chapter 12). Turn a table into the bytes of a .llvm_stackmaps section. The layout is in
// include/emit/steps/encode_stack_map.h, and the table in include/runtime/format/stack_map.h.
//
// The collector will read what you write. To see a real one, byte by byte:
//
//   rootwalk build -c write-ir.ll -o list.o && rootwalk stackmap --hex list.o
#include "emit/steps/encode_stack_map.h"

#include "emit/bytes.h"

namespace rootwalk::steps {

std::vector<std::uint8_t> encode_stack_map(const stack_map::Table& table) {
  std::vector<std::uint8_t> bytes;
  emit::ByteWriter out(bytes);  // Has u8, u16, u32, u64 and align.
  out.u8(stack_map::version);
  return bytes;
}

}  // namespace rootwalk::steps
