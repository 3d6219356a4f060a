// All that a function does to its registers and its frame, in one list, so that the checker can go
// straight from a read to the write before it.
//
//     bb0:  spill [rsp+8], rax
//           ...                      4,000 branches, and nothing that writes [rsp+8]
//     bb9:  reload rcx, [rsp+8]
//
// To carry each of 4,000 such slots up through each block would cost blocks times values. So each
// place has a sorted list of the *effects* on it, and a binary search finds the two nearest to the
// reload: the spill before it, and perhaps a write after it. Then line.h tells how far up no path
// can meet either. Here that is the end of bb0. At worst it is the top of the reload's own block.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "verify/code.h"
#include "verify/line.h"
#include "verify/records.h"

namespace rootwalk::verify {

// The effects are numbered along the line. Moment n is just before effect n.
using Moment = std::uint32_t;

struct Effect {
  enum class Kind : std::uint8_t {
    Enter,        // A block begins, and its parameters get their values.
    Carry,        // A move, spill or reload fills the place.
    Materialize,  // A constant is made in it.
    Define,       // It gets an instruction's result.
    Store,        // A store of selection's fills it.
    Destroy,      // It is left with nothing of use.
    Call,         // The place, which is for outgoing arguments, is destroyed, and registers too.
    Collect,      // The collector updates the places in a call's record.
  };
  Kind kind = Kind::Enter;
  Point point;
  Storage place;
  std::uint32_t size = 1;  // In bytes of memory. A register counts as 1.
};

// Which effects someone who goes up the timeline must not miss.
struct Watch {
  Storage place;
  std::uint32_t size = 1;
  machine::VirtualId value;       // The blocks that have it for a parameter.
  bool every_collection = false;  // And not only those that update the place.
};

class Timeline {
 public:
  // The calls for which `collects` is true get a Collect.
  Timeline(const Code& code, const Safepoints& safepoints,
           const std::function<bool(const machine::Instruction&)>& collects);

  const Line& line() const { return line_; }
  Moment size() const { return static_cast<Moment>(effects_.size()); }
  const Effect& operator[](Moment moment) const { return effects_[moment]; }

  Moment before(Point point) const { return starts_[first_starts_[point.block] + point.index]; }
  // After a call's collection, and before its results are written.
  Moment during(Point call) const;
  Moment leaving_by(const IncomingEdge& edge) const;

  // An effect that every path to `now` passes, with none that is watched between the two. It may be
  // a false alarm, such as the Enter of a block whose edges bring different things.
  Moment previous(Moment now, const Watch& watch) const;
  // The same from the top of a block: the block at whose end the place holds what it does here.
  std::optional<machine::BlockId> inherited_from(machine::BlockId block, const Watch& watch) const;
  // The last collection before `now`, if that is the same on every path.
  std::optional<Moment> last_collection(Moment now) const;

  // Which of the parameters of the block that begins with this effect the value is, if any.
  std::optional<std::uint32_t> parameter_index(Moment enter, machine::VirtualId value) const;

 private:
  // Effects are filed by register, and by word of the frame.
  using Cell = std::uint64_t;
  template <class Visit>
  void for_each_cell(Storage place, std::uint32_t bytes, Visit visit) const;

  struct Span {
    Moment enter = 0;
    Moment unwind = no_index;  // When its call leaves for a landing pad.
    Moment end = 0;
  };
  struct Parameter {
    Moment enter = 0;
    std::uint32_t index = 0;
  };

  Rank rank_at(Moment effect) const { return line_.rank_of(effects_[effect].point.block); }
  void add(const Effect& effect);
  void also_affects(Storage place, std::uint32_t bytes);
  void add_call(Point point, const Safepoint* collection);
  void add_writes(Point point);
  void find_quiet_stretches();

  const Code& code_;
  Line line_;
  std::vector<Effect> effects_;
  std::vector<Span> spans_;     // By rank.
  std::vector<Moment> starts_;  // Of each instruction along the line.
  Table<machine::BlockId, std::uint32_t> first_starts_;
  std::unordered_map<Cell, std::vector<Moment>> by_cell_;
  Groups<Parameter> parameters_;  // By value. Allocation may copy a block, so there may be several.
  // For each effect, the Collect or Enter since which there has been no collection on any path.
  std::vector<Moment> quiet_since_;
};

}  // namespace rootwalk::verify
