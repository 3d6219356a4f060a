#include "viz/stages.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/prose.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

constexpr Stage table[] = {
    {"ir", "The input",
     "The function as written: a collection may move every object during each marked call.",
     Phase::Passes, draw_ir, list_ir, write_ir},
    {"liveness", "Liveness",
     "A reference is live wherever some path leads on to a use of it; each one that is live "
     "across a safepoint is a root there, or is worked out again from one.",
     Phase::Passes, draw_liveness, list_liveness, write_liveness},
    {"bases", "Base pointers",
     "A derived pointer can be moved only with its base; where different bases meet, the compiler "
     "adds a value to hold it.",
     Phase::Passes, draw_bases, list_bases, write_bases},
    {"rewritten", "Statepoints",
     "Each safepoint now lists its roots, and later code must use only the relocated copies that "
     "it "
     "gives back.",
     Phase::Passes, draw_rewritten, list_rewritten, write_rewritten},
    {"dag", "The selection DAG",
     "One block as a graph of operations, in no order but what values, chains and glue demand.",
     Phase::Select, draw_dag, list_dag, write_dag},
    {"selected", "The selected DAG",
     "Each numbered node is now one x86-64 instruction, with addresses and constants folded into "
     "it.",
     Phase::Select, draw_selected, list_selected, write_selected},
    {"slots", "Spill slots",
     "A root waits out each safepoint in a slot of the frame; a good policy sees when it is there "
     "already.",
     Phase::Select, draw_slots, list_slots, write_slots},
    {"relocations", "Relocation records",
     "A gc.relocate makes no code of its own: its record says where the collector left the new "
     "address.",
     Phase::Emit, draw_relocations, list_relocations, write_relocations},
    {"machine", "Machine code",
     "x86-64 instructions on virtual registers, each of which knows whether it holds a reference.",
     Phase::Select, draw_machine, list_machine, write_machine},
    {"intervals", "Live intervals",
     "Where the allocator keeps each virtual register for as long as it is live: in a register, "
     "or in its slot.",
     Phase::Allocate, draw_intervals, list_intervals, write_intervals},
    {"frame", "The stack frame",
     "What the function keeps on the stack, from high addresses down to the stack pointer.",
     Phase::Allocate, draw_frame, list_frame, write_frame},
    {"stackmap", "The stack map",
     "The collector finds a record by its return address, and updates each pair of base and "
     "derived pointer that it lists.",
     Phase::Emit, draw_stack_map, list_stack_map, write_stack_map},
    {"calls", "What calls can do",
     "A call needs no statepoint if nothing that it reaches may collect, and spares a load if it "
     "can't write there.",
     Phase::Passes, draw_calls, list_calls, write_calls, pipeline::Keep::Everything},
    {"asm", "Assembly", "The final bytes and instructions, with each record beside its call.",
     Phase::Emit, nullptr, list_assembly, write_assembly},
    {"barriers", "Write barriers",
     "For the generational collector, a write that may put a young object into an old one is "
     "followed by a barrier.",
     Phase::Passes, draw_barriers, list_barriers, write_barriers},
};

// No call is marked if none may collect, or if the rewrite did not run.
std::string_view caption_of(const Stage& stage, const ShownFunction& shown) {
  if (!applies(stage, shown.compilation)) return "";
  if (stage.name != "ir") return stage.description;
  for (const ir::ValueId value : shown.parsed.values.ids()) {
    if (shown.parsed[value].is_call() && shown.safepoint_number(value)) return stage.description;
  }
  return "The function as written.";
}

}  // namespace

std::span<const Stage> stages() { return table; }

const Stage* find_stage(std::string_view name) {
  const Stage* stage = std::ranges::find(table, name, &Stage::name);
  return stage == std::end(table) ? nullptr : stage;
}

bool applies(const Stage& stage, const Compilation& compilation) {
  return compilation.module.target == ir::Target::X64 || stage.name == "ir" ||
         stage.name == "dag" || stage.name == "asm";
}

std::string why_not_applicable(const Stage& stage) {
  return fmt::format("The stage '{}' does not apply to nvptx64, which has 'ir', 'dag' and 'asm'.",
                     stage.name);
}

pipeline::Goal goal_for(const Stage& shown) { return {shown.needs, shown.keep}; }

Picture picture(const Compilation& compilation, const Stage& stage, const Focus& focus) {
  const ShownFunction shown(compilation, focus);
  Drawing drawing(shown, {stage.name, stage.title, caption_of(stage, shown)});
  if (!caveat(shown).empty()) drawing.note(std::string(caveat(shown)));
  if (applies(stage, compilation)) {
    stage.draw(shown, drawing);
  } else {
    drawing.say(why_not_applicable(stage));
  }
  return drawing.finish();
}

std::vector<ListingLine> lines(const Compilation& compilation, const Stage& stage,
                               const Focus& focus) {
  const ShownFunction shown(compilation, focus);
  Listing listing(shown);
  if (!caveat(shown).empty()) listing.add(fmt::format("; {}", caveat(shown)));
  if (applies(stage, compilation)) {
    stage.list(shown, listing);
  } else {
    listing.say(why_not_applicable(stage));
  }
  return listing.finish();
}

std::string text(const Compilation& compilation, const Stage& stage, const Focus& focus) {
  const ir::Module& module = compilation.module;
  std::string result =
      fmt::format("; {}: {}\n", stage.title,
                  printable(ir::global_name(module, module.functions[focus.function].global)));
  for (const ListingLine& line : lines(compilation, stage, focus)) result += line.text + "\n";
  return result;
}

std::string text(const Compilation& compilation, const Stage& stage, std::span<const Focus> foci) {
  std::string result;
  for (Focus focus : foci) {
    focus.is_one_of_many = foci.size() > 1;
    append(result, text(compilation, stage, focus), "\n");
  }
  return result;
}

Picture picture_of_fault(const Compilation& compilation, const verify::RootError& error) {
  const ShownFunction shown(compilation, {error.failure().function});
  Drawing drawing(
      shown, {.stage = "asm", .title = "The root checker's finding", .description = error.what()});
  draw_fault(shown, error.failure(), drawing);
  return drawing.finish();
}

}  // namespace rootwalk::viz
