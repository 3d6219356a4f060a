#include "driver/learn/course.h"

#include <fmt/core.h>

#include <cctype>

#include "driver/learn/material.h"
#include "driver/learn/text.h"
#include "driver/near_matches.h"

namespace rootwalk::driver::learn {
namespace {

// Follows a chain of members from Steps to one function pointer, and sets that.
template <auto... members>
void plant(Steps& steps, void* function) {
  auto& pointer = (steps.*....*members);
  pointer = reinterpret_cast<std::remove_reference_t<decltype(pointer)>>(function);
}

std::vector<Exercise> make_exercises() {
  using passes::RewriteSteps;
  const Step liveness{"passes/steps/liveness", "find_liveness",
                      plant<&Steps::rewriting, &RewriteSteps::find_liveness>};
  const Step bases{"passes/steps/bases", "find_bases",
                   plant<&Steps::rewriting, &RewriteSteps::find_bases>};
  const Step relocation{"passes/steps/relocation", "plan_relocations",
                        plant<&Steps::rewriting, &RewriteSteps::plan_relocations>};
  // clang-format off
  return {
    {"fix-stale", "01-moving", "Mend a function that keeps pointers while objects move",
     {}, {"ir", {"--passes=none"}}},
    {"write-ir", "02-ir", "Write a function over lists in IR",
     {}, {"ir"}},
    {"liveness", "03-liveness", "Find the references that are live across each safepoint",
     liveness, {"liveness", {""}, judge_liveness}},
    {"hunt-back-edge", "03-liveness", "Find the bug in a liveness analysis",
     liveness, {"liveness", {""}, judge_liveness}},
    {"bases", "04-bases", "Find the object that each pointer points into",
     bases, {"bases", {""}, judge_bases}},
    {"hunt-derived", "04-bases", "Find the bug in a base search",
     bases, {"bases", {""}, judge_bases}},
    {"lanes", "05-vectors", "Follow a vector's lane back to the pointer that was put there",
     {"passes/steps/lanes", "follow_lane", plant<&Steps::rewriting, &RewriteSteps::follow_lane>},
     {"bases", {""}, judge_bases}},
    {"relocation", "06-statepoints", "Make every use read the latest version of its reference",
     relocation, {"rewritten"}},
    {"write-statepoint", "06-statepoints", "Rewrite a call as a statepoint by hand",
     {}, {"ir", {"--passes=verify-safepoints"}, judge_hand_written_statepoint}},
    {"polls", "07-polls", "Decide which loops must poll",
     {"passes/steps/poll_placement", "place_polls", plant<&Steps::place_polls>},
     {"rewritten", {"--passes=place-safepoints,rewrite-statepoints"}, judge_polls}},
    {"tail-call", "09-calls", "Make a deep recursion run in constant stack",
     {}, {"rewritten"}},
    {"previous-slot", "10-slots", "Find the slot that a value is already in",
     {"isel/steps/previous_slot", "find_previous_slot",
      plant<&Steps::selection, &isel::Steps::find_previous_slot>},
     {"slots", {"--spill-slots=llvm"}, judge_stores}},
    {"slot-assignment", "10-slots", "Give each reference one home in the frame",
     {"isel/steps/slot_assignment", "assign_home_slots",
      plant<&Steps::selection, &isel::Steps::assign_home_slots>},
     {"slots", {"--spill-slots=home"}, judge_slots}},
    {"relocation-records", "11-records", "Say where each gc.relocate finds its value",
     {"isel/steps/relocation_record", "choose_relocation_record",
      plant<&Steps::selection, &isel::Steps::choose_relocation_record>},
     {"relocations", {"--spill-slots=llvm", "--spill-slots=llvm --gc-registers=2"}, judge_records}},
    {"encode", "12-stack-maps", "Write a stack map, byte by byte",
     {"emit/steps/encode_stack_map", "encode_stack_map",
      plant<&Steps::emission, &emit::Steps::encode_stack_map>},
     {"stackmap", {""}, judge_encoding, drill_encoding}},
    {"decode", "12-stack-maps", "Read stack maps, and refuse bad ones",
     {"runtime/steps/decode_stack_map", "decode_stack_map", plant<&Steps::decode_stack_map>},
     {"stackmap", {""}, judge_decoding, drill_decoding}},
    {"update-roots", "13-collecting", "Rewrite a frame's roots while their objects move",
     {"runtime/steps/update_roots", "update_roots", plant<&Steps::update_roots>},
     {"frame", {"", "--gc-registers=4"}, nullptr, drill_root_updates}},
    {"hunt-unwind", "14-exceptions", "Find the bug that shows only when something throws",
     relocation, {"rewritten"}},
    {"may-collect", "15-call-analyses", "Find the functions that never collect",
     {"passes/steps/may_collect", "find_collecting", plant<&Steps::find_collecting>},
     {"calls", {"-O"}, judge_collecting}},
  };
  // clang-format on
}

std::string own_path(const Exercise& exercise, std::string_view file) {
  return fmt::format("tutorials/exercises/{}/{}", exercise.name, file);
}

std::string without_comments(std::string_view text, std::string_view comment) {
  std::string code;
  for (const std::string_view line : split(text, "\n")) {
    for (const char c : line.substr(0, line.find(comment))) {
      if (!std::isspace(static_cast<unsigned char>(c))) code += c;
    }
  }
  return code;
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

std::string starting_text(const Exercise& exercise) {
  const std::vector<Material> bug = materials(own_path(exercise, "bug.edit"));
  if (bug.empty()) return material(own_path(exercise, exercise.is_ir() ? "start.ll" : "start.cpp"));
  const std::string_view task = split(bug[0].text, "\n\n")[0];
  return fmt::format("{}\n\n{}", task, apply_edit(solution_text(exercise), bug[0].text));
}

std::string solution_text(const Exercise& exercise) {
  if (!exercise.is_ir()) return material(fmt::format("{}.cpp", exercise.step.source));
  return apply_edit(starting_text(exercise), material(own_path(exercise, "solution.edit")));
}

std::vector<std::string> hints(const Exercise& exercise) {
  const std::string text = material(own_path(exercise, "hints.txt"));
  const std::vector<std::string_view> paragraphs = split(text, "\n\n");
  return {paragraphs.begin(), paragraphs.end()};
}

bool is_untouched(const Exercise& exercise, std::string_view answer) {
  const std::string_view comment = exercise.is_ir() ? ";" : "//";
  return without_comments(answer, comment) == without_comments(starting_text(exercise), comment);
}

std::string apply_edit(std::string text, std::string_view edit) {
  const std::vector<std::string_view> lines = split(edit, "\n");
  std::size_t next = 0;
  const auto take = [&](char sign) {
    std::string run;
    for (; next < lines.size() && lines[next].starts_with(sign); ++next) {
      (run += lines[next].substr(std::min<std::size_t>(2, lines[next].size()))) += '\n';
    }
    if (!run.empty()) run.pop_back();
    return run;
  };
  while (next < lines.size()) {
    const std::string before = take('-');
    if (before.empty()) {
      ++next;
      continue;
    }
    const std::size_t place = text.find(before);
    if (place == text.npos || place != text.rfind(before)) {
      throw Error(fmt::format("an edit needs this text to occur once:\n{}", before));
    }
    text.replace(place, before.size(), take('+'));
  }
  return text;
}

}  // namespace rootwalk::driver::learn
