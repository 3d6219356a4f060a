#include "verify/bases.h"

#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

namespace rootwalk::verify {
namespace {

using Kind = ReferenceSource::Kind;
using GoalId = Id<struct GoalTag>;
using ProofId = Id<struct ProofTag>;

class BaseProver {
 public:
  explicit BaseProver(const Provenance& provenance)
      : provenance_(provenance), trusts_outsiders_(provenance.has_written_statepoints()) {}

  // The goal that `base` is the base of `derived`, made if it is new.
  GoalId ask(Lineage base, Lineage derived) {
    const auto [entry, is_new] =
        ids_.try_emplace({base.source, base.has_offset, derived.source}, GoalId{goals_.size()});
    if (is_new) goals_.add({base, derived});
    return entry->second;
  }

  void solve() {
    // A proof may ask for new goals, which this loop then comes to.
    std::vector<GoalId> refuted;
    for (GoalId id{0}; id.index < goals_.size(); ++id.index) {
      add_proofs(id);
      if (!holds(id)) refuted.push_back(id);
    }

    // A refuted goal brings down the proofs that need it, and a goal falls with its last proof.
    const Groups<ProofId> dependents(goals_.size(), dependencies_);
    while (!refuted.empty()) {
      const GoalId id = refuted.back();
      refuted.pop_back();
      for (const ProofId proof : dependents[id.index]) {
        const GoalId goal = std::exchange(proofs_[proof], {});
        if (goal && --goals_[goal].standing_proofs == 0) refuted.push_back(goal);
      }
    }
  }

  bool holds(GoalId id) const { return goals_[id].standing_proofs != 0; }

 private:
  struct Goal {
    Lineage base;
    Lineage derived;
    std::uint32_t standing_proofs = 0;
  };

  // A proof stands while all the goals that it needs hold.
  void begin_proof(GoalId id) {
    ++goals_[id].standing_proofs;
    proofs_.add(id);
  }

  // Adds to the proof that was begun last.
  void need(Lineage base, Lineage derived) {
    dependencies_.emplace_back(ask(base, derived).index, ProofId{proofs_.size() - 1});
  }

  // Whichever lane a variable reads, a write by the same variable went to that lane.
  void need_for_lanes_read(Lineage base, Lineage read, ir::ValueId index) {
    std::set<SourceId> visited;
    std::vector<Lineage> lanes{read};
    while (!lanes.empty()) {
      const Lineage lane = lanes.back();
      lanes.pop_back();
      const ReferenceSource& source = provenance_[lane.source];
      if (source.lane_read != index) {
        need(base, source.lane_written == index ? source.inputs[1] : lane);
      } else if (visited.insert(lane.source).second) {
        lanes.insert(lanes.end(), source.inputs.begin(), source.inputs.end());
      }
    }
  }

  // Adds a proof for each rule of bases.h that applies. A goal that gets none is refuted.
  void add_proofs(GoalId id) {
    const Goal goal = goals_[id];
    const ReferenceSource& base = provenance_[goal.base.source];
    const ReferenceSource& derived = provenance_[goal.derived.source];
    const bool is_beyond_the_checker = derived.kind == Kind::Unknown || base.kind == Kind::Unknown;
    if (!derived.may_move || is_beyond_the_checker) return begin_proof(id);
    if (goal.base.has_offset) return;
    const bool is_own_base = goal.base.source == goal.derived.source;
    if (derived.kind == Kind::Base && (is_own_base || trusts_outsiders_)) return begin_proof(id);

    if (base.kind == Kind::Merge && base.time == derived.time) {
      begin_proof(id);
      for (std::size_t i = 0; i < base.inputs.size(); ++i) need(base.inputs[i], derived.inputs[i]);
      return;
    }
    if (base.kind == Kind::Choice && derived.kind == Kind::Choice) {
      const bool is_reversed = base.condition == negated(derived.condition);
      begin_proof(id);
      need(base.inputs[0], derived.inputs[is_reversed ? 1 : 0]);
      need(base.inputs[1], derived.inputs[is_reversed ? 0 : 1]);
    }
    if (derived.lane_read) {
      begin_proof(id);
      need_for_lanes_read(goal.base, goal.derived, derived.lane_read);
    }
    // The earlier of the two keeps its value while the later one's fork is taken.
    if (base.is_fork() && base.time > derived.time) {
      begin_proof(id);
      for (const Lineage input : base.inputs) need(input, goal.derived);
    } else if (derived.is_fork() && (derived.time > base.time || trusts_outsiders_)) {
      begin_proof(id);
      for (const Lineage input : derived.inputs) need(goal.base, input);
    }
  }

  const Provenance& provenance_;
  bool trusts_outsiders_;
  std::map<std::tuple<SourceId, bool, SourceId>, GoalId> ids_;
  Table<GoalId, Goal> goals_;
  Table<ProofId, GoalId> proofs_;  // The goal that each proves, or none once it has fallen.
  std::vector<Groups<ProofId>::Entry> dependencies_;  // A goal, and a proof that needs it.
};

}  // namespace

void check_bases(const Code& code, const Provenance& provenance) {
  BaseProver prover(provenance);
  for (const RecordedPair& recorded : provenance.pairs()) {
    prover.ask(recorded.base, recorded.derived);
  }
  prover.solve();
  for (const auto& [safepoint, pair, base, derived] : provenance.pairs()) {
    if (prover.holds(prover.ask(base, derived))) continue;
    code.fail({.fault = Fault::WrongBase,
               .value = pair->derived.name.origin,
               .other = pair->base.name.origin,
               .place = pair->derived.place,
               .other_place = pair->base.place,
               .use = safepoint,
               .culprit = safepoint,
               .safepoint = safepoint});
  }
}

}  // namespace rootwalk::verify
