// Emission: from allocated machine functions to an image of code, data, stack maps and unwind
// tables.
#pragma once

#include <memory>

#include "emit/account.h"
#include "emit/image.h"
#include "emit/steps/encode_stack_map.h"
#include "ir/machine.h"
#include "ir/module.h"

namespace rootwalk::emit {

struct Options {
  bool validate = false;  // Check each instruction's operands against what x86-64 allows.
};

struct Steps {
  steps::EncodeStackMap encode_stack_map = steps::encode_stack_map;
};

// Takes a module's functions one at a time, reusing its storage. The module must outlive it, and
// may gain constants meanwhile but no globals. Throws if a stack map record is past the format's
// limits, or an initializer is one that an object file can't express.
class Emitter {
 public:
  explicit Emitter(const ir::Module& module, const Options& options = {}, const Steps& steps = {});
  ~Emitter();

  // Call it for every function whose global `is_defined`. It ignores any other.
  void add(const machine::Function& function, Account* account = nullptr);

  // Adds the variables and the stack maps, and gives the image away. Call it once.
  Image finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rootwalk::emit
