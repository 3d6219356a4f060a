#include "passes/calls/points_to.h"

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
    result_.origins_.add({});
    for (const GlobalId global : module_.globals.ids()) add_global(global);
    for (std::uint32_t i = 0; i < module_.constants.size(); ++i) {
      add_constant(ValueId{i | ValueId::constant_bit});
    }
    for (const FunctionId id : module_.functions.ids()) add_function(id);
    constraints_.solve();
  }

 private:
  Variable of(ValueId value) const { return result_.variable({current_, value}); }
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
    // The linker gathers a named section for whoever asks.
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
    const Table<ValueId, ValueId> tokens = statepoints_of_tokens(function);
    if (function.personality) constraints_.escape(of(function.personality));
    for (const BlockId block : function.layout) {
      for (const ValueId value : function.blocks[block].instructions) {
        add_instruction(function, value, tokens);
      }
    }
  }

  void add_instruction(const Function& function, ValueId value,
                       const Table<ValueId, ValueId>& tokens) {
    std::span<const ValueId> operands = function.operands(value);
    switch (function[value].opcode) {
      case Opcode::Alloca:
        return constraints_.point(of(value), add_object({{}, {current_, value}}));
      case Opcode::Load: return constraints_.load(of(value), of(operands[0]));
      case Opcode::Store: return constraints_.store(of(operands[1]), of(operands[0]));
      case Opcode::Call:
      case Opcode::Invoke: return add_call(function, value);
      case Opcode::Return:
        if (!operands.empty()) constraints_.copy(returned_[current_], of(operands[0]));
        return;
      case Opcode::PtrToInt:
      case Opcode::Resume: constraints_.escape(of(operands[0])); break;
      case Opcode::IntToPtr:
      case Opcode::LandingPad: constraints_.point(of(value), unknown_object); break;
      case Opcode::GetElementPtr:
        // Arithmetic stays within an object, but arithmetic on null is a cast in disguise.
        if (is_number(module_, operands[0])) constraints_.point(of(value), unknown_object);
        operands = operands.first(1);
        break;
      case Opcode::GcRelocate:
        if (!operands[0].is_local() || !tokens[operands[0]]) return;
        operands = function.call_operands(tokens[operands[0]])
                       .live.subspan(function[value].derived_index, 1);
        break;
      case Opcode::Select: operands = operands.subspan(1); break;
      case Opcode::ExtractElement:
      case Opcode::InsertElement: operands = operands.first(operands.size() - 1); break;
      case Opcode::ICmp:
      case Opcode::FCmp:
      case Opcode::Branch:
      case Opcode::Switch: return;
      default: break;
    }
    for (const ValueId operand : operands) {
      if (operand.is_local() || !is_plain_number(operand))
        constraints_.copy(of(value), of(operand));
    }
  }

  bool is_plain_number(ValueId constant) const {
    return is_number(module_, constant) &&
           module_.types[module_.constants[constant].type].kind != TypeKind::Pointer;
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
      const Call& info = function.call(call);
      if (info.patch_bytes != 0 || module_.attribute_lists[info.attributes].patch_bytes) {
        constraints_.call(of(call), constraints_.contents(unknown_object), arguments_);
      }
      return;
    }
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (summary.reaches_result(i)) constraints_.copy(of(call), arguments_[i]);
    }
    if (summary.allocates) constraints_.point(of(call), add_object({{}, {current_, call}}));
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
