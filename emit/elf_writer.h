// An image as an ELF object file, for the system's linker. runtime/format/elf.h has the layouts.
#pragma once

#include <string>

#include "emit/image.h"

namespace rootwalk::emit {

// The file's bytes. It links into a position-independent executable without text relocations, and
// keeps its stack maps under `--gc-sections`.
std::string write_elf(const Image& image);

}  // namespace rootwalk::emit
