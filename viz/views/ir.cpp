// The `ir` and `rewritten` stages: the control flow graph before the passes and after them. The
// listings also say why each call is a safepoint or a leaf, and why each added line is there.

#include <fmt/core.h>

#include <map>

#include "ir/prose.h"
#include "viz/code.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

// Finds a value's line, so that an account can be written beside the code in one pass over it.
class Annotator {
 public:
  Annotator(const ShownFunction& shown, std::vector<CodeBlock>& blocks)
      : lines_(shown.function.values.size(), nullptr) {
    for (CodeBlock& block : blocks) {
      for (CodeLine& line : block.lines) lines_[line.value] = &line;
    }
  }

  // What is written to the line of a value that isn't shown is lost.
  CodeLine& operator[](ir::ValueId value) {
    return value.is_local() && lines_[value] ? *lines_[value] : unseen_;
  }

 private:
  Table<ir::ValueId, CodeLine*> lines_;
  CodeLine unseen_;
};

std::vector<CodeBlock> input_code(const ShownFunction& shown, const IrCode& ir_code) {
  std::vector<CodeBlock> blocks = ir_code.blocks();
  Annotator lines(shown, blocks);
  for (const passes::CallAccount& call : shown.rewrite.calls) {
    lines[call.call].reasons.push_back(explain(call));
    if (passes::is_leaf(call.kind)) append(lines[call.call].remark, "leaf");
  }
  // A poll is not in the input, but has the position of the instruction that it was put before.
  std::map<Position, std::string> polls;
  for (const passes::SafepointAccount& safepoint : shown.rewrite.safepoints) {
    if (!shown.is_poll(safepoint.call)) continue;
    append(polls[shown.function[safepoint.call].position], shown.safepoint_mark(safepoint.call));
  }
  for (const ir::ValueId value : shown.parsed.values.ids()) {
    const auto poll = polls.find(shown.parsed[value].position);
    if (poll != polls.end()) append(lines[value].remark, "after the poll " + poll->second);
  }
  return blocks;
}

void explain_rewrite(const ShownFunction& shown, Annotator& lines) {
  const passes::RewriteAccount& rewrite = shown.rewrite;
  Table<ir::ValueId, ir::ValueId> statepoints(shown.function.values.size());
  for (const passes::SafepointAccount& safepoint : rewrite.safepoints) {
    statepoints[safepoint.call] = safepoint.statepoint;
    for (const passes::RelocationAccount& root : safepoint.relocated) {
      lines[root.relocate].reasons.push_back(
          fmt::format("{} is a root, because {}", shown.label(root.reference, safepoint.call),
                      term(root.reason).phrase));
    }
  }
  for (const passes::CallAccount& call : rewrite.calls) {
    const ir::ValueId line = statepoints[call.call] ? statepoints[call.call] : call.call;
    lines[line].reasons.push_back(explain(call));
  }
  for (const passes::BaseAccount& base : rewrite.bases) {
    if (base.reason != passes::BaseReason::Added) continue;
    lines[base.base].reasons.push_back("holds the base of " + shown.label(base.reference));
  }
  for (const passes::Recomputation& pointer : rewrite.recomputations) {
    for (const ir::ValueId copy : pointer.copies) {
      lines[copy].reasons.push_back(
          fmt::format("{} is always {}{:+}, which is cheaper to work out again than to relocate",
                      shown.label(pointer.reference), shown.label(pointer.base), pointer.offset));
    }
  }
  for (const ir::ValueId merge : rewrite.merges) {
    lines[merge].reasons.push_back(fmt::format("joins {} and its relocations", shown.label(merge)));
  }
  for (const passes::StackCell& cell : rewrite.cells) {
    lines[cell.address].reasons.push_back(
        fmt::format("byte {} of {} holds a reference, which is a root at every safepoint",
                    cell.offset, shown.label(cell.owner)));
  }
}

std::vector<CodeBlock> rewritten_code(const ShownFunction& shown, const IrCode& ir_code) {
  std::vector<CodeBlock> blocks = ir_code.blocks();
  for (CodeBlock& block : blocks) {
    for (CodeLine& line : block.lines) {
      // When a call is wrapped in a statepoint, its id goes to the new gc.result.
      const bool is_new = line.value.index >= shown.parsed.values.size() ||
                          shown.parsed[line.value].opcode != shown.function[line.value].opcode;
      if (is_new && line.look == Look::Plain) line.look = Look::Added;
    }
  }
  Annotator lines(shown, blocks);
  explain_rewrite(shown, lines);
  return blocks;
}

void draw_function(const ShownFunction& shown, const IrCode& ir_code,
                   const std::vector<CodeBlock>& blocks, Drawing& drawing) {
  if (!shown.was_rewritten()) drawing.note(why_not_rewritten(shown));
  const CodeLine header = ir_code.header();
  draw_flow_graph(shown, blocks, drawing, &header);
}

void list_function(const ShownFunction& shown, const IrCode& ir_code,
                   const std::vector<CodeBlock>& blocks, Listing& listing) {
  if (!shown.was_rewritten()) listing.add("; " + why_not_rewritten(shown));
  const CodeLine header = ir_code.header();
  listing.add(commented(plain(header.text) + " {", header.remark), header.operands);
  list_code(shown, blocks, listing);
  listing.add("}");
}

}  // namespace

void draw_ir(const ShownFunction& shown, Drawing& drawing) {
  const IrCode ir_code(shown, shown.parsed);
  draw_function(shown, ir_code, input_code(shown, ir_code), drawing);
}

void list_ir(const ShownFunction& shown, Listing& listing) {
  const IrCode ir_code(shown, shown.parsed);
  list_function(shown, ir_code, input_code(shown, ir_code), listing);
}

void draw_rewritten(const ShownFunction& shown, Drawing& drawing) {
  const IrCode ir_code(shown, shown.function);
  draw_function(shown, ir_code, rewritten_code(shown, ir_code), drawing);
}

void list_rewritten(const ShownFunction& shown, Listing& listing) {
  for (const passes::PollDecision& poll : shown.polls()) {
    listing.add("; " + passes::describe(shown.module, poll), {poll.before, poll.evidence});
  }
  for (const ir::ValueId value : shown.rewrite.promoted) {
    listing.add(fmt::format("; {} was promoted from the frame to SSA values", shown.label(value)),
                {value});
  }
  for (const ir::ValueId value : shown.rewrite.split) {
    listing.add(fmt::format("; {} was split into its members", shown.label(value)), {value});
  }
  const IrCode ir_code(shown, shown.function);
  list_function(shown, ir_code, rewritten_code(shown, ir_code), listing);
}

}  // namespace rootwalk::viz
