// What is known about functions whose bodies we never see: intrinsics, the runtime, the C library.
//
//     %found = call ptr @strchr(ptr %text, i32 44)
//
// Of an unknown function we must assume the worst: that it keeps %text, writes to any memory that
// it can reach, and returns anything. A *summary* stands in for the missing body. That of `strchr`
// says that it keeps no argument, calls nothing back, and makes its result from the first argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "ir/module.h"

namespace rootwalk::passes {

// How a call moves the contents of memory, which may be pointers.
enum class MemoryFlow : std::uint8_t {
  None,
  Copy,   // What argument 1 points to reaches what argument 0 points to.
  Fetch,  // What argument 0 points to reaches the result.
};

// Bit i stands for argument i.
using ArgumentSet = std::uint8_t;

struct Summary {
  bool is_known = false;      // It calls nothing back, and keeps no argument unless `adds_root`.
  ArgumentSet to_result = 0;  // The arguments from which the result may be made.
  MemoryFlow memory = MemoryFlow::None;
  bool allocates = false;       // The result is a new object.
  bool collects = false;        // It is one of the ways into our collector.
  bool adds_root = false;       // The collector will update what argument 0 points to.
  bool is_invisible = false;    // It touches no memory that the program's loads and stores can see.
  bool ignores_memory = false;  // It doesn't follow the pointers that it is given.

  bool reaches_result(std::size_t argument) const {
    return argument < std::numeric_limits<ArgumentSet>::digits && (to_result >> argument & 1) != 0;
  }
};

// The summary of each of a module's functions.
class Summaries {
 public:
  explicit Summaries(const ir::Module& module);

  Summary operator[](ir::GlobalId global) const { return summaries_[global]; }
  // Unknown for an indirect call, for one that doesn't match its callee's type, and for one that
  // may be patched to go elsewhere.
  Summary of_call(const ir::Function& function, ir::ValueId call) const;

 private:
  const ir::Module& module_;
  Table<ir::GlobalId, Summary> summaries_;
};

// How a function of the C library hands its pointer arguments to the kernel. The warnings care,
// because the kernel doesn't fault on a stale pointer. It just makes the call fail.
struct KernelUse {
  // How many pointers deep the kernel may go: 1 for the buffer of `write`, and 2 for `writev`,
  // whose argument points to pointers. 0 for a function that is not known to call it.
  int depth = 0;
  bool keeps_pointer = false;  // The library goes on using it after the call: `setvbuf`.
};

KernelUse kernel_use(const ir::Module& module, ir::GlobalId callee);  // The callee may be absent.

// Whether a call is compiled as a run of nops, which the runtime may patch to call anything.
bool is_patchable(const ir::Module& module, const ir::Call& call);

}  // namespace rootwalk::passes
