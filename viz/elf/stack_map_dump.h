// What `rootwalk stackmap` prints: the stack maps of an ELF file, whoever compiled it.
#pragma once

#include <string>

#include "runtime/elf_file.h"

namespace rootwalk::viz {

// Each record with its locations by role, and pairs as pairs.
std::string stack_maps_as_text(const stack_map::ElfFile& file);

// The same as one JSON document; see docs/json.md.
std::string stack_maps_as_json(const stack_map::ElfFile& file);

// Every byte beside its meaning.
std::string stack_maps_as_hex(const stack_map::ElfFile& file);

}  // namespace rootwalk::viz
