#include "driver/learn/grading/illustration.h"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <optional>
#include <string_view>

#include "driver/commands/focus.h"
#include "driver/learn/course/texts.h"
#include "driver/learn/grading/limits.h"
#include "driver/learn/grading/notes.h"
#include "driver/system/child.h"
#include "ir/printer.h"
#include "viz/stages.h"

namespace rootwalk::driver::learn {
namespace {

std::string name_of(const ir::Module& module, ir::FunctionId function) {
  return ir::global_name(module, module.functions[function].global);
}

// The one around the failure's position, or that the runtime stopped in, or else the first.
// Supporting code is passed over. Absent if the program defines no function.
ir::FunctionId function_at_fault(const pipeline::Work& work, const Failure& failure) {
  const ir::Module& module = work.result.parsed;
  std::map<Position, ir::FunctionId> by_position;
  for (const ir::FunctionId id : module.functions.ids()) {
    const ir::Global& global = module.globals[module.functions[id].global];
    if (global.is_defined()) by_position.emplace(global.position, id);
  }

  const std::size_t support = start_of_supporting_code(work.source->text());
  const bool has_position = failure.position && failure.position.index < support;
  ir::FunctionId found;
  for (const auto& [position, id] : by_position) {
    const std::string mention = fmt::format("in {}:", name_of(module, id));
    const bool fits = has_position ? position <= failure.position
                                   : failure.problem.find(mention) != std::string::npos;
    if (!found || (fits && position.index <= support)) found = id;
  }
  return found;
}

Illustration draw(const Trial& trial, const Failure& failure, pipeline::Work work,
                  std::string_view whose) {
  const viz::Stage& stage = *viz::find_stage(trial.exercise->grading.stage);
  work.goal = goal_for(stage);
  compile(work);
  const ir::FunctionId function = function_at_fault(work, failure);
  if (!function) return {};
  return {fmt::format("the stage '{}' of {}, {}", stage.name, name_of(work.result.module, function),
                      whose),
          viz::picture(work.result, stage, {function}).dot};
}

std::optional<Illustration> draw_yours(const Trial& trial, const Failure& failure) {
  const auto task = [&](const Descriptor& channel) {
    const pipeline::Steps steps = load_answer(trial, channel);
    const Illustration drawn = draw(trial, failure, your_work(trial, steps), "with your answer");
    send_note(channel, NoteKind::Caption, drawn.caption);
    send_note(channel, NoteKind::Picture, drawn.dot);
    return EXIT_SUCCESS;
  };
  const ChildOutcome outcome = run_in_child(task, trial_limits);
  const Notes notes = read_notes(outcome.message);
  if (outcome.status != 0 || notes.picture.empty()) return std::nullopt;
  return Illustration{notes.caption, notes.picture};
}

}  // namespace

Illustration illustrate(const Trial& trial, const Failure& failure) {
  if (!failure.was_too_costly) {
    if (std::optional<Illustration> yours = draw_yours(trial, failure)) return *yours;
  }
  // For an answer in IR, a picture of the solution would give it away.
  if (trial.exercise->is_ir()) return {};
  return draw(trial, failure, our_work(trial), "as it should be");
}

}  // namespace rootwalk::driver::learn
