// Hidden addresses in memory: which loads may read one, and whether it is stale by then.
//
// Points-to sets and constant offsets say which loads may read what a store wrote. The address is
// still current if it was written earlier in the load's epoch. A write or a read at the edge of a
// function counts as one at each of its calls, which is how the two meet when they are apart.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "passes/safety/inspection.h"

namespace rootwalk::passes {

// The story of one hidden address so far.
struct Trace {
  Site hider;
  Site safepoint;      // Absent while the address is current.
  ir::TypeId carrier;  // The scalar type that it last had.

  bool is_stale() const { return static_cast<bool>(safepoint.value); }
};

// Whether the collector ignores the references that are stored in an alloca.
bool is_unrooted_slot(const ir::Module& module, const ir::Function& function, ir::ValueId value);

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
    std::map<std::pair<ir::FunctionId, Epoch>, Position> first_write;
  };

  Offset offset_of(Site access, ObjectId object) const;
  bool may_read(Site reader, const Place& place) const;
  bool is_unrooted(ObjectId object) const;
  void spread_write(Site writer, Contents& contents);
  Site find_collection_before(Site reader, const Contents& contents);
  bool spend() { return steps_left_-- > 0; }

  Inspection& inspection_;
  const PointsTo& points_to_;
  const Groups<Site>& callers_;  // By FunctionId.
  Groups<Site> readers_;         // By ObjectId.
  Table<ObjectId, bool> is_root_;
  Groups<ir::ValueId> returns_;  // By FunctionId.
  std::map<Place, Contents> places_;
  std::set<Place> changed_;
  std::int64_t steps_left_ = 0;  // Places times readers could otherwise grow as a square.
};

}  // namespace rootwalk::passes
