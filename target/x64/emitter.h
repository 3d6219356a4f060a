// Emission: from allocated machine functions to an image of code, data, stack maps and unwind
// tables. The code is encoded here, and emit/ makes the rest.
#pragma once

#include <memory>

#include "emit/account.h"
#include "emit/code_tables.h"
#include "emit/image.h"
#include "ir/machine.h"
#include "ir/module.h"

namespace rootwalk::x64 {

// Takes a module's functions one at a time. The module must outlive it, and may gain constants
// meanwhile but no globals. Throws if a stack map record is past the format's limits, or an
// initializer is one that an object file can't express.
class Emitter {
 public:
  // `validate` checks each instruction's operands against what x86-64 allows.
  Emitter(const ir::Module& module, bool validate, const emit::Steps& steps);
  ~Emitter();

  // Call it for every function whose global `is_defined`. It ignores any other.
  void add(const machine::Function& function, emit::Account* account = nullptr);

  // Adds the variables and the stack maps, and gives the image away. Call it once.
  emit::Image finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rootwalk::x64
