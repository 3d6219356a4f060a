// The `barriers` stage: the input, with what was decided about each write to memory, and why.

#include <fmt/core.h>

#include <algorithm>

#include "ir/prose.h"
#include "viz/code.h"
#include "viz/views/views.h"

namespace rootwalk::viz {
namespace {

std::string summarize_barriers(const ShownFunction& shown) {
  const auto& account = shown.compilation.barriers;
  if (!account) return "The copying collector needs no barriers; try --collector=generational.";
  const std::vector<passes::BarrierDecision> decisions = barrier_decisions(shown);
  return fmt::format(
      "{} placed, and {} left out. Stores to promotable locals are not counted.{}",
      counted(std::ranges::count_if(decisions, &passes::BarrierDecision::is_placed), "barrier"),
      std::ranges::count(decisions, false, &passes::BarrierDecision::is_placed),
      account->has_replaced_step ? " The step that decides was replaced, so it may be wrong." : "");
}

std::vector<CodeBlock> code_with_barriers(const ShownFunction& shown, const IrCode& ir_code) {
  Table<ir::ValueId, passes::BarrierDecision> decisions(shown.function.values.size());
  for (const passes::BarrierDecision& each : barrier_decisions(shown)) {
    if (!decisions[each.store].store || each.is_placed()) decisions[each.store] = each;
  }
  std::vector<CodeBlock> blocks = ir_code.blocks();
  for (CodeBlock& block : blocks) {
    for (CodeLine& line : block.lines) {
      const passes::BarrierDecision& decision = decisions[line.value];
      if (!decision.store) continue;
      const BarrierWords words = words_for(shown, decision);
      append(line.remark, words.remark);
      line.reasons.push_back(words.sentence);
    }
  }
  return blocks;
}

}  // namespace

std::vector<passes::BarrierDecision> barrier_decisions(const ShownFunction& shown) {
  if (!shown.compilation.barriers) return {};
  auto decisions = shown.compilation.barriers->decisions[shown.focus.function];
  std::erase_if(decisions, [&](const passes::BarrierDecision& each) {
    const bool is_input = each.store.index < shown.parsed.values.size();
    return !shown.in_focus((is_input ? shown.parsed : shown.function)[each.store].block);
  });
  return decisions;
}

BarrierWords words_for(const ShownFunction& shown, const passes::BarrierDecision& decision) {
  const auto omitted = [&](std::string_view name, std::string_view remark, std::string_view why) {
    return BarrierWords{name, fmt::format("no barrier: {}", remark),
                        fmt::format("{}{}", why, decision.is_audited ? "; it is audited" : "")};
  };
  const std::string object = decision.allocation ? shown.label(decision.allocation) : "its object";
  switch (decision.verdict) {
    case steps::BarrierVerdict::OutsideHeap:
      return omitted("outside-heap", "not the heap", "it writes to the frame or a global");
    case steps::BarrierVerdict::Constant:
      return omitted("constant", "a constant", "a constant is never a young object");
    case steps::BarrierVerdict::Number:
      return omitted("number", "a number", "what it writes is computed, and can't be an address");
    case steps::BarrierVerdict::FreshObject:
      return omitted(
          "fresh-object", "fresh",
          fmt::format("no safepoint has come since {} was allocated, so it is young", object));
    case steps::BarrierVerdict::Barrier: break;
  }
  return {
      "barrier", "barrier",
      decision.allocation
          ? fmt::format("it may write a reference, and a safepoint may have made {} old", object)
          : "it may write a reference, and the address may be in an old object"};
}

void draw_barriers(const ShownFunction& shown, Drawing& drawing) {
  drawing.note(summarize_barriers(shown));
  const IrCode ir_code(shown, shown.parsed);
  const CodeLine header = ir_code.header();
  draw_flow_graph(shown, code_with_barriers(shown, ir_code), drawing, &header);
}

void list_barriers(const ShownFunction& shown, Listing& listing) {
  listing.add("; " + summarize_barriers(shown));
  list_code(shown, code_with_barriers(shown, IrCode(shown, shown.parsed)), listing);
}

}  // namespace rootwalk::viz
