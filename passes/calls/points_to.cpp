#include "passes/calls/points_to.h"

#include <vector>

#include "passes/basics/relocated_pairs.h"

namespace rootwalk::passes {

using namespace ir;

bool is_replaceable(const Global& global) {
  return global.linkage != Linkage::External && global.linkage != Linkage::Internal &&
         global.linkage != Linkage::Private;
}

// Turns the module into constraints.
class PointsTo::Builder {
 public:
  Builder(PointsTo& result, const Module& module, const Summaries& summaries)
      : result_(result), constraints_(result.solved_), module_(module), summaries_(summaries) {}

  void run() {
    result_.first_constant_ = constraints_.add_variables(module_.constants.size());
    for (const Function& function : module_.functions) {
      result_.first_value_.add(constraints_.add_variables(function.values.size()));
      returned_.add(constraints_.add_variables(1));
    }
    result_.origins_.add({});  // Of `unknown_object`.
    for (const GlobalId global : module_.globals.ids()) add_global(global);
    for (std::uint32_t i = 0; i < module_.constants.size(); ++i) {
      add_constant(ValueId{i | ValueId::constant_bit});
    }
    for (const FunctionId id : module_.functions.ids()) add_function(id);
    constraints_.solve();
  }

 private:
  Variable of(ValueId value) const { return result_.variable({current_, value}); }
  // The globals' objects directly follow `unknown_object`.
  static ObjectId object_of(GlobalId global) { return {global.index + 1}; }

  ObjectId add_object(ObjectOrigin origin, const Constraints::Object& object = {}) {
    result_.origins_.add(origin);
    return constraints_.add_object(object);
  }

  void add_global(GlobalId id) {
    const Global& global = module_.globals[id];
    const bool is_final = global.is_defined() && !is_replaceable(global);
    Constraints::Object object{.is_read_only = is_final && (global.is_constant || global.body)};
    if (global.body) {
      object.result = returned_[global.body];
      object.parameters = {result_.first_value_[global.body].index,
                           module_.functions[global.body].parameter_count};
    }
    const ObjectId added = add_object({.global = id}, object);
    if (global.initializer) constraints_.copy(constraints_.contents(added), of(global.initializer));
    // Other files can name a global that isn't local, and can reach any other through its section.
    const bool is_local = global.linkage == Linkage::Internal || global.linkage == Linkage::Private;
    if (!is_local || !global.section.empty()) constraints_.escape(added);
  }

  void add_constant(ValueId id) {
    const Constant& constant = module_.constants[id];
    if (constant.kind == ConstantKind::Aggregate) {
      for (const ValueId element : module_.constants.elements(constant)) {
        constraints_.copy(of(id), of(element));
      }
    } else if (constant.kind == ConstantKind::Address) {
      const Global& global = module_.globals[constant.global];
      if (global.kind == GlobalKind::Alias) {
        constraints_.copy(of(id), of(global.initializer));
      } else {
        constraints_.point(of(id), object_of(constant.global));
      }
      if (is_replaceable(global)) constraints_.point(of(id), unknown_object);
    } else if (constant.kind == ConstantKind::Number && constant.low != 0 &&
               module_.types[constant.type].kind == TypeKind::Pointer) {
      constraints_.point(of(id), unknown_object);
    }
  }

  void add_function(FunctionId id) {
    current_ = id;
    const Function& function = module_.functions[id];
    RelocatedPairs pairs(function);
    if (function.personality) constraints_.escape(of(function.personality));
    for (const BlockId block : function.layout) {
      for (const ValueId value : function.blocks[block].instructions) {
        add_instruction(function, value, pairs);
      }
    }
  }

  void add_instruction(const Function& function, ValueId value, RelocatedPairs& pairs) {
    const std::span<const ValueId> operands = function.operands(value);
    switch (function[value].opcode) {
      case Opcode::Alloca: return point_to_new_object(value);
      case Opcode::Load: return constraints_.load(of(value), of(operands[0]));
      case Opcode::Store: return constraints_.store(of(operands[1]), of(operands[0]));
      case Opcode::Call:
      case Opcode::Invoke: return add_call(function, value);
      case Opcode::Return:
        if (!operands.empty()) constraints_.copy(returned_[current_], of(operands[0]));
        return;

      // An address can be rebuilt from an integer in ways that we don't follow.
      case Opcode::PtrToInt:
      case Opcode::Resume: constraints_.escape(of(operands[0])); return include(value, operands);
      case Opcode::IntToPtr:
      case Opcode::LandingPad:
        constraints_.point(of(value), unknown_object);
        return include(value, operands);
      case Opcode::GetElementPtr:
        // Arithmetic stays within an object, but arithmetic on null is a cast in disguise.
        if (is_number(module_, operands[0])) constraints_.point(of(value), unknown_object);
        return include(value, operands.first(1));

      case Opcode::GcRelocate:
        if (const ValueId derived = pairs.of(value).derived) include(value, {&derived, 1});
        return;
      // A condition or an index only chooses.
      case Opcode::Select: return include(value, operands.last(2));
      case Opcode::ExtractElement: return include(value, operands.first(1));
      case Opcode::InsertElement: return include(value, operands.first(2));
      case Opcode::ICmp:
      case Opcode::FCmp:
      case Opcode::Branch:
      case Opcode::Switch: return;
      default: return include(value, operands);
    }
  }

  // `value` may point to whatever its inputs may.
  void include(ValueId value, std::span<const ValueId> inputs) {
    for (const ValueId input : inputs) {
      const bool is_plain_number =
          is_number(module_, input) &&
          module_.types[module_.constants[input].type].kind != TypeKind::Pointer;
      if (!is_plain_number) constraints_.copy(of(value), of(input));
    }
  }

  void point_to_new_object(ValueId maker) {
    constraints_.point(of(maker), add_object({.site = {current_, maker}}));
  }

  // A statepoint's token stands for its result, which gc.result then copies.
  void add_call(const Function& function, ValueId call) {
    const CallOperands operands = function.call_operands(call);
    for (const ValueId value : operands.deopt) constraints_.escape(of(value));
    for (const ValueId value : operands.transition) constraints_.escape(of(value));
    arguments_.clear();
    for (const ValueId argument : operands.arguments) arguments_.push_back(of(argument));

    const Summary summary = summaries_.of_call(function, call);
    if (!summary.is_known) {
      constraints_.call(of(call), of(operands.callee), arguments_);
      // The contents of unknown memory point to unknown code, so this is a call of that.
      if (is_patchable(module_, function.call(call))) {
        constraints_.call(of(call), constraints_.contents(unknown_object), arguments_);
      }
      return;
    }
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (summary.reaches_result(i)) constraints_.copy(of(call), arguments_[i]);
    }
    if (summary.allocates) point_to_new_object(call);
    if (summary.memory == MemoryFlow::Fetch) constraints_.load(of(call), arguments_[0]);
    if (summary.memory == MemoryFlow::Copy) {
      const Variable in_transit = constraints_.add_variables(1);
      constraints_.load(in_transit, arguments_[1]);
      constraints_.store(arguments_[0], in_transit);
    }
  }

  PointsTo& result_;
  Constraints& constraints_;
  const Module& module_;
  const Summaries& summaries_;
  Table<FunctionId, Variable> returned_;
  FunctionId current_;
  std::vector<Variable> arguments_;
};

PointsTo::PointsTo(const Module& module, const Summaries& summaries) {
  Builder(*this, module, summaries).run();
}

Variable PointsTo::variable(Site site) const {
  const Variable first = site.value.is_local() ? first_value_[site.function] : first_constant_;
  return {first.index + (site.value.index & ~ValueId::constant_bit)};
}

}  // namespace rootwalk::passes
