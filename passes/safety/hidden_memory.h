// Hidden addresses in memory: which loads may read one, and whether it is stale by then.
//
// Points-to sets and constant offsets say which loads may read what a store wrote. The address is
// still current if it was written earlier in the load's epoch. The two may be in different
// functions. So a write that is still current at a return counts as a write at each call of its
// function, and a read in a function's first epoch counts as a read at each call.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "passes/safety/hidden_address.h"
#include "passes/safety/inspection.h"

namespace rootwalk::passes {

class HiddenMemory {
 public:
  HiddenMemory(Inspection& inspection, const Groups<Site>& callers);

  // `writer` is a store, or a call that copies memory.
  void write(Site writer, const Trace& trace);

  struct Read {
    Site reader;  // A load, or a call that copies memory.
    Trace trace;
  };
  // The reads of all that was written since the last time.
  std::vector<Read> take_reads();

 private:
  using Offset = std::optional<std::uint64_t>;
  // Where an address has been written, and in what state.
  struct Place {
    ObjectId object;
    Offset offset;
    ir::TypeId carrier;
    bool is_stale = false;

    auto operator<=>(const Place&) const = default;
  };
  struct Contents {
    Trace trace;
    std::set<Site> writers;  // With the calls that come back with the write still current.
    // The earliest of those in each epoch. Within one, the source's order stands for the run's.
    std::map<std::pair<ir::FunctionId, ir::Epoch>, Position> first_write;
  };

  ir::ValueId address_read_by(Site site) const;
  void mark_roots(Site call);
  Offset offset_of(Site access, ObjectId object) const;
  bool may_read(Site reader, const Place& place) const;
  bool is_unrooted(ObjectId object) const;
  void spread_write(Site writer, Contents& contents);
  Site find_collection_before(Site reader, const Contents& contents);
  // Returns whether the budget allows it.
  bool take_step() { return steps_left_-- > 0; }

  Inspection& inspection_;
  const PointsTo& points_to_;
  const Groups<Site>& callers_;  // By FunctionId.
  Groups<Site> readers_;         // By ObjectId.
  Table<ObjectId, bool> is_root_;
  Groups<ir::ValueId> returns_;  // By FunctionId.
  std::map<Place, Contents> places_;
  std::set<Place> changed_;      // Since the last `take_reads`.
  std::int64_t steps_left_ = 0;  // Without a budget, places times readers could be quadratic.
};

}  // namespace rootwalk::passes
