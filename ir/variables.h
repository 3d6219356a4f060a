// Which variable of the user's source a value is.
//
// There are two answers. A value was *made for* at most one variable, and messages use that. But a
// root should be called after the variables that *hold* it during the safepoint:
//
//     Node a = make();      %call is made for `a`,
//     Node b = a;
//     a = NULL;
//     rw_collect();         but here only `b` holds it.
//
// The second answer comes from the function's assignments. An optimizing front end writes those as
// debug records. Otherwise they are the stores to each variable's alloca, which `promote_allocas`
// notes as it removes them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "ir/debug_info.h"
#include "ir/module.h"

namespace rootwalk::ir {

// Fills in each function's `variables` and `assignments`, from the debug records.
void bind_variables(Module& module);

// A value's entry in `Function::variables`, which for an alloca is the variable that is kept in it.
VariablePart own_variable(const Function& function, ValueId value);
void set_variable(Function& function, ValueId value, VariablePart variable);
// The member that is kept at an offset into an alloca.
VariablePart part_at(const Function& function, ValueId alloca, std::uint64_t offset);

// The line of the instruction that the value stands for. May be absent.
SourceLine source_line(const Module& module, const Function& function, ValueId value);

// The name of the variable that the value was made for, or "". Takes constant time.
std::string variable_of(const Module& module, const Function& function, ValueId value);

// `node (%call)`, or `%call` if the variable is "".
std::string beside(std::string_view variable, std::string_view ir_name);

// A value's *original* is the one that it is a mere copy of, or else itself. The copies are
// relocations, pointers that are worked out again, and phis that join those with their original.
enum class Copies : std::uint8_t {
  Added,
  All
};  // Whether the input's own count too, and its casts.
Table<ValueId, ValueId> find_originals(const Function& function, Copies which);

class Variables {
 public:
  Variables(const Module& module, const Function& function);

  // The variables that are in scope at the instruction, and hold the value or one that it is a
  // relocation of, on every path there: `b`, or `a = b`. If some of them are read later, the
  // others are left out. Gives "" if there is none.
  std::string holding(ValueId value, ValueId instruction) const;

 private:
  class Search;

  const Module& module_;
  const Function& function_;
  mutable std::shared_ptr<Search> search_;  // Made when first needed.
};

}  // namespace rootwalk::ir
