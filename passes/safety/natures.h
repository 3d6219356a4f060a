// What a word holds, going by how its function makes it and uses it.
//
//     %a = ptrtoint ptr addrspace(1) %x to i64
//     %n = ashr i64 %a, 1                          ; only a number is halved: %x is one
//     %head = load i64, ptr addrspace(1) %y        ; only an object is read: %y is one
//
// In many languages a small integer has the type of a reference. It may cross a safepoint as an
// i64, since no collection changes it, so the warnings have to tell the two apart. This is evidence
// and not proof. Where there is none, or some for each, the nature is Unknown.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "ir/graph.h"
#include "ir/module.h"
#include "runtime/format/values.h"

namespace rootwalk::passes {

enum class Nature : std::uint8_t {
  Unknown,
  Object,  // The address of something in the heap.
  Number,
  Static,  // The address of something that never moves, such as a global.
};

constexpr bool may_move(Nature nature) {
  return nature == Nature::Unknown || nature == Nature::Object;
}

class Natures {
 public:
  Natures(const ir::Module& module, const ir::Function& function,
          const runtime::ValueFormat& format);

  Nature of(ir::ValueId value) const;

  // The value that this one is made from by casts, masks and offsets. What is learned of one is
  // true of the other.
  ir::ValueId origin(ir::ValueId value) const {
    return value.is_local() && origins_[value] ? origins_[value] : value;
  }

  // One step toward the origin: the operand that an instruction casts, masks or adds an offset to,
  // if that is all that it does.
  ir::ValueId source_of(ir::ValueId value) const;

  // Whether a block is reached only after a test of the value's tag has found a number.
  bool is_number_in(ir::ValueId value, ir::BlockId block) const;

  // Whether it is made from a word that is loaded from outside the heap, and stored back with
  // something added. That is how objects are allocated inline.
  bool is_allocation_pointer(ir::ValueId value) const {
    return allocation_pointers_.contains(origin(value));
  }

  // Whether some reference of the function is a number.
  bool shows_numbers() const;
  bool returns_only_numbers() const { return returns_only_numbers_; }

 private:
  enum Evidence : std::uint8_t {
    followed = 1 << 0,      // Memory is read or written through it.
    as_reference = 1 << 1,  // It has a reference's type at some point.
    counted = 1 << 2,       // It goes into arithmetic that makes no sense for an address.
    tested = 1 << 3,        // Its tag is tested, so the program itself isn't sure.
  };

  Nature nature_by_birth(ir::ValueId value) const;
  bool is_from_reference(ir::ValueId value) const;
  bool counts_with_operands(ir::ValueId user) const;
  void learn_from_use(ir::ValueId user);
  void learn_from_branch(ir::ValueId branch, const ir::Graph& graph);
  void learn_from_store(ir::ValueId store);
  void add(ir::ValueId value, unsigned evidence);

  const ir::Module& module_;
  const ir::Function& function_;
  const runtime::ValueFormat format_;
  Table<ir::ValueId, ir::ValueId> origins_;
  Table<ir::ValueId, Nature> births_;  // These two are by origin.
  Table<ir::ValueId, std::uint8_t> evidence_;
  std::map<ir::ValueId, std::vector<ir::BlockId>> number_blocks_;  // By origin.
  std::set<ir::ValueId> allocation_pointers_;
  bool returns_only_numbers_ = false;
  std::optional<ir::Dominators> dominators_;  // Present if there are such blocks.
};

// Whether adding this many bytes can be putting a tag on, taking one off, or changing a number.
bool is_tag_offset(const runtime::ValueFormat& format, std::uint64_t offset);

}  // namespace rootwalk::passes
