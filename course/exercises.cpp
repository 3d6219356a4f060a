#include "course/exercises.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <set>
#include <type_traits>
#include <utility>

#include "course/ir_answers.h"
#include "ir/prose.h"
#include "system/messages.h"

namespace rootwalk::course {

// ---- The table ----

namespace {

// Sets the function pointer that a chain of members leads to. For example,
// plant<&Steps::rewriting, &RewriteSteps::find_bases> sets `steps.rewriting.find_bases`.
template <auto... members>
void plant(pipeline::Steps& steps, void* function) {
  auto& pointer = (steps.*....*members);
  pointer = reinterpret_cast<std::remove_reference_t<decltype(pointer)>>(function);
}

using passes::RewriteSteps;
using pipeline::Steps;

constexpr Step liveness{"passes/steps/liveness", "find_liveness",
                        plant<&Steps::rewriting, &RewriteSteps::find_liveness>};
constexpr Step bases{"passes/steps/bases", "find_bases",
                     plant<&Steps::rewriting, &RewriteSteps::find_bases>};
constexpr Step lanes{"passes/steps/lanes", "follow_lane",
                     plant<&Steps::rewriting, &RewriteSteps::follow_lane>};
constexpr Step relocation{"passes/steps/relocation", "plan_relocations",
                          plant<&Steps::rewriting, &RewriteSteps::plan_relocations>};
constexpr Step poll_placement{"passes/steps/poll_placement", "place_polls",
                              plant<&Steps::place_polls>};
constexpr Step may_collect{"passes/steps/may_collect", "find_collecting",
                           plant<&Steps::find_collecting>};
constexpr Step barrier_placement{"passes/steps/barrier_placement", "place_barriers",
                                 plant<&Steps::place_barriers>};
constexpr Step previous_slot{"isel/steps/previous_slot", "find_previous_slot",
                             plant<&Steps::selection, &isel::Steps::find_previous_slot>};
constexpr Step slot_assignment{"isel/steps/slot_assignment", "assign_home_slots",
                               plant<&Steps::selection, &isel::Steps::assign_home_slots>};
constexpr Step relocation_record{"isel/steps/relocation_record", "choose_relocation_record",
                                 plant<&Steps::selection, &isel::Steps::choose_relocation_record>};
constexpr Step register_roots{"isel/steps/register_roots", "choose_register_roots",
                              plant<&Steps::selection, &isel::Steps::choose_register_roots>};
constexpr Step encoding{"emit/steps/encode_stack_map", "encode_stack_map",
                        plant<&Steps::emission, &emit::Steps::encode_stack_map>};
constexpr Step decoding{"runtime/steps/decode_stack_map", "decode_stack_map",
                        plant<&Steps::decode_stack_map>};
constexpr Step root_updates{"runtime/steps/update_roots", "update_roots",
                            plant<&Steps::update_roots>};
constexpr Step stack_walk{"runtime/steps/walk_stack", "walk_stack", plant<&Steps::walk_stack>};
constexpr Step copying{"runtime/steps/copy_scan", "copy_and_scan", plant<&Steps::copy_and_scan>};
constexpr Step stopping{"runtime/steps/stop_thread", "stopping_protocol",
                        plant<&Steps::stopping_protocol>};
constexpr Step front_end{"course/steps/front_end", "generate_ir"};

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
  const Mode two_registers{"--gc-registers=2", {.selection = {.gc_registers = 2}}};
  const Mode generational{"--collector=generational",
                          {.collector = pipeline::Collector::Generational}};
  const Step in_ir;
  constexpr bool optional = true;

  // clang-format off
  return {
    {"fix-stale", "01-moving", "Mend a function that keeps pointers while objects move",
     in_ir, {.stage = "ir", .modes = {no_passes}, .judge = judge_safepoints}},
    {"write-ir", "02-ir", "Write a function over lists in IR",
     in_ir, {.stage = "ir", .judge = judge_safepoints}},
    {"liveness", "03-liveness", "Find the references that are live across each safepoint",
     liveness, {.stage = "liveness"}},
    {"hunt-back-edge", "03-liveness", "Find the bug in a liveness analysis",
     liveness, {.stage = "liveness"}},
    {"bases", "04-bases", "Find the object that each pointer points into",
     bases, {.stage = "bases"}},
    {"hunt-derived", "04-bases", "Find the bug in a base search",
     bases, {.stage = "bases"}},
    {"lanes", "05-vectors", "Follow a vector's lane back to the pointer that was put there",
     lanes, {.stage = "bases"}},
    {"relocation", "06-statepoints", "Make every use read the latest relocation of its reference",
     relocation, {.stage = "rewritten"}},
    {"write-statepoint", "06-statepoints", "Rewrite a call as a statepoint by hand",
     in_ir, {.stage = "ir", .modes = {by_hand}, .judge = judge_derived_relocation}},
    {"polls", "07-polls", "Decide which loops must poll",
     poll_placement, {.stage = "rewritten", .modes = {with_polls}}},
    {"tail-call", "09-calls", "Make a deep recursion run in constant stack",
     in_ir, {.stage = "rewritten", .judge = judge_safepoints}},
    {"previous-slot", "10-slots", "Find the slot that a value is already in",
     previous_slot, {.stage = "slots", .modes = {pool}}},
    {"slot-assignment", "10-slots", "Give each reference one home in the frame",
     slot_assignment, {.stage = "slots", .modes = {homes}}},
    {"relocation-records", "11-records", "Say where each gc.relocate finds its value",
     relocation_record, {.stage = "relocations", .modes = {pool, pool_and_registers}}, optional},
    {"register-roots", "11-records", "Choose the roots that stay in registers",
     register_roots, {.stage = "relocations", .modes = {two_registers}}},
    {"encode", "12-stack-maps", "Write a stack map, byte by byte",
     encoding, {.stage = "stackmap"}},
    {"decode", "12-stack-maps", "Read stack maps, and refuse bad ones",
     decoding, {.stage = "stackmap"}},
    {"walk-stack", "13-collecting", "Go from frame to frame, and find the slot of each root",
     stack_walk, {.stage = "frame", .modes = {usual, registers}}},
    {"update-roots", "13-collecting", "Rewrite a frame's roots while their objects move",
     root_updates, {.stage = "frame", .modes = {usual, registers}}},
    {"copy-scan", "13-collecting", "Copy every reachable object: write the collector",
     copying, {.stage = "ir"}},
    {"hunt-unwind", "14-exceptions", "Find the bug that shows only when something throws",
     relocation, {.stage = "rewritten"}},
    {"may-collect", "15-call-analyses", "Find the functions that never collect",
     may_collect, {.stage = "calls", .modes = {optimized}}},
    {"front-end", "16-your-language", "Generate IR for a tiny functional language",
     front_end, {.modes = {}}},
    {"stop-thread", "19-threads", "Stop every thread for a collection, whatever it is doing",
     stopping, {.modes = {}}},
    {"barriers", "20-generations", "Decide which stores need a write barrier",
     barrier_placement, {.stage = "barriers", .modes = {generational}}},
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
  throw Error(system::no_such("exercise", name, names));
}

// ---- The course's files ----

namespace {

std::vector<Material> materials(std::string_view path_prefix) {
  std::vector<Material> found;
  for (const Material& file : all_material()) {
    if (file.path.starts_with(path_prefix)) found.push_back(file);
  }
  return found;
}

// Removes the leading lines that start with `sign`, and returns their text.
std::string take_run(std::span<const std::string_view>& lines, char sign) {
  constexpr std::size_t sign_and_space = 2;
  std::string run;
  for (; !lines.empty() && lines.front().starts_with(sign); lines = lines.subspan(1)) {
    run += lines.front().substr(std::min(sign_and_space, lines.front().size()));
    run += '\n';
  }
  if (!run.empty()) run.pop_back();
  return run;
}

}  // namespace

std::string material(std::string_view path) {
  for (const Material& file : all_material()) {
    if (file.path == path) return std::string(file.text);
  }
  throw Error("the tool was built without " + std::string(path));
}

std::vector<Material> public_headers() {
  std::vector<Material> headers = materials("");
  std::erase_if(headers, [](const Material& file) { return !file.path.ends_with(".h"); });
  return headers;
}

std::string apply_edit(std::string text, std::string_view edit) {
  const std::vector<std::string_view> all_lines = split(edit, "\n");
  std::span<const std::string_view> lines = all_lines;
  while (!lines.empty()) {
    if (!lines.front().starts_with('-')) {
      lines = lines.subspan(1);
      continue;
    }
    const std::string before = take_run(lines, '-');
    const std::size_t place = text.find(before);
    if (place == text.npos || place != text.rfind(before)) {
      throw Error(fmt::format("an edit needs this text to occur once:\n{}", before));
    }
    text.replace(place, before.size(), take_run(lines, '+'));
  }
  return text;
}

// ---- The texts that are made of those files ----

namespace {

constexpr std::string_view paragraph_break = "\n\n";

std::string own_path(const Exercise& exercise, std::string_view file) {
  return fmt::format("tutorials/exercises/{}/{}", exercise.name, file);
}

// "@box" for a line of IR that declares or defines that, and "" for any other.
std::string_view name_introduced_by(std::string_view line) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  if (!line.starts_with("declare") && !line.starts_with("define") && !line.starts_with('@'))
    return {};
  line.remove_prefix(std::min(line.size(), line.find('@')));
  return line.substr(0, line.find_first_of(" (="));
}

std::string without_comments_and_spaces(std::string_view text, std::string_view comment_start) {
  std::string code;
  for (const std::string_view line : split(text, "\n")) {
    for (const char c : line.substr(0, line.find(comment_start))) {
      if (!std::isspace(static_cast<unsigned char>(c))) code += c;
    }
  }
  return code;
}

}  // namespace

std::size_t start_of_supporting_code(std::string_view program) {
  // The same characters in the middle of another comment don't count.
  for (const std::string_view line : split(program, "\n")) {
    const std::size_t mark = line.find(supporting_code);
    if (mark != line.npos && mark == line.find(';')) return line.data() - program.data() + mark;
  }
  return std::string_view::npos;
}

bool is_hunt(const Exercise& exercise) {
  return !materials(own_path(exercise, "bug.edit")).empty();
}

std::string starting_text(const Exercise& exercise) {
  if (exercise.is_ir()) return material(own_path(exercise, "start.ll"));
  if (!is_hunt(exercise)) return material(own_path(exercise, "start.cpp"));
  const std::string bug = material(own_path(exercise, "bug.edit"));
  const std::string_view task = split(bug, paragraph_break).front();
  return fmt::format("{}\n\n{}", task, apply_edit(solution_text(exercise), bug));
}

std::string solution_text(const Exercise& exercise) {
  if (!exercise.is_ir()) return material(fmt::format("{}.cpp", exercise.step.source));
  return apply_edit(starting_text(exercise), material(own_path(exercise, "solution.edit")));
}

std::vector<std::string> hints(const Exercise& exercise) {
  const std::string text = material(own_path(exercise, "hints.txt"));
  const std::vector<std::string_view> paragraphs = split(text, paragraph_break);
  return {paragraphs.begin(), paragraphs.end()};
}

std::string with_support(std::string_view program) {
  std::set<std::string_view> names;
  for (const std::string_view line : split(program, "\n")) names.insert(name_introduced_by(line));
  names.erase("");

  std::string text = fmt::format("{}\n", program);
  const std::string support = material("tutorials/exercises/support.ll");
  bool is_wanted = true;
  for (const std::string_view line : split(support, "\n")) {
    const bool is_in_body = line.starts_with(' ') || line.starts_with('}');
    if (!is_in_body) is_wanted = !names.contains(name_introduced_by(line));
    if (is_wanted) text += fmt::format("{}\n", line);
  }
  return text;
}

std::vector<std::string> course_programs() {
  std::vector<Material> files = materials("tutorials/exercises/programs/");
  std::ranges::sort(files, {},
                    [](const Material& file) { return std::pair(file.text.size(), file.path); });
  std::vector<std::string> programs;
  programs.reserve(files.size());
  for (const Material& file : files) programs.push_back(with_support(file.text));
  return programs;
}

// This is 64-bit FNV-1a.
std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001B3;
  return hash;
}

std::string fingerprint(const Exercise& exercise, std::string_view answer) {
  const std::string code = without_comments_and_spaces(answer, exercise.is_ir() ? ";" : "//");
  return fmt::format("{:016x} {}\n", stable_hash(code), exercise.name);
}

bool is_untouched(const Exercise& exercise, std::string_view answer) {
  const std::string line = fingerprint(exercise, answer);
  return line == fingerprint(exercise, starting_text(exercise)) ||
         material(fingerprints_path).find(line) != std::string::npos;
}

}  // namespace rootwalk::course
