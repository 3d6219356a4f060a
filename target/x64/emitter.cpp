#include "emit/emitter.h"

#include "emit/function_code.h"
#include "emit/global_roots.h"
#include "emit/globals.h"
#include "emit/image_builder.h"
#include "emit/stack_map_builder.h"
#include "emit/unwind_table.h"

namespace rootwalk::emit {

struct Emitter::State {
  State(const ir::Module& module, const Options& options, const Steps& steps)
      : module(module), steps(steps), code(module, image, options.validate) {}

  const ir::Module& module;
  Steps steps;
  ImageBuilder image{module};
  FunctionCode code;
  StackMapBuilder stack_map{module};
  UnwindTable unwind_table{module, image};
};

Emitter::Emitter(const ir::Module& module, const Options& options, const Steps& steps)
    : state_(std::make_unique<State>(module, options, steps)) {}

Emitter::~Emitter() = default;

void Emitter::add(const machine::Function& function, Account* account) {
  const ir::Module& module = state_->module;
  if (account) *account = {};
  if (!module.globals[module.functions[function.origin].global].is_defined()) return;
  state_->code.emit(function, account);
  state_->stack_map.add(state_->code, account);
  state_->unwind_table.add(state_->code);
}

Image Emitter::finish() {
  state_->stack_map.finish(state_->image, state_->steps.encode_stack_map);
  add_globals(state_->module, state_->image);
  add_global_roots(state_->module, state_->image);
  return state_->image.take();
}

}  // namespace rootwalk::emit
