// Hidden addresses in memory: which loads may read one, and whether it is stale by then.
//
//     store i64 %bits, ptr @parked          ; %bits is the address of an object
//     %early = load i64, ptr @parked        ; current: in the same epoch as the store
//     call void @rw_collect()
//     %late = load i64, ptr @parked         ; stale
//
// Points-to sets and constant offsets say which loads may read what a store wrote, and epochs
// (ir/epochs.h) say whether a collection can come between the two.
//
// The store and the load may be in different functions. If @f stores the address and returns with
// no collection in between, we treat each call of @f as that store. Likewise, if @g loads it with
// no collection since its entry, we treat each call of @g as that load.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "passes/safety/warnings.h"

namespace rootwalk::passes {

// What is known of one hidden address, as far as it has been followed.
struct Trace {
  Site hider;               // The cast or store that hid it.
  Site safepoint;           // One that it has crossed. Absent while it is current.
  ir::TypeId carrier;       // The scalar type that it last had.
  bool is_encoded = false;  // A shift or the like has left bits that no longer point at the object.

  bool is_stale() const { return static_cast<bool>(safepoint.value); }
};

// Whether a value is an alloca, and the collector ignores the references that are stored in it.
bool is_unrooted_alloca(const ir::Module& module, const ir::Function& function, ir::ValueId value);

class HiddenMemory {
 public:
  explicit HiddenMemory(Inspection& inspection);

  // `writer` is a store, or a call that copies memory.
  void write(Site writer, const Trace& trace);

  struct Read {
    Site reader;  // A load, a call that copies memory, or a system call like `writev`.
    Trace trace;
  };
  // The instructions that may read what has been written since the last call of this.
  std::vector<Read> take_reads();

 private:
  using Offset = std::optional<std::uint64_t>;
  // Where an address has been written, with what type, and whether it was stale by then.
  struct Stash {
    ObjectId object;
    Offset offset;  // Absent if it is not known.
    ir::TypeId carrier;
    bool is_stale = false;

    auto operator<=>(const Stash&) const = default;
  };
  struct Contents {
    Trace trace;
    std::set<Site> writers;  // The stores, and the calls that are treated as those stores.
    // The earliest writer in each epoch. Within an epoch we assume that the code runs in the order
    // of its lines, so a load above this position doesn't see the write.
    std::map<std::pair<ir::FunctionId, ir::Epoch>, Position> first_write;
  };

  std::vector<ObjectId> objects_read_by(Site site) const;
  void mark_roots(Site call);
  Offset offset_of(Site access, ObjectId object) const;
  bool may_read(Site reader, const Stash& stash) const;
  bool is_unrooted(ObjectId object) const;
  void spread_write(Site writer, Contents& contents);
  Site find_collection_before(Site reader, const Contents& contents);
  // Counts one step of work, and returns whether the budget allows it.
  bool take_step() { return steps_left_-- > 0; }

  Inspection& inspection_;
  const PointsTo& points_to_;
  Groups<Site> readers_;  // By ObjectId.
  Table<ObjectId, bool> is_root_;
  Groups<ir::ValueId> returns_;  // By FunctionId.
  std::map<Stash, Contents> stashes_;
  std::set<Stash> changed_;      // Since the last `take_reads`.
  std::int64_t steps_left_ = 0;  // Without a budget, stashes times readers could be quadratic.
};

}  // namespace rootwalk::passes
