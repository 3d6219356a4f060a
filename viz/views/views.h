// The views of the stages. Each file of this folder has all that concerns one stage's picture and
// its listing, or those of two that are alike.
//
// The views are many and their signatures alike, so they share this header. It also has the few
// things that one stage's view works out and that others need too.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "verify/root_checker.h"
#include "viz/render.h"

namespace rootwalk::viz {

// The table in viz/stages.cpp calls these.
using Draw = void(const ShownFunction&, Drawing&);
using List = void(const ShownFunction&, Listing&);
// Adds the stage's members to the JSON object of one function. These are all in viz/json.cpp.
using Write = void(const ShownFunction&, nlohmann::ordered_json&);

Draw draw_ir, draw_liveness, draw_bases, draw_rewritten, draw_dag, draw_selected, draw_slots,
    draw_relocations, draw_machine, draw_intervals, draw_frame, draw_stack_map, draw_calls,
    draw_barriers;

List list_ir, list_liveness, list_bases, list_rewritten, list_dag, list_selected, list_slots,
    list_relocations, list_machine, list_intervals, list_frame, list_stack_map, list_calls,
    list_assembly, list_barriers;

Write write_ir, write_liveness, write_bases, write_rewritten, write_dag, write_selected,
    write_slots, write_relocations, write_machine, write_intervals, write_frame, write_stack_map,
    write_calls, write_assembly, write_barriers;

// ---- From machine.cpp ----

// The allocated code, with the place where a value is lost, the safepoint and the use marked in it.
void draw_fault(const ShownFunction& shown, const verify::Failure& failure, Drawing& drawing);

// The instruction's bytes in the image.
std::span<const std::uint8_t> bytes_of(const ShownFunction& shown,
                                       const emit::EncodedInstruction& instruction);

// ---- From barriers.cpp ----

std::vector<passes::BarrierDecision> barrier_decisions(const ShownFunction& shown);  // In focus.

struct BarrierWords {
  std::string_view name;  // For JSON.
  std::string remark;
  std::string sentence;
};
BarrierWords words_for(const ShownFunction& shown, const passes::BarrierDecision& decision);

// ---- From frame.cpp ----

struct FrameCell {
  std::string address;     // Of its lowest byte.
  std::uint32_t size = 8;  // 0 if it isn't known until run time.
  std::string kind;
  std::string purpose;
  std::vector<machine::SlotId> slots;   // Several, if they are never in use together.
  std::vector<ir::ValueId> values;      // All that it holds at one time or another.
  std::vector<ir::ValueId> safepoints;  // For each value, the one to name it at. May be absent.
};

// The frame's slots and all that lies between them, from high addresses to low.
std::vector<FrameCell> frame_cells(const ShownFunction& shown);

Cell box_of(const ShownFunction& shown, const FrameCell& cell);  // With the cell's values in it.

// ---- From intervals.cpp: when an instruction runs, and where a virtual register is then ----

// An instruction reads its sources at one point, and writes its results at the next.
inline constexpr regalloc::Point points_per_instruction = 2;

// The points of the instructions as they were selected, which is how the allocator saw them.
class InstructionPoints {
 public:
  explicit InstructionPoints(const CompiledFunction& compiled);

  // `index` is among the block's instructions.
  regalloc::LiveRange of(machine::BlockId block, std::uint32_t index) const {
    const regalloc::Point first = starts_[block] + points_per_instruction * index;
    return {first, first + points_per_instruction};
  }

 private:
  Table<machine::BlockId, regalloc::Point> starts_;
};

// Whether it is live at the point, or anywhere in the range.
bool is_live(const regalloc::Interval& interval, regalloc::Point point);
bool is_live(const regalloc::Interval& interval, regalloc::LiveRange range);

// `no_register` if it is in its slot, or is not live.
machine::Register register_at(const regalloc::Interval& interval, regalloc::Point point);

// ---- From calls.cpp ----

// `@table`, `%node in @cons`
std::string object_name(const passes::CallsAccount& account, passes::ObjectId object);

// The call analyses' account is of the whole module. This is the part that concerns the focus.
struct CallsInFocus {
  explicit CallsInFocus(const ShownFunction& shown);

  std::string name(ir::GlobalId global) const;
  std::string name(passes::ObjectId object) const { return object_name(account, object); }
  std::span<const passes::ObjectId> targets(ir::ValueId pointer) const;
  std::string path_to_collection(ir::GlobalId global) const;  // Or why it has none, in words.

  // All that the pointers reach, the nearest first. That may be most of the module. If it is much,
  // and `may_be_cut`, there are only the objects that are some pointer's one target.
  struct Objects {
    std::vector<passes::ObjectId> listed;
    bool has_more = false;
  };
  Objects objects() const;

  const passes::CallsAccount& account;
  const ir::FunctionId id;
  const ir::Function& function;  // As it was analysed.
  // Whether the function is one of many, in a module too large to repeat for each of them.
  const bool may_be_cut;

  std::vector<const passes::CallSite*> sites;
  std::vector<ir::ValueId> pointers;  // Those that point to something.
  std::vector<const passes::LoadDecision*> loads;
  std::vector<const passes::CallPairQuery*> pairs;
};

}  // namespace rootwalk::viz
