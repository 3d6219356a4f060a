#include "ir/variables.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "ir/graph.h"
#include "ir/input.h"
#include "ir/prose.h"

namespace rootwalk::ir {

// ---- The variable that a value was made for ----

namespace {

bool is_frame_address(const Module& module, const Function& function, ValueId value) {
  if (!function.is_parameter(value)) return function[value].opcode == Opcode::Alloca;
  const AttributeList& list = module.attribute_lists[module.globals[function.global].attributes];
  return list.parameter(value.index).has(Attribute::ByVal);
}

// The records are those that stand within the function.
void bind_records(const Module& module, std::span<const DebugInfo::Record> records,
                  Function& function) {
  std::map<std::string_view, ValueId> by_name;
  for (const ValueId value : function.values.ids()) {
    if (function[value].name) by_name.emplace(module.names[function[value].name], value);
  }
  for (const DebugInfo::Record& record : records) {
    const auto found = by_name.find(record.operand);
    const ValueId value = found == by_name.end() ? ValueId{} : found->second;
    const bool is_in_frame = value && is_frame_address(module, function, value);
    if (value && record.is_address == is_in_frame && !own_variable(function, value)) {
      set_variable(function, value, record.variable);
    }
    if (!record.is_address)
      function.assignments.push_back({record.variable, value, record.position});
  }
}

// What is loaded from a variable's alloca, or stored there, was made for that variable.
void bind_accesses(const Module& module, Function& function) {
  Table<ValueId, VariablePart> kept_at(function.values.size());
  const auto variable_at = [&](ValueId address) {
    return address.is_local() ? kept_at[address] : VariablePart{};
  };
  for (const ValueId value : function.values.ids()) {
    const std::span<const ValueId> operands = function.operands(value);
    const Opcode opcode = function[value].opcode;
    if (is_frame_address(module, function, value)) {
      kept_at[value] = part_at(function, value, 0);
    } else if (opcode == Opcode::GetElementPtr && variable_at(operands[0])) {
      const auto [variable, start] = variable_at(operands[0]);
      const std::optional<std::int64_t> offset = constant_offset(module, function, value);
      if (offset) kept_at[value] = {variable, static_cast<std::uint32_t>(start + *offset)};
    } else if (opcode == Opcode::Load && !own_variable(function, value)) {
      set_variable(function, value, variable_at(operands[0]));
    } else if (opcode == Opcode::Store && operands[0].is_local()) {
      if (own_variable(function, operands[0]) || variable_at(operands[0])) continue;
      set_variable(function, operands[0], variable_at(operands[1]));
    }
  }
}

}  // namespace

void bind_variables(Module& module) {
  const std::vector<DebugInfo::Record>& records = module.source->debug_info().records;
  const auto first_after = [&](Position position) {
    return std::ranges::upper_bound(records, position, {}, &DebugInfo::Record::position);
  };
  for (Function& function : module.functions) {
    const Position end = function[function.terminator(function.layout.back())].position;
    bind_records(module, {first_after(module.globals[function.global].position), first_after(end)},
                 function);
    bind_accesses(module, function);
  }
}

VariablePart own_variable(const Function& function, ValueId value) {
  return value.index < function.variables.size() ? function.variables[value] : VariablePart{};
}

void set_variable(Function& function, ValueId value, VariablePart variable) {
  if (!variable) return;
  function.variables.resize(function.values.size());
  function.variables[value] = variable;
}

VariablePart part_at(const Function& function, ValueId alloca, std::uint64_t offset) {
  const auto [variable, start] = own_variable(function, alloca);
  return {variable, static_cast<std::uint32_t>(offset + (start == no_index ? 0 : start))};
}

SourceLine source_line(const Module& module, const Function& function, ValueId value) {
  if (!value.is_local()) return {};
  return module.source->debug_info().line_at(function[value].position);
}

std::string variable_of(const Module& module, const Function& function, ValueId value) {
  if (!value.is_local()) return "";
  VariablePart variable = own_variable(function, value);
  if (!variable) variable = own_variable(function, function[value].origin);
  if (!variable) return "";
  const std::string name = module.source->debug_info().name_of(variable);
  return function[value].is_added_base ? name + "'s base" : name;
}

std::string beside(std::string_view variable, std::string_view ir_name) {
  return variable.empty() ? std::string(ir_name) : fmt::format("{} ({})", variable, ir_name);
}

// ---- The variables that hold a value ----

Table<ValueId, ValueId> find_originals(const Function& function, Copies which) {
  const Table<ValueId, ValueId> statepoints = statepoints_of_tokens(function);
  CopyGraph copies;
  for (const ValueId id : function.values.ids()) {
    const auto copy_from = [&](ValueId from) {
      from.is_local() ? copies.add_copy(from.index, id.index) : copies.add_source(id.index);
    };
    const Value& value = function[id];
    const std::span<const ValueId> operands = function.operands(id);
    const bool counts = value.block && (which == Copies::All || value.suffix == Suffix::Merged ||
                                        value.suffix == Suffix::Relocated);
    if (counts && value.opcode == Opcode::Phi) {
      std::ranges::for_each(operands, copy_from);
    } else if (counts && value.opcode == Opcode::GcRelocate && operands[0].is_local() &&
               statepoints[operands[0]]) {
      copy_from(function.call_operands(statepoints[operands[0]]).live[value.derived_index]);
    } else {
      copy_from(value.suffix == Suffix::Recomputed ? value.origin : ValueId{});
    }
  }
  Table<ValueId, ValueId> originals;
  for (const Node node : copies.find_originals(function.values.size())) originals.add({node});
  return originals;
}

class Variables::Search {
 public:
  Search(const DebugInfo& info, const Function& function)
      : info_(info),
        function_(function),
        blocks_(control_flow_graph(function)),
        ranks_(function.values.size()),
        originals_(find_originals(function, Copies::All)) {
    place_assignments();
  }

  std::vector<VariablePart> holders(ValueId value, ValueId instruction) {
    const Node original = originals_[value].index;
    const std::set<ScopeId> scopes = scopes_around(instruction);
    std::vector<VariablePart> all;
    std::vector<VariablePart> live;
    for (const VariablePart variable : ever_holding_[original]) {
      if (!scopes.empty() && !scopes.contains(info_.variables[variable.variable].declared.scope)) {
        continue;
      }
      if (some_path({variable, original}, instruction)) continue;
      all.push_back(variable);
      if (some_path({variable, no_index}, instruction)) live.push_back(variable);
    }
    return live.empty() ? all : live;
  }

 private:
  // The passes have removed instructions and split blocks since the assignments were noted. But
  // each still comes just before the first instruction that was written after it.
  void place_assignments() {
    std::map<Position, ValueId> written;  // Of several with one position, the first to run.
    for (const Node block : reverse_postorder(blocks_)) {
      std::uint32_t rank = 0;
      for (const ValueId id : function_.blocks[BlockId{block}].instructions) {
        ranks_[id] = rank++;
        const Suffix suffix = function_[id].suffix;
        if (suffix == Suffix::None || suffix == Suffix::Token || suffix == Suffix::Poll) {
          written.emplace(function_[id].position, id);
        }
      }
    }
    // Those of a block that was removed come before its terminator, and are dropped with it.
    for (const ValueId id : function_.values.ids()) {
      if (function_[id].is_terminator()) written.emplace(function_[id].position, id);
    }

    for (const Assignment& assignment : function_.assignments) {
      const auto next = written.lower_bound(assignment.position);
      const ValueId before = !assignment.position    ? assignment.value
                             : next != written.end() ? next->second
                                                     : ValueId{};
      if (!before.is_local() || !function_[before].block) continue;
      const Node value =
          assignment.value.is_local() ? originals_[assignment.value].index : no_index;
      events_[{assignment.variable, function_[before].block.index}].push_back(
          {ranks_[before], assignment.position.index + 1, value, assignment.is_read});
      if (value != no_index) ever_holding_[value].insert(assignment.variable);
    }
    for (auto& [place, events] : events_) std::sort(events.begin(), events.end());
  }

  // The instruction's own, and those of the calls by which it was inlined. Empty if it has none.
  std::set<ScopeId> scopes_around(ValueId instruction) const {
    std::set<ScopeId> scopes;
    ScopeId id = info_.line_at(function_[instruction].position).scope;
    while (id && scopes.size() < limits::nesting && scopes.insert(id).second) {
      id = info_.scopes[id].parent ? info_.scopes[id].parent : info_.scopes[id].caller;
    }
    return scopes;
  }

  // An assignment or a read, just before the instruction of this rank in its block.
  struct Event {
    std::uint32_t rank = 0;
    std::uint32_t order = 0;  // As written; 0 for a phi.
    Node value = no_index;
    bool is_read = false;

    auto operator<=>(const Event&) const = default;
  };

  // With a value, it asks: does some path lead here on which the variable was not last given that
  // value? Without: does some path lead on from here to a read, before any assignment?
  struct Question {
    VariablePart variable;
    Node value = no_index;

    bool looks_back() const { return value != no_index; }
    auto operator<=>(const Question&) const = default;
  };

  // The answer, if the block gives it: looking back from an instruction, or on from it.
  std::optional<bool> answer_in(Question question, Node block, std::optional<std::uint32_t> rank) {
    if (const auto found = events_.find({question.variable, block}); found != events_.end()) {
      const std::vector<Event>& events = found->second;
      const auto here = rank ? std::ranges::upper_bound(events, *rank, {}, &Event::rank)
                        : question.looks_back() ? events.end()
                                                : events.begin();
      if (!question.looks_back() && here != events.end()) return here->is_read;
      const auto last = std::find_if(std::make_reverse_iterator(here), events.rend(),
                                     [](const Event& event) { return !event.is_read; });
      if (question.looks_back() && last != events.rend()) return last->value != question.value;
    }
    const bool is_start =
        question.looks_back() &&
        (block == entry_block.index || function_[ValueId{question.value}].block.index == block);
    return is_start ? std::optional(true) : std::nullopt;
  }

  bool some_path(Question question, ValueId instruction) {
    const Node start = function_[instruction].block.index;
    if (const auto answer = answer_in(question, start, ranks_[instruction])) return *answer;

    // `beyond_` has the answer for the paths that leave a block. If there is no such path from the
    // start, there is none from any block on the way. If there is, there is from those that led to
    // it.
    std::map<Node, Node> came_from = {{start, no_index}};
    for (std::vector<Node> pending = {start}; !pending.empty();) {
      const Node block = pending.back();
      pending.pop_back();
      const auto known = beyond_.find({question, block});
      bool is_found = known != beyond_.end() && known->second;
      for (const Node next :
           question.looks_back() ? blocks_.predecessors(block) : blocks_.successors(block)) {
        if (known != beyond_.end()) break;
        const std::optional<bool> answer = answer_in(question, next, std::nullopt);
        if (!answer && came_from.emplace(next, block).second) pending.push_back(next);
        is_found |= answer.value_or(false);
      }
      if (!is_found) continue;
      for (Node on = block; on != no_index; on = came_from[on]) beyond_[{question, on}] = true;
      return true;
    }
    for (const auto& [block, from] : came_from) beyond_[{question, block}] = false;
    return false;
  }

  const DebugInfo& info_;
  const Function& function_;
  const Graph blocks_;
  Table<ValueId, std::uint32_t> ranks_;
  Table<ValueId, ValueId> originals_;
  std::map<Node, std::set<VariablePart>> ever_holding_;
  std::map<std::pair<VariablePart, Node>, std::vector<Event>> events_;
  std::map<std::pair<Question, Node>, bool> beyond_;
};

Variables::Variables(const Module& module, const Function& function)
    : module_(module), function_(function) {}

std::string Variables::holding(ValueId value, ValueId instruction) const {
  constexpr std::size_t most_names = 3;
  if (!value.is_local() || function_.variables.empty()) return "";
  const DebugInfo& info = module_.source->debug_info();
  // A record gives a reference in the frame by its address.
  if (is_frame_address(module_, function_, value) && own_variable(function_, value)) {
    return info.name_of(part_at(function_, value, 0));
  }
  // A call that was wrapped has become its statepoint's result.
  if (instruction.is_local() && function_[instruction].opcode == Opcode::GcResult) {
    instruction = function_.operands(instruction)[0];
  }
  if (function_[value].suffix == Suffix::Cell || function_[value].is_added_base ||
      !instruction.is_local() || !function_[instruction].block) {
    return variable_of(module_, function_, value);
  }
  if (!search_) search_ = std::make_shared<Search>(info, function_);
  std::vector<std::string> names;
  for (const VariablePart variable : search_->holders(value, instruction)) {
    const std::string name = info.name_of(variable);
    if (names.size() < most_names && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return joined(names, " = ");
}

}  // namespace rootwalk::ir
