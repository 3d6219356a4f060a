// What is known about functions whose bodies we never see: intrinsics, the runtime, the C library.
//
// A *signature* says where a call sends what it is given. A function with a signature keeps no
// argument for later and calls nothing back; of any other, the worst is assumed.
#pragma once

#include <cstdint>

#include "ir/module.h"

namespace rootwalk::passes {

enum class MemoryFlow : std::uint8_t {
  None,
  Copy,   // What argument 1 points to reaches what argument 0 points to.
  Fetch,  // What argument 0 points to reaches the result.
};

struct Signature {
  bool is_known = false;
  std::uint8_t to_result = 0;  // Bit i is set if argument i reaches the result.
  MemoryFlow memory = MemoryFlow::None;
  bool allocates = false;       // The result is a new object.
  bool collects = false;        // It is one of the ways into our collector.
  bool adds_root = false;       // The collector will update what argument 0 points to.
  bool is_invisible = false;    // It touches no memory that the program's loads and stores can see.
  bool ignores_memory = false;  // It doesn't follow the pointers that it is given.

  bool reaches_result(std::size_t argument) const {
    return argument < 8 && (to_result >> argument & 1) != 0;
  }
};

class Signatures {
 public:
  explicit Signatures(const ir::Module& module);

  Signature operator[](ir::GlobalId global) const {
    return global ? signatures_[global] : Signature{};
  }
  // Unknown for an indirect call, and for one that doesn't match its callee's type.
  Signature of_call(const ir::Function& function, ir::ValueId call) const;

 private:
  const ir::Module& module_;
  Table<ir::GlobalId, Signature> signatures_;
};

}  // namespace rootwalk::passes
