#include "course/ir_answers.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "ir/printer.h"
#include "ir/prose.h"
#include "passes/basics/leaf_calls.h"

namespace rootwalk::course {

// ---- Numbers that an answer can't foresee ----

namespace {

constexpr int unseen_rounds = 6;

// The standard fixes what this engine gives, though not what its distributions make of that.
using Dice = std::mt19937_64;

std::int64_t pick_number(std::string_view range, Dice& dice) {
  if (range == "any") return static_cast<std::int64_t>(dice());
  const std::vector<std::string_view> ends = split(range, "..");
  const std::int64_t low = std::stoll(std::string(ends.at(0)));
  const std::int64_t high = std::stoll(std::string(ends.at(1)));
  return low + static_cast<std::int64_t>(dice() % (high - low + 1));
}

std::string fill_in(std::string line, Dice& dice) {
  for (std::size_t open = line.find('<'); open != line.npos; open = line.find('<')) {
    const std::size_t size = line.find('>', open) - open;
    const std::int64_t number =
        pick_number(std::string_view(line).substr(open + 1, size - 1), dice);
    line.replace(open, size + 1, std::to_string(number));
  }
  return line;
}

}  // namespace

std::vector<UnseenSupport> unseen_supports(const Exercise& exercise, std::string_view answer,
                                           std::uint64_t seed) {
  const std::string start = starting_text(exercise);
  const std::string edit =
      material(fmt::format("tutorials/exercises/{}/unseen.edit", exercise.name));
  const std::string pattern = apply_edit(start.substr(start_of_supporting_code(start)), edit);
  Dice dice(stable_hash(fingerprint(exercise, answer)) + seed);
  std::vector<UnseenSupport> supports(unseen_rounds);
  for (auto& [text, description] : supports) {
    description = fmt::format("{}\n\n", split(edit, "\n\n").front());
    for (const std::string_view line : split(pattern, "\n")) {
      const std::string filled = fill_in(std::string(line), dice);
      text += filled + '\n';
      if (filled != line) description += filled + '\n';
    }
  }
  return supports;
}

// ---- The rules ----

namespace {

// Which calls may collect, whatever marks the module's own functions and calls have.
class CollectingCalls {
 public:
  explicit CollectingCalls(const ir::Module& module)
      : module_(module), leaves_(module), collects_(module.globals.size()) {
    for (const ir::GlobalId global : module.globals.ids()) {
      collects_[global.index] = !module.globals[global].body && !is_leaf(leaves_.classify(global));
    }
    for (bool has_grown = true; has_grown;) {
      has_grown = false;
      for (const ir::Function& function : module.functions) {
        if (collects_[function.global.index] || in(function).empty()) continue;
        collects_[function.global.index] = has_grown = true;
      }
    }
  }

  std::vector<ir::ValueId> in(const ir::Function& function) const {
    std::vector<ir::ValueId> calls;
    for (const ir::ValueId value : function.values.ids()) {
      if (!function[value].is_call()) continue;
      const ir::GlobalId callee = direct_callee(module_, function, value);
      if (!callee || collects_[callee.index]) calls.push_back(value);
    }
    return calls;
  }

  bool is_marked(const ir::Function& function, ir::ValueId call) const {
    return leaves_.classify(function, call) == passes::CallKind::MarkedLeaf;
  }

 private:
  const ir::Module& module_;
  passes::LeafCalls leaves_;
  std::vector<bool> collects_;  // By global.
};

bool is_used(const ir::Function& function, ir::ValueId value) {
  for (const ir::ValueId user : function.values.ids()) {
    if (std::ranges::count(function.operands(user), value) != 0) return true;
  }
  return false;
}

}  // namespace

void judge_safepoints(const pipeline::Work& /*ours*/, const pipeline::Work& yours) {
  const ir::Module& module = yours.result.parsed;
  const CollectingCalls collecting(module);
  const std::size_t end_of_answer = start_of_supporting_code(yours.source->text());
  for (const ir::Function& function : module.functions) {
    const ir::Global& global = module.globals[function.global];
    if (global.position.index >= end_of_answer) continue;
    const std::string name = ir::global_name(module, function.global);
    for (const ir::ValueId call : collecting.in(function)) {
      if (!function.uses_statepoints()) {
        throw Error({{Severity::Error, global.position,
                      fmt::format("{} needs gc \"statepoint-example\": without it, the compiler "
                                  "neither records nor checks its references",
                                  name)},
                     {Severity::Note, function[call].position, "this call may collect"}});
      }
      if (module.attribute_lists[global.attributes].function.has(ir::Attribute::GcLeaf)) {
        throw Error({{Severity::Error, global.position,
                      fmt::format("{} is marked \"gc-leaf-function\", which is a promise that no "
                                  "collection happens while it runs",
                                  name)},
                     {Severity::Note, function[call].position, "but this call may collect"}});
      }
      if (const ir::Call& made = function.call(call); made.patch_bytes != 0 || made.flags != 0) {
        fail_at(function[call].position,
                "a statepoint's patch bytes and flags should both be 0 here, and are {} and {}{}",
                made.patch_bytes, made.flags,
                made.patch_bytes == 0 ? "" : "; patch bytes leave empty room in place of the call");
      }
      if (collecting.is_marked(function, call)) {
        fail_at(function[call].position,
                "this call is marked \"gc-leaf-function\", which is a promise that no collection "
                "happens during it; but its callee may collect");
      }
    }
  }
}

void judge_derived_relocation(const pipeline::Work& ours, const pipeline::Work& yours) {
  judge_safepoints(ours, yours);
  for (const ir::Function& function : yours.result.parsed.functions) {
    const auto statepoints = ir::statepoints_of_tokens(function);
    for (const ir::ValueId id : function.values.ids()) {
      if (function[id].opcode != ir::Opcode::GcRelocate || !is_used(function, id)) continue;
      const ir::Value& relocate = function[id];
      const ir::ValueId statepoint = statepoints[function.operands(id)[0]];
      if (!statepoint) continue;
      const auto live = function.call_operands(statepoint).live;
      if (live[relocate.base_index] != live[relocate.derived_index]) return;
    }
  }
  throw Error(
      "no gc.relocate here names a derived pointer and its base, and is then used; %field is to "
      "have one");
}

}  // namespace rootwalk::course
