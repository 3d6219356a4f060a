// A simulated process: compiled code, the C library and the runtime, on the simulated processor.
//
//     Process process(images, "list.ll");
//     process.processor().load(..., process.address_of(0, symbol));  // For each function.
//     process.run(arguments, options);
//
// Its memory is the same on every host and in every run:
//
//            0x10'0000   doors, which lead to the runtime (doors.cpp) and the library (library/)
//            0x20'0000   their variables
//            0x40'0000   the program's code, constants and variables
//     0x3000'0000'0000   the heap's spaces, at the addresses that they have natively
//     0x5000'0000'0000   malloc's memory
//     0x7FFF'0000'0000   the end of the stack
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emit/loader.h"
#include "ir/diagnostic.h"
#include "runtime/process.h"
#include "simulator/library/library.h"
#include "simulator/machine.h"

namespace rootwalk::simulator {

// An Error whose position is in the source of one of several images.
struct InputError : Error {
  InputError(const Error& error, std::size_t input) : Error(error), input(input) {}
  std::size_t input;
};

// The runtime has one heap, so a host's process may have just one of these.
class Process {
 public:
  // Links and loads. Throws if the images use anything that the simulator doesn't have.
  Process(std::span<const emit::Image* const> images, const std::string& name);

  Processor& processor() { return machine_.processor; }
  const emit::LoadedImage& image() const { return image_; }
  Address address_of(std::size_t input, emit::SymbolId symbol) const;
  bool is_in_library(const std::string& name) { return library_.find(name) != 0; }

  // Calls the constructors, `main` and `exit`, and then ends the host's process likewise. A fault
  // becomes the runtime's report. The runtime must have been told of the image.
  [[noreturn]] void run(std::span<const std::string> arguments, runtime::Options options);

 private:
  emit::Block allocate(std::uint64_t size, std::uint64_t alignment);
  Address resolve(const std::string& name);
  Address push_arguments(std::span<const std::string> arguments);
  bool has_just_called(Address instruction);
  [[noreturn]] void report(const Fault& fault);

  Machine machine_;
  Library library_;
  std::vector<std::uint32_t> first_symbols_;  // Of each input, in the combined image.
  std::shared_ptr<std::uint8_t> image_bytes_;
  emit::LoadedImage image_;
};

}  // namespace rootwalk::simulator
