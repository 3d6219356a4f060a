// Step: choose the roots that stay in callee-saved registers while a statepoint's call runs.
//
// A *root* here is one value at one statepoint. Most can't be decided alone. A family's home slot
// is stored once, and after that only the collector keeps it up to date (slot_problem.h). If %a is
// in a register at one statepoint, the collector updates the register and the home goes stale. So a
// family with a home is in registers at all of its statepoints, or at none.
//
// With one register to give, and with %a and %b both families with homes:
//
//                      %a          %b
//     statepoint 0     register
//     statepoint 1     register    slot        there is no register left for %b
//     statepoint 2                 slot        one is free, but %b can't use it
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rootwalk::steps {

struct RegisterRoot {
  std::uint32_t statepoint = 0;
  std::uint32_t family = 0;
  // Its family lives in one home slot unless it gets registers. This is the same for all of a
  // family's roots, and such a family has at most one root at each statepoint.
  bool has_home = false;
  bool is_derived = false;  // Its base is another value.
  // False for a vector, a constant, and others that must be in a slot at this statepoint.
  bool fits_register = true;
};

struct RegisterProblem {
  std::span<const RegisterRoot> roots;  // In the order of their statepoints.
  std::uint32_t statepoint_count = 0;
  std::uint32_t family_count = 0;  // A family may have no roots.
  std::uint32_t limit = 0;         // Registers at each statepoint: the N of --gc-registers=N.
};

// Returns the roots that get a register, as indices into `roots`, once each and in any order.
//
// A *claim* is what must be decided together: all the roots of a family with a home, or else a
// single root. It is derived if its first root is. The rules are these.
//
// 1. A claim is granted whole or not at all, and only if all of its roots have `fits_register`.
// 2. No statepoint has more than `limit` roots in registers.
// 3. A claim that fits is refused only if one of its statepoints has no register left.
// 4. Derived claims come first: one is refused only if it would be with no base in a register. But
//    a family with a home is the harder to place, and may go before any root without one.
//
// Among equals, any may win.
std::vector<std::uint32_t> choose_register_roots(const RegisterProblem& problem);

}  // namespace rootwalk::steps
