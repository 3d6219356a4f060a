// The function being looked at, and what all stages agree to call and colour its values.
//
// Ids are never reused, so a value of any snapshot is also a value of the function that the passes
// left. That one therefore supplies every name.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/printer.h"
#include "viz/compilation.h"
#include "viz/palette.h"
#include "viz/stages.h"

namespace rootwalk::viz {

// A gc.relocate's base and derived pointer, given the statepoints of the function's tokens.
std::pair<ir::ValueId, ir::ValueId> relocated_by(const ir::Function& function,
                                                 const Table<ir::ValueId, ir::ValueId>& statepoints,
                                                 ir::ValueId relocate);

class Subject {
 public:
  Subject(const Compilation& compilation, const Focus& focus);

  const Compilation& compilation;
  const Focus focus;
  const ir::Module& module;
  const ir::Function& parsed;
  const ir::Function& function;  // After the passes.
  // These are empty where the stage never saw the function.
  const passes::RewriteAccount& rewrite;
  const CompiledFunction& compiled;

  bool was_rewritten() const { return !rewrite.prepared.layout.empty(); }
  bool reached(Phase phase) const {
    return phase < Phase::Select || !compiled.selected.blocks.empty();
  }

  std::string name() const;                   // `@f`
  std::string name(ir::ValueId value) const;  // `%obj.relocated`; empty if it has no result.
  std::string name(ir::BlockId block) const { return printer_.name(block); }

  // The value that this one is a relocated, merged or recomputed version of; or else itself.
  ir::ValueId original(ir::ValueId value) const;
  std::string source_name(ir::ValueId value) const { return name(original(value)); }

  // The value of the input that this one leads back to. Absent for a constant.
  ir::ValueId source(ir::ValueId value) const;
  std::uint32_t line(ir::ValueId value) const;  // 0 if it has none.

  Look look(ir::ValueId value) const;  // Plain, or one of the three for references.
  Look look(const machine::Virtual& value) const;

  // Safepoints are numbered from 1, alike in every stage. Takes a statepoint or the call it wraps;
  // gives 0 for anything else.
  std::uint32_t safepoint_number(ir::ValueId call) const;
  std::string safepoint_mark(ir::ValueId call) const;  // `♦2`
  std::string callee(ir::ValueId call) const;
  std::string describe_call(ir::ValueId call) const;  // `♦2 @rw_alloc, line 14`

  std::vector<passes::PollDecision> polls() const;  // Those in focus.
  // Where the stack map has the derived pointer; null if it has no such pair.
  const emit::LocationAccount* location_of(const isel::RelocationAccount& relocation) const;
  std::span<const std::uint8_t> bytes_of(const emit::EncodedInstruction& instruction) const;

  // Whether the focus takes it in.
  bool shows(ir::BlockId block) const { return !focus.block || focus.block == block; }
  bool shows(ir::ValueId value) const;

 private:
  void find_originals(std::span<const ir::ValueId> order);
  void find_looks(std::span<const ir::ValueId> order);
  Look look_by_definition(ir::ValueId value) const;
  void number_safepoints();

  ir::FunctionPrinter printer_;
  Table<ir::ValueId, ir::ValueId> originals_;
  Table<ir::ValueId, Look> looks_;
  Table<ir::ValueId, ir::ValueId> statepoints_;  // Of tokens, and of the calls that were wrapped.
  Table<ir::ValueId, std::uint32_t> safepoint_numbers_;
  Table<ir::ValueId, const emit::RecordAccount*> records_;
};

}  // namespace rootwalk::viz
