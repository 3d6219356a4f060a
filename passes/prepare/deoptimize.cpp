#include "passes/prepare/deoptimize.h"

#include <utility>
#include <vector>

namespace rootwalk::passes {

using namespace ir;

namespace {

void call_runtime_instead(Module& module, Function& function, ValueId call) {
  std::vector<TypeId> parameters;
  for (const ValueId argument : function.call_operands(call).arguments) {
    parameters.push_back(module.type_of(function, argument));
  }
  const GlobalId runtime =
      module.declare_function("__llvm_deoptimize", module.types.function(types::void_type, {}));
  function.operands(call)[0] = module.address_of(runtime);
  function[call].type = types::void_type;
  function[call].name = {};

  Call& info = function.calls[function[call].call];
  AttributeList attributes = module.attribute_lists[info.attributes];
  attributes.result = {};
  info.attributes = module.attribute_lists.add(std::move(attributes));
  info.signature = module.types.function(types::void_type, parameters);
  info.tail = TailMarker::None;
}

}  // namespace

void lower_deoptimize(Module& module, Function& function) {
  for (const BlockId block : function.layout) {
    const std::vector<ValueId>& instructions = function.blocks[block].instructions;
    const ValueId last = instructions.back();
    if (function[last].opcode != Opcode::Return || instructions.size() < 2) continue;
    const ValueId call = instructions[instructions.size() - 2];
    if (intrinsic_of(module, function, call) != Intrinsic::Deoptimize) continue;
    call_runtime_instead(module, function, call);
    function[last].opcode = Opcode::Unreachable;
    function[last].operands = {};
  }
}

}  // namespace rootwalk::passes
