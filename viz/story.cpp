#include "viz/story.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ir/prose.h"
#include "viz/code.h"
#include "viz/stages.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

// The stories so far. Each function below goes once through one stage's account, and hands each
// fact to the value that it is about.
struct Stories {
  const ShownFunction& shown;
  std::size_t most_sentences = 0;
  Table<ir::ValueId, Story> told;

  // Adds a sentence to the stage's chapter in the story of the value's source.
  template <class... Parts>
  void say(std::string_view stage, ir::ValueId value, fmt::format_string<Parts...> format,
           Parts&&... parts) {
    const ir::ValueId source = shown.source(value);
    if (!source) return;
    std::vector<Chapter>& chapters = told[source].chapters;
    if (chapters.empty() || chapters.back().stage != stage) chapters.push_back({stage});
    Chapter& chapter = chapters.back();
    std::string sentence = printable(fmt::format(format, std::forward<Parts>(parts)...));
    // A repeated sentence is dropped. A value and the base that was added for it share a story, and
    // their sentences alternate, so the last two are compared.
    const std::span<const std::string> sentences = chapter.sentences;
    const auto recent = sentences.last(std::min<std::size_t>(sentences.size(), 2));
    if (std::ranges::count(recent, sentence) > 0) return;
    if (chapter.sentences.size() == most_sentences) {
      ++chapter.left_out;
    } else {
      chapter.sentences.push_back(std::move(sentence));
    }
  }
};

void tell_input(const ShownFunction& shown, Stories& stories) {
  for (const ir::ValueId value : shown.parsed.values.ids()) {
    const ir::TypeId type = shown.parsed[value].type;
    if (type == ir::types::void_type) continue;
    if (shown.parsed[value].opcode == ir::Opcode::Alloca) {
      const bool has_roots = shown.module.types[shown.parsed[value].element_type].holds_references;
      stories.say("ir", value, "{} is a local in the frame, of type {}.{}", shown.label(value),
                  ir::print_type(shown.module, shown.parsed[value].element_type),
                  has_roots ? " A collection may change any reference that is kept there." : "");
    } else if (shown.module.types[type].holds_references) {
      stories.say("ir", value, "{} holds a reference, so a collection may change it.",
                  shown.label(value));
    } else {
      stories.say("ir", value, "{} has the type {}, which no collection changes.",
                  shown.label(value), ir::print_type(shown.module, type));
    }
  }
  for (const passes::CallAccount& account : shown.rewrite.calls) {
    stories.say("ir", account.call, "The call of {} is {}.", shown.callee(account.call),
                explain(account));
  }
}

void tell_liveness(const ShownFunction& shown, Stories& stories) {
  Table<ir::ValueId, bool> is_root(shown.function.values.size());
  for (const passes::SafepointAccount& safepoint : shown.rewrite.safepoints) {
    std::string names;
    for (const passes::LiveReference& live : safepoint.live) {
      const std::string label = shown.label(live.reference, safepoint.call);
      stories.say("liveness", live.reference, "{} is live across {} ({}), because {}.", label,
                  shown.safepoint_mark(safepoint.call), shown.callee_and_line(safepoint.call),
                  explain(shown, live));
      append(names, label);
      is_root[live.reference] = true;
    }
    stories.say("liveness", safepoint.call, "Found live across this call, {}: {}.",
                shown.safepoint_mark(safepoint.call), names.empty() ? "nothing" : names);
  }
  for (const passes::BaseAccount& account : shown.rewrite.bases) {
    if (is_root[account.reference]) continue;
    stories.say("liveness", account.reference, "No use of {} was found beyond a safepoint.",
                shown.label(account.reference));
  }
}

void tell_bases(const ShownFunction& shown, Stories& stories) {
  for (const auto& [reference, base, reason] : shown.rewrite.bases) {
    if (reason == passes::BaseReason::Source) {
      stories.say("bases", reference,
                  "{} is a base by contract: it must point at the start of an object, or be null.",
                  shown.label(reference));
    } else if (reason == passes::BaseReason::Added) {
      stories.say("bases", reference,
                  "No one value is the base of all that reaches {}. So the compiler adds {} to "
                  "hold its base.",
                  shown.label(reference), shown.name(base));
    } else {
      stories.say("bases", reference, "{} is {}.", shown.label(reference),
                  explain(shown, {reference, base, reason}));
    }
    const ir::ValueId source = shown.source(reference);
    if (!source || !shown.source(base) || shown.source(base) == source) continue;
    stories.told[source].base = shown.source(base);
    stories.say("bases", base, "{} is the base of {}.", shown.label(base), shown.label(reference));
  }
}

void tell_rewrite(const ShownFunction& shown, Stories& stories) {
  Table<ir::ValueId, bool> is_promoted(shown.function.values.size());
  std::map<VariableId, ir::ValueId> allocas;
  for (const ir::ValueId alloca : shown.rewrite.promoted) {
    stories.say("rewritten", alloca, "{} leaves the frame: its contents become SSA values.",
                shown.label(alloca));
    is_promoted[alloca] = true;
    allocas[ir::own_variable(shown.function, alloca).variable] = alloca;
  }
  for (const ir::Assignment& assignment : shown.function.assignments) {
    const ir::ValueId alloca = allocas[assignment.variable.variable];
    const ir::ValueId given = shown.source(assignment.value);
    if (!given || given == shown.source(alloca)) continue;
    stories.say("rewritten", alloca, "It is given {}, which has a story of its own.",
                shown.name(given));
  }
  for (const ir::ValueId value : shown.parsed.values.ids()) {
    if (shown.parsed[value].opcode != ir::Opcode::Load) continue;
    const ir::ValueId address = shown.parsed.operands(value)[0];
    if (!address.is_local() || !is_promoted[address]) continue;
    stories.say("rewritten", value, "The load is removed: its users take what {} holds then.",
                shown.label(address));
  }
  for (const passes::StackCell& cell : shown.rewrite.cells) {
    stories.say(
        "rewritten", cell.owner,
        "The reference at offset {} of {} stays in the frame, as a root of every safepoint.",
        cell.offset, shown.label(cell.owner));
  }
  for (const passes::SafepointAccount& safepoint : shown.rewrite.safepoints) {
    stories.say("rewritten", safepoint.call, "The call becomes a statepoint with {}.",
                counted(safepoint.relocated.size(), "relocation"));
    for (const passes::RelocationAccount& relocation : safepoint.relocated) {
      std::string reason;
      if (relocation.reason != passes::RootReason::Live) {
        reason = fmt::format(", because {}", term(relocation.reason).phrase);
      }
      stories.say("rewritten", relocation.reference, "{} gives {}{}{}.",
                  shown.safepoint_mark(safepoint.call),
                  relocation.is_on_unwind_edge ? "its landing pad " : "back ",
                  shown.name(relocation.relocate), reason);
    }
  }
  for (const passes::Recomputation& account : shown.rewrite.recomputations) {
    stories.say(
        "rewritten", account.reference,
        "{} is always {} {:+}, so it is worked out again after a safepoint, and not relocated.",
        shown.label(account.reference), shown.label(account.base), account.offset);
  }
}

void tell_selection(const ShownFunction& shown, Stories& stories) {
  Table<ir::ValueId, std::vector<std::string_view>> operations(stories.told.size());
  for (const isel::DagAccount& dag : shown.compiled.selection.dags) {
    for (const isel::DagPicture::Node& node : dag.selected.nodes) {
      const ir::ValueId source = shown.source(node.origin);
      if (source && std::ranges::count(operations[source], node.operation) == 0) {
        operations[source].push_back(node.operation);
      }
    }
  }
  for (const ir::ValueId value : operations.ids()) {
    if (operations[value].empty()) continue;
    stories.say("selected", value, "Its nodes in the DAG: {}.", joined(operations[value]));
  }
}

void tell_slots(const ShownFunction& shown, Stories& stories) {
  const isel::SlotsAccount& account = plan_of(shown, shown.compiled.selection.policy);
  for (const isel::SlotsAccount::Statepoint& statepoint : account.statepoints) {
    if (shown.safepoint_number(statepoint.call) == 0) continue;
    for (const isel::PlacedValue& placed : statepoint.values) {
      stories.say("slots", placed.value, "For {}, {} {}.", shown.safepoint_mark(statepoint.call),
                  shown.label(placed.value, statepoint.call), explain(shown, placed));
    }
  }
}

void tell_relocations(const ShownFunction& shown, Stories& stories) {
  for (const isel::RelocationAccount& relocation : shown.compiled.selection.relocations) {
    stories.say("relocations", relocation.relocate, "To relocate {}: {}.",
                shown.label(relocation.derived, relocation.statepoint),
                term(relocation.kind).phrase);
  }
}

void tell_registers(const ShownFunction& shown, Stories& stories) {
  const machine::Function& function = shown.compiled.allocated;
  for (const regalloc::Interval& interval : shown.compiled.allocation.intervals) {
    const machine::Virtual& value = function.virtuals[interval.value];
    std::vector<machine::Register> seen;
    std::string places;
    for (const regalloc::Stay& stay : interval.stays) {
      if (std::ranges::count(seen, stay.reg) > 0) continue;
      seen.push_back(stay.reg);
      append(places, machine::name(stay.reg));
    }
    if (value.slot) append(places, slot_place(function.frame, value), " and ");
    if (places.empty()) continue;
    std::string label = name(interval.value);
    if (!shown.name(value.origin).empty()) label += " (" + shown.name(value.origin) + ")";
    stories.say("intervals", value.origin, "{} lives in {}.", label, places);
  }
}

std::string role_of(const RecordEntry& entry) {
  switch (entry.kind) {
    case RecordEntry::Kind::Deopt: return "a deopt value";
    case RecordEntry::Kind::Cell: return "a stack cell";
    case RecordEntry::Kind::Pair: break;
  }
  if (entry.base->origin.is_constant()) return "derived from null";
  return entry.is_one_value() ? "its own base" : "derived from the base in " + name(*entry.base);
}

void tell_records(const ShownFunction& shown, const StackMapBytes& stack_map, Stories& stories) {
  for (const emit::RecordAccount& record : shown.compiled.emission.records) {
    if (is_plain(record)) {
      stories.say("stackmap", record.origin, "It is at +0x{:x}, and has record {}.",
                  record.return_offset, record.index);
    } else {
      stories.say("stackmap", record.origin, "The call returns to +0x{:x}, which finds record {}.",
                  record.return_offset, record.index);
    }
    for (const RecordEntry& entry : lay_out(record).entries) {
      const emit::LocationAccount& location = *entry.location;
      if (!location.origin.is_local()) continue;
      stories.say(
          "stackmap", location.origin, "The record of {} has {} in {}, as {}: `{}`",
          is_plain(record) ? shown.callee(record.origin) : shown.safepoint_mark(record.origin),
          shown.label(location.origin, record.origin), name(location),
          is_plain(record) ? "a plain value" : role_of(entry), hex(stack_map.of(record, location)));
    }
  }
}

void tell_code(const ShownFunction& shown, Stories& stories) {
  for (const emit::EncodedInstruction& encoded : shown.compiled.emission.instructions) {
    if (encoded.length == 0) continue;
    const CodeLine line = assembly_line(shown, encoded);
    stories.say("asm", line.value, "`+0x{:02x}  {}`", encoded.offset, plain(line.text));
  }
}

// Backquotes mark code for the explorer, and are dropped here.
std::string wrapped(std::string_view sentence) {
  constexpr std::size_t width = 96;
  std::string text = "  ";
  while (sentence.size() > width && sentence.rfind(' ', width) != std::string_view::npos) {
    // A quotation of code or bytes stays in one piece.
    const std::size_t space = sentence.rfind(' ', std::min(width, sentence.find('`')));
    if (space == std::string_view::npos) break;
    text += std::string(sentence.substr(0, space)) + "\n    ";
    sentence.remove_prefix(space + 1);
  }
  text += sentence;
  std::erase(text, '`');
  return text + "\n";
}

// The value's line of the user's source, if it has one, above its line of the IR.
std::string defining_lines(const ShownFunction& shown, ir::ValueId value) {
  const auto quote = [](std::string_view place, std::size_t width, std::string_view line) {
    constexpr std::size_t longest_line = 200;
    // A terminal can show a tab, which `shortened` would escape.
    std::string text;
    for (const std::string_view piece : split(line, "\t")) {
      if (piece.data() != line.data()) text += '\t';
      if (width_of(text) >= longest_line) break;
      text += shortened(piece, longest_line - width_of(text));
    }
    return fmt::format("{:>{}} | {}\n", place, width, text);
  };
  const std::uint32_t number = shown.line(value);
  if (number == 0) return "";
  const Source& ir = *shown.module.source;
  const SourceLine written = shown.source_line(value);
  if (!written) return quote(std::to_string(number), 5, ir.line(number));

  const std::string place = printable(ir.debug_info().brief(written));
  const std::string ir_place = fmt::format("IR line {}", number);
  const std::size_t width = std::max(width_of(place), ir_place.size());
  const Source* file = ir.debug_info().text_of(written.file);
  const bool has_text = file && written.line <= file->line_count();
  return quote(place, width,
               has_text ? file->line(written.line) : "(the file is gone, or has changed)") +
         quote(ir_place, width, ir.line(number));
}

}  // namespace

Table<ir::ValueId, Story> stories(const ShownFunction& shown, const StackMapBytes& stack_map,
                                  std::size_t most_sentences) {
  Stories stories{shown, most_sentences, Table<ir::ValueId, Story>(shown.parsed.values.size())};
  for (const auto tell : {tell_input, tell_liveness, tell_bases, tell_rewrite, tell_selection,
                          tell_slots, tell_relocations, tell_registers}) {
    tell(shown, stories);
  }
  tell_records(shown, stack_map, stories);
  tell_code(shown, stories);
  return std::move(stories.told);
}

std::map<std::string, std::vector<ir::ValueId>> values_by_variable(const ShownFunction& shown) {
  const DebugInfo& debug_info = shown.module.source->debug_info();
  std::map<std::string, std::vector<ir::ValueId>> values;
  const auto add = [&](VariablePart part, ir::ValueId value) {
    if (!part || !shown.source(value)) return;
    values[debug_info.name_of(part)].push_back(shown.source(value));
    values[debug_info.variables[part.variable].name].push_back(shown.source(value));
  };
  for (const ir::ValueId value : shown.function.variables.ids()) {
    // A load of a variable that was promoted is gone, and has no story to speak of.
    const ir::Value& defined = shown.function[value];
    const bool is_gone = defined.opcode == ir::Opcode::Load && !defined.block;
    if (!is_gone) add(shown.function.variables[value], value);
  }
  for (const ir::Assignment& assignment : shown.function.assignments) {
    add(assignment.variable, assignment.value);
  }
  for (auto& [name, list] : values) sort_unique(list);
  return values;
}

std::string Storyteller::tell(ir::FunctionId function, ir::ValueId value) {
  if (!shown_ || shown_->focus.function != function) {
    stories_ = stories(shown_.emplace(compilation_, Focus{function}), stack_map_, SIZE_MAX);
  }
  const ShownFunction& shown = *shown_;
  std::string text = printable(shown.label(value) + " in " + shown.name()) + "\n";
  text += defining_lines(shown, value);
  if (!caveat(shown).empty()) text += fmt::format("\n{}\n", caveat(shown));
  for (const Chapter& chapter : stories_[value].chapters) {
    text += fmt::format("\n{} (--stage={})\n", find_stage(chapter.stage)->title, chapter.stage);
    for (const std::string& sentence : chapter.sentences) text += wrapped(sentence);
  }
  return text;
}

}  // namespace rootwalk::viz
