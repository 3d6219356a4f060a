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
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "passes/safety/warnings.h"

namespace rootwalk::passes {

// How an address came to be hidden.
enum class Disguise : std::uint8_t {
  Cast,     // A reference is cast to an integer or a plain pointer,
  Store,    // or stored where the collector doesn't look.
  Load,     // A word of the heap is loaded as an integer or a plain pointer,
  Copy,     // or copied to an alloca that is no root.
  Fresh,    // An allocator gives a plain address, which is to be cast to a reference.
  Foreign,  // A pointer into the heap is in the wrong address space.
};

// What has been done to it since.
enum class Alteration : std::uint8_t {
  None,     // At most a tag was put on or taken off.
  Offset,   // Something was added.
  Encoded,  // A shift or the like has left bits that no longer point at the object.
  Card,     // It was shifted so far to the right that it numbers a card of the heap,
  Index,    // and was then masked, or used to index a table.
};

// What is known of one hidden address, as far as it has been followed.
struct Trace {
  Site hider;  // The instruction that hid it.
  Disguise disguise = Disguise::Cast;
  Nature nature = Nature::Object;  // It may not be an address at all.
  Alteration alteration = Alteration::None;
  Site safepoint;      // One that it has crossed. Absent while it is current.
  ir::TypeId carrier;  // The scalar type that it last had.

  bool is_stale() const { return static_cast<bool>(safepoint.value); }
  bool is_intact() const {
    return alteration == Alteration::None || alteration == Alteration::Offset;
  }
  // Then all that is known is that it came from the heap, where plain numbers lie too.
  bool is_guess() const {
    return nature != Nature::Object && (disguise == Disguise::Load || disguise == Disguise::Copy);
  }

  // Traces of one kind lead to the same messages, so where they meet, only the first goes on.
  using Kind = std::tuple<bool, Disguise, Nature, Alteration>;
  Kind kind() const { return {is_stale(), disguise, nature, alteration}; }
};

// Whether a value is an alloca, and the collector ignores the references that are stored in it.
bool is_unrooted_alloca(const ir::Module& module, const ir::Function& function, ir::ValueId value);

class HiddenMemory {
 public:
  explicit HiddenMemory(Inspection& inspection);

  // Whether the collector passes over the word that a store writes: it is in an alloca that is no
  // root, say, or beyond the references that `rw_alloc` was told of.
  bool is_ignored(Site store) const;
  // Whether the collector may update what a store or a copy writes.
  bool is_traced(Site writer) const;
  // Whether all that an address may point into is a root.
  bool is_root(Site address) const;
  // Whether the module keeps objects in what a load, a store or a copy's source names, and nothing
  // else there.
  bool holds_objects(Site access);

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
  // Where an address has been written, with what type, and in what state it was by then.
  struct Stash {
    ObjectId object;
    Offset offset;  // Absent if it is not known.
    ir::TypeId carrier;
    bool is_ignored = false;
    Trace::Kind kind;

    auto operator<=>(const Stash&) const = default;
  };
  struct Contents {
    Trace trace;
    std::set<Site> writers;  // The stores, and the calls that are treated as those stores.
    // The earliest writer in each epoch. Within an epoch we assume that the code runs in the order
    // of its lines, so a load above this position doesn't see the write.
    std::map<std::pair<ir::FunctionId, ir::Epoch>, Position> first_write;
  };

  // A word of a known object; or of the unknown one that some value points to.
  using Field = std::tuple<ObjectId, Site, std::uint64_t>;
  struct FieldUse {
    bool has_object = false;
    bool has_other = false;
  };

  Site address_of(Site access) const { return inspection_.address_of(access); }
  std::vector<Field> fields_of(Site access) const;
  void survey_fields();
  std::optional<std::uint64_t> traced_bytes(ObjectId object) const;
  bool is_ignored(Site writer, ObjectId object) const;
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
  bool is_whole_program_;
  std::optional<std::map<Field, FieldUse>> fields_;
  Groups<ir::ValueId> returns_;  // By FunctionId.
  std::map<Stash, Contents> stashes_;
  std::set<Stash> changed_;      // Since the last `take_reads`.
  std::int64_t steps_left_ = 0;  // Without a budget, stashes times readers could be quadratic.
};

// The start of a trace for each address that these functions hide (disguises.cpp).
std::vector<Trace> find_hidden_addresses(Inspection& inspection, HiddenMemory& memory,
                                         std::span<const ir::FunctionId> functions);

}  // namespace rootwalk::passes
