// The options that every command that compiles has in common.
#include "driver/cli/grammar.h"
#include "driver/cli/options.h"
#include "ir/prose.h"
#include "pipeline/steps.h"

namespace rootwalk::driver::cli {
namespace {

Option passes_option(std::vector<std::string>& passes) {
  std::vector<Choice> choices;
  for (const std::string& name : pipeline::pass_names()) choices.push_back({name});
  const auto take = [choices, &passes](std::string_view list) {
    passes.clear();
    if (list == "none") return;
    if (list.empty()) throw BadUsage("--passes takes the names of passes, or 'none'");
    for (const std::string_view name : split(list, ",")) {
      passes.emplace_back(choices[read_choice("pass", name, choices)].name);
    }
  };
  return {.name = "--passes",
          .takes = Takes::Choices,
          .placeholder = "A,B|none",
          .help = "The passes, in order (default: rewrite-statepoints)",
          .choices = choices,
          .take = take};
}

Option strategy_option(std::string& strategy) {
  const std::vector<Choice> choices = {{"statepoint-example"}, {"coreclr"}};
  return choice("--gc", "STRATEGY", "Give this gc attribute to each function that has none",
                "strategy", choices,
                [choices, &strategy](std::size_t index) { strategy = choices[index].name; });
}

Option sabotage_option(Invocation& invocation) {
  std::vector<Choice> choices;
  for (const pipeline::Bug& bug : pipeline::bugs())
    choices.push_back({std::string(bug.name), bug.description});
  return choice("--sabotage", "BUG", "Plant a classic compiler bug", "bug", choices,
                [&invocation](std::size_t index) {
                  pipeline::bugs()[index].plant(invocation.compile.steps);
                  invocation.is_sabotaged = true;
                });
}

// For choices that are listed in the order of the enumerators.
template <class Enum>
std::function<void(std::size_t)> store_in(Enum& value) {
  return [&value](std::size_t index) { value = static_cast<Enum>(index); };
}

}  // namespace

Options compile_options(Invocation& invocation) {
  pipeline::CompileOptions& compile = invocation.compile;
  isel::Options& selection = compile.selection;
  return {
      passes_option(compile.passes),
      flag("-O", "Run forward-loads and infer-leaves before the rewrite", compile.optimize),
      strategy_option(compile.gc),
      choice("--isel", "", "The instruction selector (default: dag)", "choice of --isel",
             {{"dag"}, {"fast"}}, store_in(selection.selector)),
      choice("--spill-slots", "", "How statepoints get their slots (default: home)",
             "choice of --spill-slots", {{"fresh"}, {"llvm"}, {"home"}}, store_in(selection.slots)),
      number("--gc-registers", "Let N references per statepoint stay in registers", 0,
             selection.gc_registers),
      flag("--deopt-registers", "Let deopt values stay in registers", selection.deopt_registers),
      flag("--landing-pad-registers", "Let references that a landing pad uses stay in registers",
           selection.landing_pad_registers),
      flag("--verify", "Check every stage's result", compile.verify),
      sabotage_option(invocation),
      flag("--stats", "Print counts, and the time of each stage", invocation.prints_statistics),
  };
}

}  // namespace rootwalk::driver::cli
