// The `ir` and `rewritten` stages: the control flow graph before the passes and after them.

#include <fmt/core.h>

#include <algorithm>

#include "viz/code.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

// Finds a value's line, so that an account can be written beside the code in one pass over it.
class Annotator {
 public:
  Annotator(const Subject& subject, std::vector<CodeBlock>& blocks)
      : lines_(subject.function.values.size(), nullptr) {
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

std::vector<CodeBlock> input_code(const Subject& subject, const IrPrinter& printer) {
  std::vector<CodeBlock> blocks = printer.blocks();
  Annotator lines(subject, blocks);
  for (const passes::CallAccount& call : subject.rewrite.calls) {
    lines[call.call].reasons.push_back(explain(call));
    if (passes::is_leaf(call.kind)) lines[call.call].remark = "leaf";
  }
  return blocks;
}

void explain_rewrite(const Subject& subject, Annotator& lines) {
  const passes::RewriteAccount& rewrite = subject.rewrite;
  Table<ir::ValueId, ir::ValueId> statepoints(subject.function.values.size());
  for (const passes::SafepointAccount& safepoint : rewrite.safepoints) {
    statepoints[safepoint.call] = safepoint.statepoint;
    for (const passes::RelocationAccount& root : safepoint.relocated) {
      lines[root.relocate].reasons.push_back(fmt::format(
          "{} is a root, because {}", subject.name(root.reference), words(root.reason).phrase));
    }
  }
  for (const passes::CallAccount& call : rewrite.calls) {
    const ir::ValueId shown = statepoints[call.call] ? statepoints[call.call] : call.call;
    lines[shown].reasons.push_back(explain(call));
  }
  for (const passes::BaseAccount& base : rewrite.bases) {
    if (base.reason != passes::BaseReason::Added) continue;
    lines[base.base].reasons.push_back("holds the base of " + subject.name(base.reference));
  }
  for (const passes::Recomputation& pointer : rewrite.recomputations) {
    for (const ir::ValueId copy : pointer.copies) {
      lines[copy].reasons.push_back(
          fmt::format("{} is always {}{:+}, which is cheaper to work out again than to relocate",
                      subject.name(pointer.reference), subject.name(pointer.base), pointer.offset));
    }
  }
  for (const ir::ValueId merge : rewrite.merges) {
    lines[merge].reasons.push_back("joins the versions of " + subject.source_name(merge));
  }
  for (const passes::StackCell& cell : rewrite.cells) {
    lines[cell.address].reasons.push_back(
        fmt::format("byte {} of {} holds a reference, which is a root at every safepoint",
                    cell.offset, subject.name(cell.owner)));
  }
}

std::vector<CodeBlock> rewritten_code(const Subject& subject, const IrPrinter& printer) {
  std::vector<CodeBlock> blocks = printer.blocks();
  for (CodeBlock& block : blocks) {
    for (CodeLine& line : block.lines) {
      const bool is_new = line.value.index >= subject.parsed.values.size() ||
                          subject.parsed[line.value].opcode != subject.function[line.value].opcode;
      if (is_new && line.look == Look::Plain) line.look = Look::Added;
    }
  }
  Annotator lines(subject, blocks);
  explain_rewrite(subject, lines);
  return blocks;
}

void draw_function(const Subject& subject, const IrPrinter& printer,
                   const std::vector<CodeBlock>& blocks, Drawing& drawing) {
  if (!subject.was_rewritten()) drawing.note(why_not_rewritten(subject));
  const CodeLine header = printer.header();
  draw_code(subject, blocks, drawing, &header);
}

void list_function(const Subject& subject, const IrPrinter& printer,
                   const std::vector<CodeBlock>& blocks, Listing& listing) {
  if (!subject.was_rewritten()) listing.add("; " + why_not_rewritten(subject));
  const CodeLine header = printer.header();
  listing.add(plain(header.text) + " {", header.operands);
  list_code(blocks, listing);
  listing.add("}");
}

}  // namespace

void draw_ir(const Subject& subject, Drawing& drawing) {
  const IrPrinter printer(subject, subject.parsed);
  draw_function(subject, printer, input_code(subject, printer), drawing);
}

void list_ir(const Subject& subject, Listing& listing) {
  const IrPrinter printer(subject, subject.parsed);
  list_function(subject, printer, input_code(subject, printer), listing);
}

void draw_rewritten(const Subject& subject, Drawing& drawing) {
  const IrPrinter printer(subject, subject.function);
  draw_function(subject, printer, rewritten_code(subject, printer), drawing);
}

void list_rewritten(const Subject& subject, Listing& listing) {
  for (const passes::PollDecision& poll : subject.polls()) {
    listing.add("; " + passes::describe(subject.module, poll), {poll.before, poll.evidence});
  }
  for (const ir::ValueId value : subject.rewrite.promoted) {
    listing.add(fmt::format("; {} was promoted from the frame to SSA values", subject.name(value)),
                {value});
  }
  for (const ir::ValueId value : subject.rewrite.split) {
    listing.add(fmt::format("; {} was split into its members", subject.name(value)), {value});
  }
  const IrPrinter printer(subject, subject.function);
  list_function(subject, printer, rewritten_code(subject, printer), listing);
}

}  // namespace rootwalk::viz
