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
    if (shown.module.types[type].holds_references) {
      stories.say("ir", value, "{} holds a reference, so a collection may change it.",
                  shown.name(value));
    } else {
      stories.say("ir", value, "{} has the type {}, which no collection changes.",
                  shown.name(value), ir::print_type(shown.module, type));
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
      stories.say("liveness", live.reference, "{} is live across {} ({}), because {}.",
                  shown.name(live.reference), shown.safepoint_mark(safepoint.call),
                  shown.callee_and_line(safepoint.call), explain(shown, live));
      append(names, shown.name(live.reference));
      is_root[live.reference] = true;
    }
    stories.say("liveness", safepoint.call, "Live across this call, {}: {}.",
                shown.safepoint_mark(safepoint.call), names.empty() ? "nothing" : names);
  }
  for (const passes::BaseAccount& account : shown.rewrite.bases) {
    if (is_root[account.reference]) continue;
    stories.say("liveness", account.reference, "No use of {} lies beyond a safepoint.",
                shown.name(account.reference));
  }
}

void tell_bases(const ShownFunction& shown, Stories& stories) {
  for (const auto& [reference, base, reason] : shown.rewrite.bases) {
    if (reason == passes::BaseReason::Source) {
      stories.say("bases", reference,
                  "{} is a base: it points at the start of an object, or is null.",
                  shown.name(reference));
    } else if (reason == passes::BaseReason::Added) {
      stories.say(
          "bases", reference,
          "{} may point into different objects, and no value holds its base. So the compiler adds "
          "{} to hold it.",
          shown.name(reference), shown.name(base));
    } else {
      stories.say("bases", reference, "{} is {}.", shown.name(reference),
                  explain(shown, {reference, base, reason}));
    }
    const ir::ValueId source = shown.source(reference);
    if (!source || !shown.source(base) || shown.source(base) == source) continue;
    stories.told[source].base = shown.source(base);
    stories.say("bases", base, "{} is the base of {}.", shown.name(base), shown.name(reference));
  }
}

void tell_rewrite(const ShownFunction& shown, Stories& stories) {
  for (const ir::ValueId alloca : shown.rewrite.promoted) {
    stories.say("rewritten", alloca, "{} leaves the frame: its contents become SSA values.",
                shown.name(alloca));
  }
  for (const passes::StackCell& cell : shown.rewrite.cells) {
    stories.say(
        "rewritten", cell.owner,
        "The reference at offset {} of {} stays in the frame, as a root of every safepoint.",
        cell.offset, shown.name(cell.owner));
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
        shown.name(account.reference), shown.name(account.base), account.offset);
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
    for (const isel::PlacedValue& placed : statepoint.values) {
      stories.say("slots", placed.value, "During {}, {} {}.", shown.safepoint_mark(statepoint.call),
                  shown.original_name(placed.value), explain(shown, placed));
    }
  }
}

void tell_relocations(const ShownFunction& shown, Stories& stories) {
  for (const isel::RelocationAccount& relocation : shown.compiled.selection.relocations) {
    stories.say("relocations", relocation.relocate, "To relocate {}: {}.",
                shown.original_name(relocation.derived), term(relocation.kind).phrase);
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
  return entry.is_own_base() ? "its own base" : "derived from the base in " + name(*entry.base);
}

void tell_records(const ShownFunction& shown, const StackMapBytes& stack_map, Stories& stories) {
  for (const emit::RecordAccount& record : shown.compiled.emission.records) {
    stories.say("stackmap", record.origin, "The call returns to +0x{:x}, which finds record {}.",
                record.return_offset, record.index);
    for (const RecordEntry& entry : lay_out(record).entries) {
      const emit::LocationAccount& location = *entry.location;
      if (!location.origin.is_local()) continue;
      stories.say("stackmap", location.origin, "The record of {} has {} in {}, as {}: `{}`",
                  shown.safepoint_mark(record.origin), shown.original_name(location.origin),
                  name(location), role_of(entry), hex(stack_map.of(record, location)));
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

std::string story_text(const Compilation& compilation, ir::FunctionId function, ir::ValueId value) {
  constexpr std::size_t longest_line = 200;
  const ShownFunction shown(compilation, {function});
  const Story story = stories(shown, StackMapBytes(compilation), SIZE_MAX)[value];
  std::string text = printable(shown.name(value) + " in " + shown.name()) + "\n";
  if (const std::uint32_t line = shown.line(value)) {
    text +=
        fmt::format("{:>5} | {}\n", line, shortened(shown.module.source->line(line), longest_line));
  }
  for (const Chapter& chapter : story.chapters) {
    text += fmt::format("\n{} (--stage={})\n", find_stage(chapter.stage)->title, chapter.stage);
    for (const std::string& sentence : chapter.sentences) text += wrapped(sentence);
  }
  return text;
}

}  // namespace rootwalk::viz
