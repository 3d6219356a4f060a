#include "driver/learn/course/course.h"

#include <type_traits>

#include "driver/text/near_matches.h"
#include "ir/diagnostic.h"

namespace rootwalk::driver::learn {
namespace {

// Follows a chain of members from Steps to one function pointer, and sets that.
template <auto... members>
void plant(pipeline::Steps& steps, void* function) {
  auto& pointer = (steps.*....*members);
  pointer = reinterpret_cast<std::remove_reference_t<decltype(pointer)>>(function);
}

using passes::RewriteSteps;

constexpr Step liveness{"passes/steps/liveness", "find_liveness",
                        plant<&pipeline::Steps::rewriting, &RewriteSteps::find_liveness>};
constexpr Step bases{"passes/steps/bases", "find_bases",
                     plant<&pipeline::Steps::rewriting, &RewriteSteps::find_bases>};
constexpr Step lanes{"passes/steps/lanes", "follow_lane",
                     plant<&pipeline::Steps::rewriting, &RewriteSteps::follow_lane>};
constexpr Step relocation{"passes/steps/relocation", "plan_relocations",
                          plant<&pipeline::Steps::rewriting, &RewriteSteps::plan_relocations>};
constexpr Step poll_placement{"passes/steps/poll_placement", "place_polls",
                              plant<&pipeline::Steps::place_polls>};
constexpr Step may_collect{"passes/steps/may_collect", "find_collecting",
                           plant<&pipeline::Steps::find_collecting>};
constexpr Step previous_slot{"isel/steps/previous_slot", "find_previous_slot",
                             plant<&pipeline::Steps::selection, &isel::Steps::find_previous_slot>};
constexpr Step slot_assignment{"isel/steps/slot_assignment", "assign_home_slots",
                               plant<&pipeline::Steps::selection, &isel::Steps::assign_home_slots>};
constexpr Step relocation_record{
    "isel/steps/relocation_record", "choose_relocation_record",
    plant<&pipeline::Steps::selection, &isel::Steps::choose_relocation_record>};
constexpr Step encoding{"emit/steps/encode_stack_map", "encode_stack_map",
                        plant<&pipeline::Steps::emission, &emit::Steps::encode_stack_map>};
constexpr Step decoding{"runtime/steps/decode_stack_map", "decode_stack_map",
                        plant<&pipeline::Steps::decode_stack_map>};
constexpr Step root_updates{"runtime/steps/update_roots", "update_roots",
                            plant<&pipeline::Steps::update_roots>};

std::vector<Exercise> make_exercises() {
  const Mode usual;
  const Mode no_passes{"--passes=none", {.passes = {}}};
  const Mode by_hand{"--passes=verify-safepoints", {.passes = {"verify-safepoints"}}};
  const Mode with_polls{"--passes=place-safepoints,rewrite-statepoints",
                        {.passes = {"place-safepoints", "rewrite-statepoints"}}};
  const Mode optimized{"-O", {.optimize = true}};
  const Mode homes{"--spill-slots=home", {.selection = {.slots = isel::SlotPolicy::Home}}};
  const Mode pool{"--spill-slots=llvm", {.selection = {.slots = isel::SlotPolicy::Llvm}}};
  const Mode pool_and_registers{
      "--spill-slots=llvm --gc-registers=2",
      {.selection = {.slots = isel::SlotPolicy::Llvm, .gc_registers = 2}}};
  const Mode registers{"--gc-registers=4", {.selection = {.gc_registers = 4}}};
  const Step in_ir;

  // clang-format off
  return {
    {"fix-stale", "01-moving", "Mend a function that keeps pointers while objects move",
     in_ir, {.stage = "ir", .modes = {no_passes}}},
    {"write-ir", "02-ir", "Write a function over lists in IR",
     in_ir, {.stage = "ir"}},
    {"liveness", "03-liveness", "Find the references that are live across each safepoint",
     liveness, {.stage = "liveness", .judge = judge_liveness}},
    {"hunt-back-edge", "03-liveness", "Find the bug in a liveness analysis",
     liveness, {.stage = "liveness", .judge = judge_liveness}},
    {"bases", "04-bases", "Find the object that each pointer points into",
     bases, {.stage = "bases", .judge = judge_bases}},
    {"hunt-derived", "04-bases", "Find the bug in a base search",
     bases, {.stage = "bases", .judge = judge_bases}},
    {"lanes", "05-vectors", "Follow a vector's lane back to the pointer that was put there",
     lanes, {.stage = "bases", .judge = judge_bases}},
    {"relocation", "06-statepoints", "Make every use read the latest version of its reference",
     relocation, {.stage = "rewritten", .coach = coach_relocation}},
    {"write-statepoint", "06-statepoints", "Rewrite a call as a statepoint by hand",
     in_ir, {.stage = "ir", .modes = {by_hand}, .judge = judge_hand_written_statepoint}},
    {"polls", "07-polls", "Decide which loops must poll",
     poll_placement, {.stage = "rewritten", .modes = {with_polls}, .judge = judge_polls}},
    {"tail-call", "09-calls", "Make a deep recursion run in constant stack",
     in_ir, {.stage = "rewritten"}},
    {"previous-slot", "10-slots", "Find the slot that a value is already in",
     previous_slot, {.stage = "slots", .modes = {pool}, .judge = judge_stores}},
    {"slot-assignment", "10-slots", "Give each reference one home in the frame",
     slot_assignment, {.stage = "slots", .modes = {homes}, .judge = judge_slots,
                       .coach = coach_slot_assignment}},
    {"relocation-records", "11-records", "Say where each gc.relocate finds its value",
     relocation_record, {.stage = "relocations", .modes = {pool, pool_and_registers},
                         .judge = judge_records}},
    {"encode", "12-stack-maps", "Write a stack map, byte by byte",
     encoding, {.stage = "stackmap", .judge = judge_encoding, .drill = drill_encoding}},
    {"decode", "12-stack-maps", "Read stack maps, and refuse bad ones",
     decoding, {.stage = "stackmap", .judge = judge_decoding, .drill = drill_decoding}},
    {"update-roots", "13-collecting", "Rewrite a frame's roots while their objects move",
     root_updates, {.stage = "frame", .modes = {usual, registers}, .drill = drill_root_updates}},
    {"hunt-unwind", "14-exceptions", "Find the bug that shows only when something throws",
     relocation, {.stage = "rewritten"}},
    {"may-collect", "15-call-analyses", "Find the functions that never collect",
     may_collect, {.stage = "calls", .modes = {optimized}, .judge = judge_collecting}},
  };
  // clang-format on
}

}  // namespace

std::span<const Exercise> exercises() {
  static const std::vector<Exercise> all = make_exercises();
  return all;
}

const Exercise& find_exercise(std::string_view name) {
  std::vector<std::string> names;
  for (const Exercise& exercise : exercises()) {
    if (name == exercise.name || name == exercise.file_name()) return exercise;
    names.emplace_back(exercise.name);
  }
  throw Error(no_such("exercise", name, names));
}

}  // namespace rootwalk::driver::learn
