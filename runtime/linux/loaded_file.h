// A file that the system has loaded: the executable, or a shared library.
//
// A loader maps a file's *segments*, such as "all the code" and "all the writable data", and keeps
// a list of them. It keeps no list of *sections*, such as .llvm_stackmaps, nor the names of all the
// functions. So to find the stack maps of `libtree.so`, the runtime opens that file again, and must
// first make sure that it has not been replaced since it was loaded.
#pragma once

#include <link.h>

#include <span>
#include <string>
#include <vector>

#include "runtime/system.h"

namespace rootwalk::runtime {

struct LoadedFile {
  std::string name;       // As the system's loader knows it; empty for the executable.
  Address load_bias = 0;  // What the system added to the addresses in the file.
  std::span<const Elf64_Phdr> segments;

  Address begin() const;
  Address end() const;
  SystemFile describe() const;
};

std::vector<LoadedFile> list_loaded_files();
LoadCounts count_loaded_files();

// The memory that malloc hands small blocks out of, or nothing if the system won't say.
std::span<const Address> words_of_small_blocks();

}  // namespace rootwalk::runtime
