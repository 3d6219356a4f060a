// What is known about functions whose bodies we never see: intrinsics, the runtime, the C library.
//
// A *summary* stands in for such a body. It says where a call sends what it is given, and which
// memory it touches. Of a function without one, the worst is assumed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "ir/module.h"

namespace rootwalk::passes {

enum class MemoryFlow : std::uint8_t {
  None,
  Copy,   // What argument 1 points to reaches what argument 0 points to.
  Fetch,  // What argument 0 points to reaches the result.
};

// Bit i stands for argument i.
using ArgumentSet = std::uint8_t;

struct Summary {
  bool is_known = false;      // The function calls nothing back, and keeps no argument but a root.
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

// Whether a call is a sled, which the runtime may turn into a call of anything.
bool is_patchable(const ir::Module& module, const ir::Call& call);

}  // namespace rootwalk::passes
