// A linked executable, loaded into this process as a *guest*.
//
// The linker has decided what every name means, so the program behaves as it does on its own. But
// here its runtime can call the tool, which knows the source and can record a run.
//
// An executable has the form of a shared library, and the system's loader takes it for one once its
// header says so. What is left is to make up for its not being the process's first file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/format/elf_reader.h"
#include "runtime/host.h"

namespace rootwalk::pipeline {

// What must be the last input of the link, to keep the executable's thread-local variables apart
// from the tool's.
std::string filler_as_assembly();

// Why this executable needs a process of its own, as in "it has its own @malloc", or "".
std::string obstacle_to_hosting(const std::string& executable);

// A file with these bytes and no name. It lasts as long as the process, and this path opens it.
std::string file_in_memory(std::string_view bytes);

// It stays loaded until the process ends.
class Guest {
 public:
  // Runs none of the executable's code. Throws if there is an obstacle, or a library is missing.
  explicit Guest(const std::string& executable);

  std::vector<runtime::LoadedSymbol> symbols(elf::SymbolType type) const;
  // What the sections of one type list, such as the constructors.
  std::vector<runtime::Address> list(elf::SectionType type) const;

 private:
  elf::Reader file_;
  runtime::Address load_bias_ = 0;
};

}  // namespace rootwalk::pipeline
