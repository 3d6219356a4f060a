// Instruction selection: from an IR function to machine instructions on virtual registers.
#pragma once

#include <cstdint>
#include <memory>

#include "ir/machine/function.h"
#include "ir/module.h"
#include "isel/account.h"
#include "isel/options.h"
#include "isel/steps/previous_slot.h"
#include "isel/steps/relocation_record.h"
#include "isel/steps/slot_assignment.h"

namespace rootwalk::isel {

struct Steps {
  decltype(&steps::assign_fresh_slots) assign_fresh_slots = steps::assign_fresh_slots;
  decltype(&steps::assign_pooled_slots) assign_pooled_slots = steps::assign_pooled_slots;
  decltype(&steps::assign_home_slots) assign_home_slots = steps::assign_home_slots;
  decltype(&steps::find_previous_slot) find_previous_slot = steps::find_previous_slot;
  decltype(&steps::choose_relocation_record) choose_relocation_record =
      steps::choose_relocation_record;
};

// Totals over the functions selected so far.
struct Statistics {
  std::uint64_t statepoints = 0;
  std::uint64_t slots = 0;
  std::uint64_t stores_made = 0;  // Of recorded values, as the slot policy counts them.
  std::uint64_t stores_saved = 0;
  std::uint64_t tail_calls = 0;
  std::uint64_t fast_selected = 0;  // IR instructions.
  std::uint64_t fast_declined = 0;
};

// Takes a verified module's functions one at a time, reusing its storage. It adds constants to
// the module, and changes nothing else.
class Selector {
 public:
  Selector(ir::Module& module, const Options& options, const Steps& steps);
  ~Selector();

  void select(ir::FunctionId function, machine::Function& result, Account* account = nullptr);
  const Statistics& statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rootwalk::isel
