// What both selectors need to know about x86-64's instructions: which of them overwrite a source,
// and how a comparison's answer is read from the flags.
#pragma once

#include "ir/function.h"
#include "ir/machine/instruction.h"

namespace rootwalk::isel {

// Arithmetic overwrites its first source with its result. But `lea` can stand in for an addition of
// registers or an immediate, and `imul` has a form with an immediate and two registers.
inline machine::Role role_of_first_source(const machine::Instruction& arithmetic) {
  return is_tied(arithmetic) ? machine::Role::Tied : machine::Role::Source;
}

// How to read a predicate from the flags after comparing a with b, or b with a if `is_swapped`.
// A floating-point comparison with a NaN sets the flags for both "equal" and "below", and parity.
// Oeq and Une need parity as well as this condition; True and False need no comparison.
struct FlagTest {
  machine::Condition condition = machine::Condition::Equal;
  bool is_swapped = false;
};

constexpr FlagTest flag_test(ir::Predicate predicate) {
  using enum ir::Predicate;
  using machine::Condition;
  switch (predicate) {
    case Eq:
    case Oeq:
    case Ueq:
    case True:
    case False: return {Condition::Equal};
    case Ne:
    case One:
    case Une: return {Condition::NotEqual};
    case Ugt:
    case Ogt: return {Condition::Above};
    case Uge:
    case Oge: return {Condition::AboveOrEqual};
    case Ult:
    case Fult: return {Condition::Below};
    case Ule:
    case Fule: return {Condition::BelowOrEqual};
    case Sgt: return {Condition::Greater};
    case Sge: return {Condition::GreaterOrEqual};
    case Slt: return {Condition::Less};
    case Sle: return {Condition::LessOrEqual};
    case Olt: return {Condition::Above, true};
    case Ole: return {Condition::AboveOrEqual, true};
    case Fugt: return {Condition::Below, true};
    case Fuge: return {Condition::BelowOrEqual, true};
    case Ord: return {Condition::NoParity};
    case Uno: return {Condition::Parity};
  }
  return {};
}

constexpr bool is_signed(ir::Predicate predicate) {
  return predicate >= ir::Predicate::Sgt && predicate <= ir::Predicate::Sle;
}

// The condition that says the same of two integers compared the other way round.
constexpr machine::Condition mirrored(machine::Condition condition) {
  using enum machine::Condition;
  switch (condition) {
    case Below: return Above;
    case Above: return Below;
    case BelowOrEqual: return AboveOrEqual;
    case AboveOrEqual: return BelowOrEqual;
    case Less: return Greater;
    case Greater: return Less;
    case LessOrEqual: return GreaterOrEqual;
    case GreaterOrEqual: return LessOrEqual;
    default: return condition;
  }
}

}  // namespace rootwalk::isel
