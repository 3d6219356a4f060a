// The proof that each recorded pointer is paired with its true base. No gc.relocate is believed:
// where each reference comes from is worked out from the machine instructions alone.
//
// Followed backward through copies and address arithmetic, a reference leads to a *source*: an
// instruction that yields a base, a constant, or a *fork*, where it is one of several others. After
// `v1 = load [v0]; v2 = lea [v1+8]`, both v1 and v2 have the load for their source, so v1 is the
// base of v2. A fork is a *merge*, where edges meet as at a phi, or a *choice*, which is a
// conditional move. Root slots (code.h) are followed too, as if they were variables in SSA form.
//
// The *goal* "b is the base of d" is about two sources, and b must have no offset:
//
//     d can't move                 holds: no collection will look at the pair
//     either is unknown            holds: the checker gives it the benefit of the doubt
//     d is a base                  holds if b is the same source
//     both merge at one block      holds if it does for the two inputs on each edge
//     both are choices             holds if it does for the inputs that are chosen together
//     d reads a variable lane      holds if it does for what the same variable wrote to each lane
//     the later one is a fork      holds if it does for each of that one's inputs
//
// In a loop a goal depends on itself: if `d = phi [b, entry], [d + 8, loop]`, then b is the base of
// d if it is the base of b, and of d on the trip before. That is a proof by induction, so every
// goal is taken to hold until one that it depends on is refuted.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "verify/code.h"
#include "verify/records.h"
#include "verify/timeline.h"

namespace rootwalk::verify {

using SourceId = Id<struct SourceTag>;

// A reference is the value of a source, perhaps plus an offset.
struct Derivation {
  SourceId source;
  bool has_offset = false;
};

struct ReferenceSource {
  enum class Kind : std::uint8_t {
    Base,     // A parameter, a load, a call's result or an integer made into a reference.
    Fixed,    // A constant, or an address that no collection changes.
    Unknown,  // It was made in a way that the checker doesn't follow.
    Merge,    // One input for each edge into a block.
    Choice,   // A conditional move: the second input if the condition holds, or else the first.
  };
  Kind kind = Kind::Base;
  machine::Condition condition = machine::Condition::Equal;
  // Sources are ordered so that one comes after those that dominate it. A block's merges are equal.
  std::uint32_t time = 0;
  bool may_move = false;  // Not all that leads to it is Fixed.
  std::vector<Derivation> inputs;
  // For a Choice that helps to read or write a vector's lane: the variable that names the lane.
  ir::ValueId lane_read;
  ir::ValueId lane_written;

  bool is_fork() const { return kind == Kind::Merge || kind == Kind::Choice; }
};

struct RecordedPair {
  Point safepoint;
  const Pair* pair = nullptr;
  Derivation base;
  Derivation derived;
};

// Where each of a function's references comes from.
class Provenance {
 public:
  Provenance(const Code& code, const Safepoints& safepoints, const Timeline& timeline);

  const ReferenceSource& operator[](SourceId id) const { return sources_[id]; }
  const std::vector<RecordedPair>& pairs() const { return pairs_; }
  // Whether a virtual register holds a reference that a collection can make stale.
  bool may_move(machine::VirtualId value) const { return may_move_[value]; }
  // Whether the input itself had statepoints. Their author may know what the code doesn't show:
  // that a parameter or a loaded pointer is derived, and from what; or that some arithmetic takes a
  // tag off. So in such a function the checker believes more.
  bool has_written_statepoints() const { return has_written_statepoints_; }

 private:
  // A merge whose inputs are not known yet. It is for a block's parameter, or else for a slot.
  struct OpenMerge {
    SourceId source;
    machine::BlockId block;
    std::uint32_t parameter = no_index;
    Storage slot;
  };

  Derivation add(ReferenceSource::Kind kind, std::uint32_t time);
  void define(machine::VirtualId value, Derivation derivation);
  Derivation open_merge(OpenMerge merge);
  Derivation derivation_of(machine::VirtualId value) const;
  Derivation in_slot(machine::BlockId block, Storage slot);
  Derivation claimed(machine::BlockId block, const Claim& claim);
  void follow_block(machine::BlockId block, const Safepoints& safepoints);
  void follow(machine::BlockId block, const machine::Instruction& instruction);
  Derivation choice_of(const machine::Instruction& move);
  Derivation follow_arithmetic(const machine::Instruction& instruction);
  bool may_undo_offset(const machine::Instruction& instruction) const;
  Derivation made_from_numbers(const machine::Instruction& instruction);
  void close_merges();
  void find_what_moves();

  const Code& code_;
  const Timeline& timeline_;
  bool has_written_statepoints_;
  Table<SourceId, ReferenceSource> sources_;
  Derivation fixed_;
  Derivation unknown_;
  std::uint32_t time_ = 0;
  Table<machine::BlockId, std::uint32_t> block_times_;
  Table<machine::VirtualId, Derivation> derivations_;
  std::vector<std::pair<machine::VirtualId, SourceId>> definitions_;
  Table<machine::VirtualId, bool> may_move_;
  // What a slot holds, as far as its block has been followed. Only where that has been asked or
  // set.
  std::map<std::pair<machine::BlockId, Storage>, Derivation> slots_;
  std::vector<OpenMerge> open_merges_;
  std::vector<RecordedPair> pairs_;
};

void check_bases(const Code& code, const Provenance& provenance);

}  // namespace rootwalk::verify
