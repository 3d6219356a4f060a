// The function being shown: its accounts, and the name and the look of each of its values, on which
// all stages agree.
//
// The accounts hold several snapshots of the function: as parsed, as prepared for the rewrite, and
// so on. Ids are never reused, so a value of any snapshot is also a value of the last one, the
// function that the passes left. That one therefore supplies every name.
//
// A value leads back to two others. Its *original* is the value that it is a relocation or a mere
// copy of: that of `%p.base.relocated` is `%p.base`. Its *source* is the value of the input for
// which it was made, here `%p`. Values with one source share a link in the pictures, and a story.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/debug_info.h"
#include "ir/printer.h"
#include "ir/variables.h"
#include "pipeline/compilation.h"
#include "viz/palette.h"

namespace rootwalk::viz {

using pipeline::Compilation, pipeline::CompiledFunction, pipeline::Phase;

// Which part of a compilation is to be shown: one function, or one block of it. A value or a record
// is *in focus* if it lies in that part.
struct Focus {
  ir::FunctionId function;
  ir::BlockId block;  // Absent for all of them.
  // A picture holds only as much as can be laid out quickly and read, and says what it left out.
  // The rest is on further pages, counted from 1.
  std::uint32_t page = 1;
  bool has_caption = true;  // The explorer shows the title and the notes as HTML instead.
  // The text and JSON of one function are whole. Where several are shown together, each cuts short
  // what it shares with the rest of the module, or the whole would grow as the module's square.
  bool is_one_of_many = false;
};

// The names that `--block` takes: those of the blocks that the passes left, without their `%`.
struct NamedBlock {
  std::string name;
  ir::BlockId block;
};
std::vector<NamedBlock> named_blocks(const Compilation& compilation, ir::FunctionId function);

class ShownFunction {
 public:
  ShownFunction(const Compilation& compilation, const Focus& focus);

  const Compilation& compilation;
  const Focus focus;
  const ir::Module& module;
  const ir::Function& parsed;
  const ir::Function& function;  // After the passes.
  // These are empty where the stage never saw the function.
  const passes::RewriteAccount& rewrite;
  const CompiledFunction& compiled;

  bool was_rewritten() const { return !rewrite.prepared.layout.empty(); }

  bool in_focus(ir::BlockId block) const { return !focus.block || focus.block == block; }
  bool in_focus(ir::ValueId value) const;

  std::string name() const;                   // `@f`
  std::string name(ir::ValueId value) const;  // `%obj.relocated`; empty if it has no result.
  std::string name(ir::BlockId block) const { return printer_.name(block); }

  ir::ValueId original(ir::ValueId value) const;  // Itself, if it is a copy of no other.
  std::string original_name(ir::ValueId value) const { return name(original(value)); }
  ir::ValueId source(ir::ValueId value) const;  // Absent for a constant.
  // In the IR's text; 0 if it has none. An added value has its source's, but a relocation has that
  // of its call, and a poll that of the instruction that it precedes.
  std::uint32_t line(ir::ValueId value) const;

  // ---- In the terms of the user's own source, where the input has debug information ----

  SourceLine source_line(ir::ValueId value) const;  // May be absent.
  // `tree.c:20 (IR line 41)`. Without debug information, `line 41`; with no line at all, "".
  std::string where(ir::ValueId value) const;
  // The variables that hold the value's original while the instruction `at` runs. Without `at`, the
  // variable that it was made for, or for a relocation those that hold it. Empty if there is none.
  std::string variable(ir::ValueId value, ir::ValueId at = {}) const;
  // That, beside the original's name: `node (%call)`, or just `%call`.
  std::string label(ir::ValueId value, ir::ValueId at = {}) const;

  Look look(ir::ValueId value) const;  // Plain, or one of the three for references.
  Look look(const machine::Virtual& value) const;
  // For a register or a DAG node that is known to hold a reference, whatever its origin is.
  Look reference_look(ir::ValueId origin) const;
  // Then it is no root, even where it is live across a safepoint.
  bool is_recomputed(ir::ValueId reference) const { return is_recomputed_[reference]; }

  // Safepoints are numbered from 1, alike in every stage. Takes a statepoint or the call it wraps;
  // gives 0 for anything else.
  std::uint32_t safepoint_number(ir::ValueId call) const;
  std::string safepoint_mark(ir::ValueId call) const;    // `♦2`
  std::string mark(Look look, ir::ValueId value) const;  // The look's, with a safepoint's number.
  std::string callee(ir::ValueId call) const;
  bool is_poll(ir::ValueId value) const;  // Whether it is part of a copy of the poll.
  std::string callee_and_line(ir::ValueId call) const;
  std::string describe_call(ir::ValueId call) const;  // `♦2 @rw_alloc, line 14`

  // Those in focus.
  std::vector<passes::PollDecision> polls() const;
  std::vector<const emit::RecordAccount*> records() const;
  // Null if the statepoint has none, or no code has been emitted.
  const emit::RecordAccount* record_of(ir::ValueId statepoint) const {
    return records_[statepoint];
  }

 private:
  ir::FunctionPrinter printer_;
  ir::Variables variables_;
  Table<ir::ValueId, ir::ValueId> originals_;
  Table<ir::ValueId, Look> looks_;
  Table<ir::ValueId, ir::ValueId> statepoints_;  // Of tokens, and of the calls that were wrapped.
  Table<ir::ValueId, bool> is_recomputed_;
  Table<ir::ValueId, std::uint32_t> safepoint_numbers_;
  Table<ir::ValueId, const emit::RecordAccount*> records_;
};

}  // namespace rootwalk::viz
