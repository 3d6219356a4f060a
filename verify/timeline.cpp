#include "verify/timeline.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

namespace rootwalk::verify {

using machine::BlockId;
using machine::Opcode;
using machine::Register;

// ---- Listing the effects ----

Timeline::Timeline(const Code& code, const Safepoints& safepoints,
                   const std::function<bool(const machine::Instruction&)>& collects)
    : code_(code), line_(code), spans_(line_.size()), first_starts_(code.function.blocks.size()) {
  std::vector<Groups<Parameter>::Entry> parameters;
  for (Rank rank = 0; rank < line_.size(); ++rank) {
    const BlockId block = line_[rank];
    spans_[rank].enter = size();
    std::uint32_t index = 0;
    for (const machine::VirtualId value : code.function.parameters(block)) {
      parameters.push_back({value.index, {size(), index++}});
    }
    effects_.push_back({Effect::Kind::Enter, {block, 0}});

    first_starts_[block] = static_cast<std::uint32_t>(starts_.size());
    for (const Point point : code.points_of(block)) {
      const machine::Instruction& instruction = code.at(point);
      starts_.push_back(size());
      if (instruction.opcode == Opcode::Call) {
        add_call(point, collects(instruction) ? &safepoints[instruction.call] : nullptr);
        if (code.function.calls[instruction.call].landing_pad) spans_[rank].unwind = size();
      }
      add_writes(point);
    }
    spans_[rank].end = size();
  }
  parameters_.assign(code.function.virtuals.size(), parameters);
  find_quiet_stretches();
}

void Timeline::add_call(Point point, const Safepoint* collection) {
  const machine::Function& function = code_.function;
  const Effect call{Effect::Kind::Call, point, in_memory(Register::Rsp, 0),
                    function.frame.outgoing_bytes};
  effects_.push_back(call);
  if (call.size != 0) also_affects(call.place, call.size);
  const machine::RegisterSet preserved = preserved_by(function.calls[code_.at(point).call]);
  for (const Register reg : machine::all_registers - preserved) also_affects(in_register(reg), 1);
  if (!collection) return;
  effects_.push_back({Effect::Kind::Collect, point});
  for (const Pair& pair : collection->pairs) also_affects(pair.derived.place, 1);
}

void Timeline::add_writes(Point point) {
  using enum Effect::Kind;
  const machine::Instruction& instruction = code_.at(point);
  const Opcode opcode = instruction.opcode;
  const std::span<const machine::Operand> operands = code_.function.operands(instruction);
  const std::optional<Storage> memory = code_.frame_operand(instruction);

  if (opcode == Opcode::Spill && memory) return add({Carry, point, *memory, instruction.size});
  if (code_.only_carries(instruction)) {
    const Effect::Kind kind = opcode == Opcode::Materialize ? Materialize : Carry;
    return add({kind, point, in_register(operands[0].reg)});
  }

  for (const Register reg : info(opcode).clobbers) add({Destroy, point, in_register(reg)});
  const bool has_result = !operands.empty() && operands[0].role == machine::Role::Result;
  if (memory && opcode == Opcode::Store) {
    add({Store, point, *memory, instruction.size});
  } else if (memory && !has_result && info(opcode).has(machine::OpcodeInfo::writes_memory)) {
    add({Destroy, point, *memory, instruction.size});
  }
  for (const machine::Operand& operand : operands) {
    if (operand.role != machine::Role::Result) break;
    add({Define, point, in_register(operand.reg)});
  }
}

void Timeline::add(const Effect& effect) {
  effects_.push_back(effect);
  also_affects(effect.place, effect.size);
}

// Files the effect that was added last.
void Timeline::also_affects(Storage place, std::uint32_t bytes) {
  for_each_cell(place, bytes, [&](Cell cell) { by_cell_[cell].push_back(size() - 1); });
}

template <class Visit>
void Timeline::for_each_cell(Storage place, std::uint32_t bytes, Visit visit) const {
  if (!place.is_memory) return visit(number(place.reg));
  const auto word_at = [](std::int64_t offset) { return offset >> 3; };
  // Each call destroys all the outgoing arguments, however many, so they share their last word.
  const std::int64_t last_outgoing = word_at(std::int64_t{code_.function.frame.outgoing_bytes} - 1);
  const std::int64_t last = word_at(std::int64_t{place.offset} + std::max(bytes, 1U) - 1);
  for (std::int64_t word = word_at(place.offset); word <= last; ++word) {
    if (place.reg == Register::Rsp && word >= 0) word = std::max(word, last_outgoing);
    visit(Cell{number(place.reg) + 1} << 32 | static_cast<std::uint32_t>(word));
  }
}

void Timeline::find_quiet_stretches() {
  std::vector<bool> collects(line_.size());
  for (Moment moment = 0; moment < size(); ++moment) {
    if (effects_[moment].kind == Effect::Kind::Collect) collects[rank_at(moment)] = true;
  }
  const std::vector<QuietSince> stretches = line_.find_quiet_stretches(collects);
  quiet_since_.reserve(size());
  for (Rank rank = 0; rank < line_.size(); ++rank) {
    const Span& start = spans_[stretches[rank].rank];
    Moment since = stretches[rank].is_collection ? quiet_since_[start.end - 1] : start.enter;
    for (Moment moment = spans_[rank].enter; moment < spans_[rank].end; ++moment) {
      if (effects_[moment].kind == Effect::Kind::Collect) since = moment;
      quiet_since_.push_back(since);
    }
  }
}

// ---- Finding them ----

Moment Timeline::during(Point call) const {
  const Moment called = before(call) + 1;
  return called < size() && effects_[called].kind == Effect::Kind::Collect ? called + 1 : called;
}

Moment Timeline::leaving_by(const IncomingEdge& edge) const {
  const Span& span = spans_[line_.rank_of(edge.from)];
  return edge.is_unwind ? std::min(span.unwind, span.end) : span.end;
}

Moment Timeline::previous(Moment now, const Watch& watch) const {
  // The nearest watched effects along the line, on each side.
  Moment earlier = watch.every_collection ? quiet_since_[now - 1] : 0;
  Moment later = no_index;
  const auto search = [&](const auto& list, auto moment_of) {
    const auto next = std::ranges::lower_bound(list, now, {}, moment_of);
    if (next != list.end()) later = std::min(later, std::invoke(moment_of, *next));
    if (next != list.begin()) earlier = std::max(earlier, std::invoke(moment_of, *std::prev(next)));
  };
  for_each_cell(watch.place, watch.size, [&](Cell cell) {
    const auto found = by_cell_.find(cell);
    if (found != by_cell_.end()) search(found->second, std::identity{});
  });
  if (watch.value) search(parameters_[watch.value.index], &Parameter::enter);

  const Rank block = rank_at(now - 1);
  Rank limit = rank_at(earlier);
  if (limit == block) return earlier;
  // From an invoke's call onward, it matters by which edge its block is left.
  if (earlier + 1 >= spans_[limit].unwind) ++limit;
  // The later effect may come first too, on the trip before round a loop.
  if (later != no_index) limit = std::max(limit, line_.common_loop(block, rank_at(later)));
  return std::max(earlier, spans_[line_.first_dominator(block, limit)].enter);
}

std::optional<BlockId> Timeline::inherited_from(BlockId block, const Watch& watch) const {
  const BlockId found = effects_[previous(before({block, 0}), watch)].point.block;
  return found != block ? std::optional(found) : std::nullopt;
}

std::optional<Moment> Timeline::last_collection(Moment now) const {
  const Moment since = quiet_since_[now - 1];
  return effects_[since].kind == Effect::Kind::Collect ? std::optional(since) : std::nullopt;
}

std::optional<std::uint32_t> Timeline::parameter_index(Moment enter,
                                                       machine::VirtualId value) const {
  if (!value) return std::nullopt;
  const std::span<const Parameter> all = parameters_[value.index];
  const auto found = std::ranges::lower_bound(all, enter, {}, &Parameter::enter);
  return found != all.end() && found->enter == enter ? std::optional(found->index) : std::nullopt;
}

}  // namespace rootwalk::verify
