// The function being shown: its accounts, and what all stages agree to call and colour its values.
//
// Ids are never reused, so a value of any snapshot is also a value of the function that the passes
// left. That one therefore supplies every name.
//
// A value has two ancestors. Its *original* is the reference that it is a version of: that of
// `%p.base.relocated` is `%p.base`. Its *source* is the value of the input that it leads back to,
// here `%p`. All that has one source is linked in the pictures, and shares one story.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/printer.h"
#include "pipeline/compilation.h"
#include "viz/accounts/focus.h"
#include "viz/accounts/references.h"
#include "viz/text/palette.h"

namespace rootwalk::viz {

class ShownFunction {
 public:
  ShownFunction(const pipeline::Compilation& compilation, const Focus& focus);

  const pipeline::Compilation& compilation;
  const Focus focus;
  const ir::Module& module;
  const ir::Function& parsed;
  const ir::Function& function;  // After the passes.
  // These are empty where the stage never saw the function.
  const passes::RewriteAccount& rewrite;
  const pipeline::CompiledFunction& compiled;

  bool was_rewritten() const { return !rewrite.prepared.layout.empty(); }

  bool in_focus(ir::BlockId block) const { return !focus.block || focus.block == block; }
  bool in_focus(ir::ValueId value) const;

  std::string name() const;                   // `@f`
  std::string name(ir::ValueId value) const;  // `%obj.relocated`; empty if it has no result.
  std::string name(ir::BlockId block) const { return printer_.name(block); }

  ir::ValueId original(ir::ValueId value) const;  // Itself, if it is a version of no other.
  std::string original_name(ir::ValueId value) const { return name(original(value)); }
  ir::ValueId source(ir::ValueId value) const;  // Absent for a constant.
  std::uint32_t line(ir::ValueId value) const;  // Its source's; 0 if it has none.

  Look look(ir::ValueId value) const;  // Plain, or one of the three for references.
  Look look(const machine::Virtual& value) const;
  // For a register or a DAG node that is known to hold a reference, whatever its origin is.
  Look reference_look(ir::ValueId origin) const;

  // Safepoints are numbered from 1, alike in every stage. Takes a statepoint or the call it wraps;
  // gives 0 for anything else.
  std::uint32_t safepoint_number(ir::ValueId call) const;
  std::string safepoint_mark(ir::ValueId call) const;    // `♦2`
  std::string mark(Look look, ir::ValueId value) const;  // The look's, with a safepoint's number.
  std::string callee(ir::ValueId call) const;
  std::string callee_and_line(ir::ValueId call) const;  // A poll's call has no line.
  std::string describe_call(ir::ValueId call) const;    // `♦2 @rw_alloc, line 14`

  std::vector<passes::PollDecision> polls() const;  // Those in focus.
  // Null if the statepoint has none, or no code has been emitted.
  const emit::RecordAccount* record_of(ir::ValueId statepoint) const {
    return records_[statepoint];
  }

 private:
  void number_safepoints();

  ir::FunctionPrinter printer_;
  ReferenceKinds references_;
  Table<ir::ValueId, ir::ValueId> statepoints_;  // Of tokens, and of the calls that were wrapped.
  Table<ir::ValueId, std::uint32_t> safepoint_numbers_;
  Table<ir::ValueId, const emit::RecordAccount*> records_;
};

}  // namespace rootwalk::viz
