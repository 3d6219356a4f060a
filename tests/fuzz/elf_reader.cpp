// Fuzzes `rootwalk stackmap`: the ELF reader, the stack map decoder and the three printers.
#include <stdexcept>

#include "viz/records.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  rootwalk::stack_map::ElfFile file;
  try {
    file = rootwalk::stack_map::read_elf({data, size});
  } catch (const std::runtime_error&) {
    return 0;
  }
  rootwalk::viz::stack_maps_as_text(file);
  rootwalk::viz::stack_maps_as_json(file);
  rootwalk::viz::stack_maps_as_hex(file);
  return 0;
}
