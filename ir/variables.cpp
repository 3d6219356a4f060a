#include "ir/variables.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "ir/graph.h"
#include "ir/input.h"
#include "ir/name_table.h"
#include "ir/prose.h"

namespace rootwalk::ir {

// ---- The variable that a value was made for ----

namespace {

bool is_frame_address(const Module& module, const Function& function, ValueId value) {
  if (!function.is_parameter(value)) return function[value].opcode == Opcode::Alloca;
  const AttributeList& list = module.attribute_lists[module.globals[function.global].attributes];
  return list.parameter(value.index).has(Attribute::ByVal);
}

// The records are those that stand within the function. `by_name` is room to work in.
void bind_records(const Module& module, std::span<const DebugInfo::Record> records,
                  Function& function, NameTable<ValueId>& by_name) {
  by_name.clear();
  for (const ValueId value : function.values.ids()) {
    if (!function[value].name) continue;
    by_name[keyed(module.names[function[value].name])].index = value.index;
  }
  for (const DebugInfo::Record& record : records) {
    const ValueId value{by_name[keyed(record.operand)].index};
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
      set_variable(function, value, kept_at[value]);
    } else if (opcode == Opcode::BitCast) {
      kept_at[value] = variable_at(operands[0]);
      set_variable(function, value, kept_at[value]);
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
  NameTable<ValueId> by_name;
  for (Function& function : module.functions) {
    const Position end = function[function.terminator(function.layout.back())].position;
    bind_records(module, {first_after(module.globals[function.global].position), first_after(end)},
                 function, by_name);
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
    } else if (counts && value.opcode == Opcode::BitCast && operands[0].is_local() &&
               function[operands[0]].type == value.type) {
      copy_from(operands[0]);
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
  Search(const Module& module, const Function& function)
      : info_(module.source->debug_info()),
        outermost_(info_.line_at(module.globals[function.global].position).scope),
        function_(function),
        blocks_(control_flow_graph(function)),
        ranks_(function.values.size()),
        originals_(find_originals(function, Copies::All)) {
    place_assignments();
  }

  std::vector<VariablePart> holders(ValueId value, ValueId instruction) {
    const Node original = originals_[value].index;
    const Point point{function_[instruction].block.index, ranks_[instruction]};
    std::vector<VariablePart> all;
    for (const ScopeId scope : scopes_around(instruction)) {
      const auto candidates = ever_holding_.find({original, scope});
      if (candidates == ever_holding_.end()) continue;
      for (const auto& [variable, first_rank] : candidates->second) {
        if (first_rank <= point.rank && holds(variable, original, point)) all.push_back(variable);
      }
    }
    if (all.size() <= 1) return all;
    std::sort(all.begin(), all.end());
    std::vector<VariablePart> live = all;
    std::erase_if(live, [&](VariablePart variable) { return !is_live(variable, point); });
    return live.empty() ? all : live;
  }

 private:
  // A value that is given to more variables of one scope than this is named after the first few.
  static constexpr std::size_t most_candidates = 8;

  struct Point {
    Node block = 0;
    std::uint32_t rank = no_index;  // An instruction's; by default, the block's end.
  };

  // An assignment or a read, just before the instruction of this rank.
  struct Event {
    std::uint32_t rank = 0;
    std::uint32_t order = 0;  // As written; 0 for a phi.
    Node value = no_index;
    bool is_read = false;

    auto operator<=>(const Event&) const = default;
  };

  // The passes have removed instructions and split blocks since the assignments were noted. But
  // each still comes just before the first instruction that was written after it.
  void place_assignments() {
    std::map<Position, ValueId> written;  // Of several with one position, the first to run.
    std::uint32_t rank = 0;
    for (const Node block : reverse_postorder(blocks_)) {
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
      if (value == no_index) continue;
      const ScopeId scope = info_.variables[assignment.variable.variable].declared.scope;
      auto& candidates = ever_holding_[{value, scope}];
      if (candidates.size() == most_candidates && !candidates.contains(assignment.variable))
        continue;
      std::uint32_t& first = candidates.try_emplace(assignment.variable, no_index).first->second;
      first = std::min(first, ranks_[before]);
    }
    for (auto& [place, events] : events_) std::sort(events.begin(), events.end());
  }

  // The instruction's own, and those of the calls by which it was inlined.
  std::set<ScopeId> scopes_around(ValueId instruction) const {
    std::set<ScopeId> scopes;
    ScopeId id = info_.line_at(function_[instruction].position).scope;
    if (!id) id = outermost_;
    while (id && scopes.size() < limits::nesting && scopes.insert(id).second) {
      id = info_.scopes[id].parent ? info_.scopes[id].parent : info_.scopes[id].caller;
    }
    return scopes;
  }

  // A variable's events in a block: those up to a point, and those after it.
  std::pair<std::span<const Event>, std::span<const Event>> around(VariablePart variable,
                                                                   Point point) const {
    const auto found = events_.find({variable, point.block});
    if (found == events_.end()) return {};
    const std::vector<Event>& events = found->second;
    const auto here = std::ranges::upper_bound(events, point.rank, {}, &Event::rank);
    return {{events.begin(), here}, {here, events.end()}};
  }

  // What the variable was last given in the block before this point, if anything.
  std::optional<Node> last_given(VariablePart variable, Point point) const {
    const std::span<const Event> before = around(variable, point).first;
    const auto last = std::find_if(before.rbegin(), before.rend(),
                                   [](const Event& event) { return !event.is_read; });
    return last == before.rend() ? std::nullopt : std::optional(last->value);
  }

  // Walks back along every path until the variable is given something. The walk fails at any other
  // value, and at the value's own definition; so it stays within the value's live range.
  bool holds(VariablePart variable, Node value, Point point) {
    if (const std::optional<Node> given = last_given(variable, point)) return given == value;
    std::map<Node, bool>& on_entry = holds_on_entry_[{variable, value}];
    std::map<Node, Node> came_from = {{point.block, no_index}};
    for (std::vector<Node> pending = {point.block}; !pending.empty();) {
      const Node block = pending.back();
      pending.pop_back();
      const auto known = on_entry.find(block);
      if (known != on_entry.end() && known->second) continue;
      bool fails = known != on_entry.end() || block == entry_block.index ||
                   block == function_[ValueId{value}].block.index;
      for (const Node before : blocks_.predecessors(block)) {
        const std::optional<Node> given = last_given(variable, {before});
        if (!given && came_from.emplace(before, block).second) pending.push_back(before);
        fails |= given && given != value;
      }
      if (!fails) continue;
      for (Node on = block; on != no_index; on = came_from[on]) on_entry[on] = false;
      return false;
    }
    for (const auto& [block, from] : came_from) on_entry[block] = true;
    return true;
  }

  // Whether some path leads on to a read of the variable, before any assignment.
  bool is_live(VariablePart variable, Point point) {
    const std::span<const Event> after = around(variable, point).second;
    if (!after.empty()) return after.front().is_read;
    const auto [entry, is_new] = live_out_.try_emplace(variable);
    std::set<Node>& live_out = entry->second;
    std::vector<Node> live_in;
    for (auto block = events_.lower_bound({variable, 0});
         is_new && block != events_.end() && block->first.first == variable; ++block) {
      if (block->second.front().is_read) live_in.push_back(block->first.second);
    }
    while (!live_in.empty()) {
      const Node block = live_in.back();
      live_in.pop_back();
      for (const Node before : blocks_.predecessors(block)) {
        if (live_out.insert(before).second && !events_.contains({variable, before}))
          live_in.push_back(before);
      }
    }
    return live_out.contains(point.block);
  }

  const DebugInfo& info_;
  const ScopeId outermost_;
  const Function& function_;
  const Graph blocks_;
  Table<ValueId, std::uint32_t> ranks_;  // The instructions, numbered in reverse postorder.
  Table<ValueId, ValueId> originals_;
  // For a value and a scope, the variables that are ever given it, and the rank of the first time.
  std::map<std::pair<Node, ScopeId>, std::map<VariablePart, std::uint32_t>> ever_holding_;
  std::map<std::pair<VariablePart, Node>, std::vector<Event>> events_;  // By block.
  // What has been worked out so far.
  std::map<std::pair<VariablePart, Node>, std::map<Node, bool>> holds_on_entry_;
  std::map<VariablePart, std::set<Node>> live_out_;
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
  if (!search_) search_ = std::make_shared<Search>(module_, function_);
  std::vector<std::string> names;
  for (const VariablePart variable : search_->holders(value, instruction)) {
    const std::string name = info.name_of(variable);
    if (names.size() < most_names && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return joined(names, " = ");
}

}  // namespace rootwalk::ir
