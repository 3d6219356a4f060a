// Which objects each value of a module may point to.
//
//     @operation = internal global ptr @square        the contents of @operation include @square
//     %code = load ptr, ptr @operation                %code includes the contents of @operation
//     %result = call i64 %code(i64 4)                 so this call can only go to @square
//
// This is Andersen's analysis. Each value has a set of objects, and each object has a set for the
// pointers inside it. Each instruction is read as a *constraint*, which says that one set includes
// another, and the constraints are applied until no set grows.
//
// An object is a global, or everything that one alloca or one allocating call makes. The analysis
// ignores the order of instructions, the caller of a function and the fields of an object. It
// follows values of every type, because a copy may move a pointer as an integer or byte by byte.
//
// All the code and memory that we can't see is one object, `unknown_object`. An object *escapes*
// when such code can reach it, and from then on a pointer to `unknown_object` may be a pointer to
// it.
//
// The solver comes first, and knows nothing of the IR. Then comes the translation of a module into
// constraints.
#include "passes/calls/call_graph.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "ir/pointer_flow.h"
#include "passes/basics/queries.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// ---- The solver ----
//
// Each constraint is kept as a *rule* on one set: something to do for each member that the set has
// or will get. For `%v = load %p` the rule is on the set of %p. When @g arrives there, the rule
// adds another one, on the contents of @g, which copies them to the set of %v.

class Solver {
 public:
  // What the rules need to know of an object.
  struct Object {
    bool is_read_only = false;
    // If it is a function whose body is known: the sets of its result and its parameters.
    SetId result;
    Range parameters;
  };

  explicit Solver(PointsTo& solution) : solution_(solution), outside_(add_sets(1)) {
    escape(add_object({}, {}));  // This is `unknown_object`.
  }

  // Returns the first.
  SetId add_sets(std::uint32_t count) {
    const SetId first{solution_.sets.size()};
    solution_.sets.resize(first.index + count);
    progress_.resize(first.index + count);
    return first;
  }

  ObjectId add_object(ObjectOrigin origin, const Object& object) {
    solution_.origins.add(origin);
    solution_.content_sets.add(add_sets(1));
    solution_.escaped.add(false);
    return objects_.add(object);
  }

  SetId contents(ObjectId object) const { return solution_.content_sets[object]; }

  // pointer ∋ object
  void point(SetId pointer, ObjectId object) {
    std::vector<ObjectId>& members = solution_.sets[pointer];
    // A set that has overflowed holds `unknown_object`, which stands for whatever has escaped.
    if (pointer == outside_ || members.size() > largest_points_to_set) return escape(object);
    const auto has = [&](ObjectId one) { return std::ranges::find(members, one) != members.end(); };
    if (has(object)) return;
    if (members.size() == largest_points_to_set) {
      escape(object);
      if (has(unknown_object)) return;
      object = unknown_object;
    }
    const bool is_on_worklist = progress_[pointer].done < members.size();
    if (!is_on_worklist) grown_.push_back(pointer);
    members.push_back(object);
  }

  // to ⊇ from
  void copy(SetId to, SetId from) { add_rule(from, {Kind::Copy, to}); }
  // to ⊇ *pointer
  void load(SetId to, SetId pointer) { add_rule(pointer, {Kind::Load, to}); }
  // *pointer ⊇ from
  void store(SetId pointer, SetId from) { add_rule(pointer, {Kind::Store, from}); }

  // For each function in `callee`: its parameters ⊇ arguments, and result ⊇ its result.
  void call(SetId result, SetId callee, std::span<const SetId> arguments) {
    add_rule(callee, {Kind::Call, result, arguments_.add(arguments)});
  }

  // Hands all that a pointer may point to, or one object, to unknown code.
  void escape(SetId pointer) { copy(outside_, pointer); }
  void escape(ObjectId object) {
    if (solution_.escaped[object]) return;
    solution_.escaped[object] = true;
    newly_escaped_.push_back(object);
  }

  void solve() {
    while (!grown_.empty() || !newly_escaped_.empty()) {
      if (!newly_escaped_.empty()) {
        const ObjectId object = newly_escaped_.back();
        newly_escaped_.pop_back();
        expose(object);
        continue;
      }
      const SetId set = grown_.back();
      grown_.pop_back();
      Progress& progress = progress_[set];
      while (progress.done < solution_.sets[set].size()) {
        const ObjectId member = solution_.sets[set][progress.done++];
        for (std::uint32_t rule = progress.first_rule; rule != no_index; rule = rules_[rule].next) {
          apply(rules_[rule], member);
        }
      }
    }
  }

 private:
  enum class Kind : std::uint8_t { Copy, Load, Store, Call };

  struct Rule {
    Kind kind = Kind::Copy;
    SetId other;                    // What is copied or loaded to, stored from, or returned to.
    Range arguments;                // Of a call.
    std::uint32_t next = no_index;  // The same set's next rule.
  };

  struct Progress {
    std::uint32_t done = 0;  // How many of the set's members the rules have been applied to.
    std::uint32_t first_rule = no_index;
  };

  // A rule that comes late catches up with the members that the others have been applied to.
  void add_rule(SetId set, Rule rule) {
    rule.next = std::exchange(progress_[set].first_rule, static_cast<std::uint32_t>(rules_.size()));
    rules_.push_back(rule);
    for (std::uint32_t i = 0; i < progress_[set].done; ++i) apply(rule, solution_.sets[set][i]);
  }

  // The rule is a copy, because applying it may add to `rules_`.
  void apply(Rule rule, ObjectId member) {
    switch (rule.kind) {
      case Kind::Copy: return point(rule.other, member);
      case Kind::Load:
        if (member == unknown_object) return point(rule.other, unknown_object);
        return copy(rule.other, contents(member));
      case Kind::Store:
        if (objects_[member].is_read_only) return;
        return copy(member == unknown_object ? outside_ : contents(member), rule.other);
      case Kind::Call: return bind(rule, objects_[member]);
    }
  }

  // Arguments for which there is no known parameter escape, and an unknown result may be anything.
  void bind(const Rule& call, const Object& callee) {
    for (std::uint32_t i = 0; i < call.arguments.count; ++i) {
      copy(i < callee.parameters.count ? SetId{callee.parameters.first + i} : outside_,
           arguments_[call.arguments][i]);
    }
    if (callee.result) {
      copy(call.other, callee.result);
    } else {
      point(call.other, unknown_object);
    }
  }

  // Unknown code may read an escaped object, write anything to it, and call it with anything.
  void expose(ObjectId id) {
    const Object& object = objects_[id];
    escape(contents(id));
    if (!object.is_read_only) point(contents(id), unknown_object);
    if (object.result) escape(object.result);
    for (std::uint32_t i = 0; i < object.parameters.count; ++i) {
      point(SetId{object.parameters.first + i}, unknown_object);
    }
  }

  PointsTo& solution_;
  Table<SetId, Progress> progress_;
  Table<ObjectId, Object> objects_;
  std::vector<Rule> rules_;
  Pool<SetId> arguments_;
  const SetId outside_;  // Whatever flows into this set escapes.

  // The two worklists.
  std::vector<SetId> grown_;
  std::vector<ObjectId> newly_escaped_;
};

// ---- From a module to constraints ----

class Translator {
 public:
  Translator(const Module& module, const Summaries& summaries)
      : module_(module), summaries_(summaries) {}

  PointsTo run() {
    solution_.first_constant = solver_.add_sets(module_.constants.size());
    for (const Function& function : module_.functions) {
      solution_.first_value.add(solver_.add_sets(function.values.size()));
      returned_.add(solver_.add_sets(1));
    }
    for (const GlobalId global : module_.globals.ids()) add_global(global);
    for (std::uint32_t i = 0; i < module_.constants.size(); ++i) {
      add_constant(ValueId{i | ValueId::constant_bit});
    }
    for (const FunctionId id : module_.functions.ids()) add_function(id);
    solver_.solve();
    return std::move(solution_);
  }

 private:
  SetId of(ValueId value) const { return solution_.set_of({current_, value}); }

  void add_global(GlobalId id) {
    const Global& global = module_.globals[id];
    const bool is_final = global.is_defined() && !is_replaceable(global);
    Solver::Object object{.is_read_only = is_final && (global.is_constant || global.body)};
    if (global.body) {
      object.result = returned_[global.body];
      object.parameters = {solution_.first_value[global.body].index,
                           module_.functions[global.body].parameter_count};
    }
    const ObjectId added = solver_.add_object({.global = id}, object);
    global_objects_.add(added);
    if (global.initializer) solver_.copy(solver_.contents(added), of(global.initializer));
    // Other files can name a global that isn't local, and can reach any other through its section.
    const bool is_local = global.linkage == Linkage::Internal || global.linkage == Linkage::Private;
    if (!is_local || !global.section.empty()) solver_.escape(added);
  }

  void add_constant(ValueId id) {
    const Constant& constant = module_.constants[id];
    if (constant.kind == ConstantKind::Aggregate) {
      for (const ValueId element : module_.constants.elements(constant)) {
        solver_.copy(of(id), of(element));
      }
    } else if (constant.kind == ConstantKind::Address) {
      const Global& global = module_.globals[constant.global];
      if (global.kind == GlobalKind::Alias) {
        solver_.copy(of(id), of(global.initializer));
      } else {
        solver_.point(of(id), global_objects_[constant.global]);
      }
      if (is_replaceable(global)) solver_.point(of(id), unknown_object);
    } else if (constant.kind == ConstantKind::Number && constant.low != 0 &&
               module_.types[constant.type].kind == TypeKind::Pointer) {
      solver_.point(of(id), unknown_object);
    }
  }

  void add_function(FunctionId id) {
    current_ = id;
    const Function& function = module_.functions[id];
    const RelocatedPairs pairs(function);
    if (function.personality) solver_.escape(of(function.personality));
    for (const BlockId block : function.layout) {
      for (const ValueId value : function.blocks[block].instructions) {
        add_instruction(function, value, pairs);
      }
    }
  }

  void add_instruction(const Function& function, ValueId value, const RelocatedPairs& pairs) {
    // These move pointers through memory or between functions.
    const Opcode opcode = function[value].opcode;
    const std::span<const ValueId> operands = function.operands(value);
    if (function[value].is_call()) return add_call(function, value);
    if (opcode == Opcode::Alloca) return point_to_new_object(value);
    if (loads(opcode) || stores(opcode)) {
      const SetId address = of(accessed_address(function, value));
      if (loads(opcode)) solver_.load(of(value), address);
      if (stores(opcode)) solver_.store(address, of(stored_value(function, value)));
      return;
    }
    if (opcode == Opcode::Return && !operands.empty()) {
      return solver_.copy(returned_[current_], of(operands[0]));
    }

    // The others can only make a result of their operands, or deal with unknown code.
    const PointerFlow flow = pointer_flow(module_, function, value);
    switch (flow.how) {
      case FlowKind::None:
        if (opcode == Opcode::Resume || info(opcode).has(OpcodeInfo::writes)) escape(operands);
        return;
      case FlowKind::Source:  // A landing pad, whose clauses are read by the unwinder.
        escape(operands);
        return solver_.point(of(value), unknown_object);
      case FlowKind::Relocation:
        if (const ValueId derived = pairs.of(value).derived) include(value, {&derived, 1});
        return;
      case FlowKind::Converted:
        // An address can be rebuilt from an integer in ways that we don't follow.
        if (info(opcode).makes_pointer_an_integer()) escape(operands);
        if (info(opcode).makes_integer_a_pointer()) solver_.point(of(value), unknown_object);
        return include(value, flow.inputs);
      case FlowKind::Offset:
        // Arithmetic stays within an object, but arithmetic on null is an `inttoptr` in disguise.
        if (is_number(module_, flow.inputs[0])) solver_.point(of(value), unknown_object);
        return include(value, flow.inputs);
      case FlowKind::Arithmetic:
        // A set must never be too small, and `0 - (0 - %p)` is %p. So every operand counts.
        return include(value, operands);
      case FlowKind::Same:
      case FlowKind::Base:
      case FlowKind::Choice:
      case FlowKind::Lanes:
      case FlowKind::Members:
      case FlowKind::CallResult:
      case FlowKind::Masked:
      case FlowKind::Scrambled: return include(value, flow.inputs);
    }
  }

  // A statepoint's token gets the set of the call's result, which gc.result then copies.
  void add_call(const Function& function, ValueId call) {
    const CallOperands operands = function.call_operands(call);
    escape(operands.deopt);
    escape(operands.transition);
    arguments_.clear();
    for (const ValueId argument : operands.arguments) arguments_.push_back(of(argument));

    const Summary summary = summaries_.of_call(function, call);
    if (!summary.is_known) {
      solver_.call(of(call), of(operands.callee), arguments_);
      // A patched call may go to unknown code. The contents of unknown memory are a set with that.
      if (is_patchable(module_, function.call(call))) {
        solver_.call(of(call), solver_.contents(unknown_object), arguments_);
      }
      return;
    }
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (summary.reaches_result(i)) solver_.copy(of(call), arguments_[i]);
    }
    if (summary.allocates) point_to_new_object(call);
    if (summary.memory == MemoryFlow::Fetch) solver_.load(of(call), arguments_[0]);
    if (summary.memory == MemoryFlow::Copy) {
      const SetId in_transit = solver_.add_sets(1);
      solver_.load(in_transit, arguments_[1]);
      solver_.store(arguments_[0], in_transit);
    }
  }

  // `value` may point to whatever its inputs may.
  void include(ValueId value, std::span<const ValueId> inputs) {
    for (const ValueId input : inputs) {
      const bool is_plain_number =
          is_number(module_, input) &&
          module_.types[module_.constants[input].type].kind != TypeKind::Pointer;
      if (!is_plain_number) solver_.copy(of(value), of(input));
    }
  }

  void escape(std::span<const ValueId> values) {
    for (const ValueId value : values) solver_.escape(of(value));
  }

  void point_to_new_object(ValueId maker) {
    solver_.point(of(maker), solver_.add_object({.site = {current_, maker}}, {}));
  }

  const Module& module_;
  const Summaries& summaries_;
  PointsTo solution_;
  Solver solver_{solution_};
  Table<GlobalId, ObjectId> global_objects_;
  Table<FunctionId, SetId> returned_;  // What each function may return.
  FunctionId current_;
  std::vector<SetId> arguments_;  // Of the call at hand.
};

}  // namespace

PointsTo find_points_to(const Module& module, const Summaries& summaries) {
  return Translator(module, summaries).run();
}

bool is_replaceable(const Global& global) {
  return global.linkage != Linkage::External && global.linkage != Linkage::Internal &&
         global.linkage != Linkage::Private;
}

}  // namespace rootwalk::passes
