#include "passes/rewrite/live_references.h"

#include <algorithm>
#include <cstddef>

#include "passes/basics/check_answer.h"

namespace rootwalk::passes {

using namespace ir;

void LiveReferences::find() {
  const steps::Flow flow = flow_.view();
  answer_.live_in.clear();
  answer_.live_out.clear();
  answer_.across.clear();
  find_liveness_(flow, answer_);

  const auto check = [&](std::span<const steps::LiveFact> facts, std::size_t places) {
    for (const steps::LiveFact& fact : facts) {
      check_answer(fact.place < places && fact.reference < flow.references.size(), "liveness",
                   "named a block, safepoint or reference that doesn't exist");
    }
  };
  check(answer_.live_in, flow.blocks.size());
  check(answer_.live_out, flow.blocks.size());
  check(answer_.across, flow.safepoints.size());
}

steps::LiveSets LiveReferences::sets() {
  return {live_in_.assign(flow_.view().blocks.size(), answer_.live_in),
          across_.assign(flow_.view().safepoints.size(), answer_.across)};
}

std::span<const std::span<const std::uint32_t>> LiveReferences::SetsByPlace::assign(
    std::uint32_t places, std::span<const steps::LiveFact> facts) {
  entries_.clear();
  for (const steps::LiveFact& fact : facts) entries_.emplace_back(fact.place, fact.reference);
  groups_.assign(places, entries_);
  sets_.clear();
  for (std::uint32_t place = 0; place < places; ++place) sets_.push_back(groups_[place]);
  return sets_;
}

void LiveReferences::explain(RewriteAccount& account) const {
  const auto translate = [&](const steps::LiveFact& fact) {
    // A learner's step need not give any evidence.
    const bool has_evidence = fact.use < flow_.view().uses.size();
    return LiveReference{flow_.reference(fact.reference),
                         has_evidence ? flow_.site(fact.use).user : ValueId{}, fact.round};
  };
  account.blocks.assign(account.prepared.blocks.size());
  for (const steps::LiveFact& fact : answer_.live_in) {
    account.blocks[flow_.block(fact.place)].live_in.push_back(translate(fact));
  }
  for (const steps::LiveFact& fact : answer_.live_out) {
    account.blocks[flow_.block(fact.place)].live_out.push_back(translate(fact));
  }

  for (const ValueId call : flow_.calls()) account.safepoints.push_back({call});
  for (const steps::LiveFact& fact : answer_.across) {
    account.safepoints[flow_.call_at(fact.place)].live.push_back(translate(fact));
  }
  // An invoke's two edges may both need a reference.
  for (SafepointAccount& safepoint : account.safepoints) {
    std::vector<LiveReference>& live = safepoint.live;
    std::ranges::sort(live, {}, &LiveReference::reference);
    const auto same = [](const auto& a, const auto& b) { return a.reference == b.reference; };
    live.erase(std::unique(live.begin(), live.end(), same), live.end());
  }
}

}  // namespace rootwalk::passes
