// Base search: which object does each reference point into?
//
// A *base* points at the start of an object, or is null. A *derived* pointer is a base plus an
// offset, and may even lie outside the object. The collector can move a derived pointer only if it
// is told the base, so the compiler must name a value that holds it. A vector of references has a
// vector of bases, lane for lane.
//
// The search runs over a graph with a node for each reference, and puts each in a lattice:
//
//                 Unknown              nothing has been seen to reach it yet
//               /    |    \            |
//         base a  base b  base c ...   all that reaches it derives from this one value
//               \    |    /            |
//                 Conflict             no value holds its base; the compiler must make one
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rootwalk::steps {

enum class PointerKind : std::uint8_t {
  // Comes from outside: a parameter, a load, a call's result, null. These are bases by contract.
  Source,
  // Is one of its inputs, plus the offset if it adds one: a getelementptr, cast, phi or select.
  Forward,
  // Puts its inputs' lanes in other places, so no input's base can serve as its own.
  Rearrange,
};

struct PointerNode {
  PointerKind kind = PointerKind::Source;
  bool adds_offset = false;
  std::span<const std::uint32_t> inputs;
  std::span<const std::uint32_t> users;  // The nodes that have this one as an input.
};

enum class BaseLevel : std::uint8_t { Unknown, OneBase, Conflict };

struct BaseState {
  BaseLevel level = BaseLevel::Unknown;
  std::uint32_t base = 0;  // For OneBase. A base is its own base.

  bool operator==(const BaseState&) const = default;
};

// One move down the lattice: `node` took `state` on hearing from `cause`, or from nobody (itself).
struct BaseMove {
  std::uint32_t round = 0;
  std::uint32_t node = 0;
  std::uint32_t cause = 0;
  BaseState state;
};

// Fills in `states`, which has an Unknown for each node, and must be left with none.
//
//   - A node that no offset can reach is its own base, even if it chooses between two objects. (If
//     it can only be a copy of one such node, that node will do as well.)
//   - A Rearrange that an offset can reach, its own included, is a Conflict.
//   - Any other node has the meet of its inputs' states, as high in the lattice as the loops allow.
//
// The nodes come in any order. A Source has no inputs and no offset. A Forward has inputs, just one
// if it adds an offset, and following them back leads to at least one node of another kind.
//
// If `trace` isn't null, the step may record its moves there. Only the pictures read them.
void find_bases(std::span<const PointerNode> nodes, std::span<BaseState> states,
                std::vector<BaseMove>* trace);

}  // namespace rootwalk::steps
