// Every way in which an instruction may put a reference into memory.
//
// A store of a reference is only the plainest. The collector goes by what a field holds, and not by
// the type that it was written with, so each of these can fill one too:
//
//     store i64 %bits, ptr addrspace(1) %field           ; as an integer, a double, or byte by byte
//     store <2 x ptr addrspace(1)> %both, ptr %out       ; through a plain pointer
//     call void @qsort(ptr %items, i64 %count, i64 8, ptr @compare)    ; from field to field
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "ir/module.h"
#include "passes/steps/barrier_placement.h"

namespace rootwalk::passes {

// The bytes that an instruction writes. Operands are given by their numbers, so this holds for a
// copy of the function too. A call's first argument is operand 1.
struct WrittenRange {
  std::uint32_t address = 0;
  std::array<std::uint32_t, 2> factors{};  // The length is `bytes` times each of these but 0.
  std::uint64_t bytes = 1;
};

struct MemoryWrite {
  ir::ValueId instruction;
  WrittenRange range;
  steps::Stored value = steps::Stored::Anything;
};

class MemoryWrites {
 public:
  explicit MemoryWrites(const ir::Module& module);

  std::vector<MemoryWrite> in(const ir::Function& function) const;  // In layout order.

 private:
  void add_call(const ir::Function& function, ir::ValueId call,
                std::vector<MemoryWrite>& writes) const;

  const ir::Module& module_;
  // The functions of the C library that the module declares, and that move words about.
  std::vector<std::pair<ir::GlobalId, WrittenRange>> movers_;
};

}  // namespace rootwalk::passes
