#include "driver/cli/grammar.h"

#include "driver/cli/options.h"
#include "driver/commands/commands.h"
#include "driver/commands/learn.h"
#include "viz/run/heap.h"
#include "viz/stages.h"

namespace rootwalk::driver::cli {
namespace {

// Options that several commands have.

Option input(Invocation& invocation, std::string_view name = "FILE",
             std::string_view help = "LLVM IR as text, or - for standard input") {
  return {.name = name,
          .takes = Takes::File,
          .help = help,
          .is_required = true,
          .take = [&invocation](const std::string& path) { invocation.inputs.push_back(path); }};
}

Option output(Invocation& invocation,
              std::string_view help = "Write here instead of to standard output") {
  Option option = text("--output", Takes::File, "OUT", help, invocation.output);
  option.letter = "-o";
  return option;
}

Option json(Invocation& invocation) { return flag("--json", "Print JSON", invocation.json); }

Option stress(Invocation& invocation) {
  return {.name = "--gc-stress",
          .takes = Takes::OptionalNumber,
          .help = "Collect at every allocation and poll; =N for every Nth",
          .take = [&invocation](const std::string& period) {
            invocation.stress = period == "true" ? 1 : read_number("--gc-stress", period, 1);
          }};
}

enum class Form : std::uint8_t { Text, Picture };

Option stage(Invocation& invocation, Form form) {
  std::vector<Choice> choices;
  const auto add = [&choices](const viz::Stage& each) {
    choices.push_back({std::string(each.name), each.description});
  };
  for (const viz::Stage& each : viz::stages()) {
    if (form == Form::Text || each.draw) add(each);
  }
  if (form == Form::Picture) add(viz::heap_stage);
  return choice("--stage", "STAGE", "Only this stage",
                form == Form::Text ? "stage" : "picture of the stage", choices,
                [choices, &invocation](std::size_t at) { invocation.stage = choices[at].name; });
}

Option function(Invocation& invocation) {
  return text("--function", Takes::Function, "NAME", "Only this function", invocation.function);
}

Option block(Invocation& invocation) {
  return text("--block", Takes::Block, "NAME", "Only this block", invocation.block);
}

Option workspace(Invocation& invocation) {
  return text("--workspace", Takes::Folder, "FOLDER",
              "Use this one, not the one around the current folder", invocation.workspace);
}

Option exercise(Invocation& invocation,
                std::string_view help = "The exercise (default: the first that doesn't pass)") {
  return text("NAME", Takes::Exercise, "", help, invocation.exercise);
}

void require(bool holds, const char* complaint) {
  if (!holds) throw BadUsage(complaint);
}

// Each command's options and rules.

Options run_options(Invocation& invocation) {
  return {input(invocation), stress(invocation),
          flag("--gc-log", "Narrate each collection on standard error", invocation.logs),
          flag("--no-gc-guard", "Let a stale pointer read old data, as most collectors would",
               invocation.has_no_guard)};
}

Options build_options(Invocation& invocation) {
  Option inputs = input(invocation, "FILE", "LLVM IR as text, objects and archives");
  inputs.takes = Takes::Files;
  return {inputs, required(output(invocation, "The file to make")),
          flag("-c", "Make an object file of one input, and don't link", invocation.object_only)};
}

void check_build(const Invocation& invocation) {
  require(!invocation.object_only || invocation.inputs.size() == 1,
          "-c makes one object file, so it takes one input");
}

Options opt_options(Invocation& invocation) { return {input(invocation), output(invocation)}; }

Options show_options(Invocation& invocation) {
  return {input(invocation),    output(invocation), required(stage(invocation, Form::Text)),
          function(invocation), block(invocation),  json(invocation)};
}

Options viz_options(Invocation& invocation) {
  return {
      input(invocation),
      required(output(invocation,
                      "The explorer (.html), a picture (.svg, .png, .pdf, .dot), or "
                      "FOLDER/ for all")),
      stage(invocation, Form::Picture),
      function(invocation),
      block(invocation),
      number("--page", "Which part of a picture that is too large for one", 1, invocation.page),
      flag("--run", "Add a run to the explorer, recorded under stress", invocation.records_run),
      stress(invocation),
      number("--collection", "The collection to draw, or the first to record", 1,
             invocation.collection),
  };
}

void check_viz(const Invocation& invocation) {
  const std::string_view form = picture_form(invocation.output);
  const bool is_heap = invocation.stage == viz::heap_stage.name;
  const bool shapes_run =
      invocation.collection != 0 || invocation.stress != 0 || !invocation.program_arguments.empty();
  require(!form.empty(), "--output: the name must end in .html, .svg, .png, .pdf, .dot or /");
  require(!is_heap || (form != "html" && form != "/"),
          "--stage=heap makes one picture; for the explorer, use --run");
  require(!invocation.records_run || form == "html" || is_heap,
          "--run needs an .html file; for a picture of a run, use --stage=heap");
  require(!shapes_run || invocation.records_run || is_heap,
          "--collection, --gc-stress and the program's arguments need --run or --stage=heap");
}

Options explain_options(Invocation& invocation) {
  return {input(invocation), output(invocation),
          required(text("--value", Takes::Value, "NAME", "The value", invocation.value)),
          function(invocation)};
}

Options stackmap_options(Invocation& invocation) {
  return {input(invocation, "OBJECT", "An x86-64 ELF object, executable or shared library"),
          output(invocation), json(invocation),
          excluding("--json", flag("--hex", "Print each byte beside its meaning", invocation.hex))};
}

Options init_options(Invocation& invocation) {
  return {required(text("FOLDER", Takes::Folder, "",
                        "Where to make it; no file there is ever replaced", invocation.workspace))};
}

Options list_options(Invocation& invocation) { return {workspace(invocation), json(invocation)}; }

Options check_options(Invocation& invocation) {
  return {exercise(invocation),
          workspace(invocation),
          excluding("NAME", flag("--all", "Grade every exercise", invocation.all)),
          json(invocation),
          excluding("--json", flag("--junit", "Print JUnit XML", invocation.junit)),
          output(invocation)};
}

Options any_exercise(Invocation& invocation) {
  return {exercise(invocation), workspace(invocation)};
}

Options one_exercise(Invocation& invocation) {
  return {required(exercise(invocation, "The exercise")), workspace(invocation)};
}

constexpr Command learn_commands[] = {
    {.name = "init",
     .summary = "Make a workspace, with a file for each exercise",
     .options = init_options,
     .perform = learn::init_command},
    {.name = "list",
     .summary = "List the exercises, and how far each is",
     .options = list_options,
     .perform = learn::list_command},
    {.name = "check",
     .summary = "Grade an answer",
     .notes = "The exit status is 0 only if all that is graded passes.",
     .examples = "rootwalk learn check liveness\n"
                 "rootwalk learn check --all --junit --workspace=handed-in/17 -o 17.xml",
     .options = check_options,
     .perform = learn::check_command},
    {.name = "watch",
     .summary = "Grade each answer as it is saved",
     .options = any_exercise,
     .perform = learn::watch_command},
    {.name = "hint",
     .summary = "Give one more hint",
     .options = any_exercise,
     .perform = learn::hint_command},
    {.name = "solution",
     .summary = "Print our answer",
     .options = one_exercise,
     .perform = learn::solution_command},
    {.name = "reset",
     .summary = "Start an exercise again, and keep a copy of the answer",
     .options = one_exercise,
     .perform = learn::reset_command},
};

constexpr Command commands[] = {
    {.name = "run",
     .summary = "Compile in memory, and run main under a moving collector",
     .notes = "The exit status is the program's, or 3 if it is stopped on a stale pointer.",
     .examples = "rootwalk run --gc-stress --gc-log list.ll        # Watch every object move\n"
                 "rootwalk run --gc-stress --passes=none list.ll   # The same without statepoints",
     .options = run_options,
     .compiles = true,
     .passes_arguments = true,
     .perform = run_command},
    {.name = "build",
     .summary = "Make an executable or an object file",
     .examples = "rootwalk build list.ll -o list && ROOTWALK_GC_STRESS=1 ./list\n"
                 "rootwalk build -c list.ll -o list.o\n"
                 "rootwalk build main.ll from-llc.o -o program",
     .options = build_options,
     .compiles = true,
     .check = check_build,
     .perform = build_command},
    {.name = "opt",
     .summary = "Print the IR after the passes",
     .examples = "rootwalk opt list.ll\n"
                 "rootwalk opt by_hand.ll --passes=verify-safepoints -o /dev/null",
     .options = opt_options,
     .compiles = true,
     .perform = opt_command},
    {.name = "show",
     .summary = "Print one stage of the compilation",
     .examples = "rootwalk show list.ll --stage=bases --function=largest\n"
                 "rootwalk show list.ll --stage=asm --gc-registers=2",
     .options = show_options,
     .compiles = true,
     .perform = show_command},
    {.name = "viz",
     .summary = "Draw the stages, or make a page to explore them in",
     .examples = "rootwalk viz list.ll --run -o list.html\n"
                 "rootwalk viz list.ll --stage=heap --collection=3 -o heap.svg\n"
                 "rootwalk viz list.ll -o pictures/\n"
                 "rootwalk viz list.ll --stage=dag --function=largest --block=loop -o dag.svg",
     .options = viz_options,
     .compiles = true,
     .passes_arguments = true,
     .check = check_viz,
     .perform = viz_command},
    {.name = "explain",
     .summary = "Tell one value's story in words",
     .examples = "rootwalk explain list.ll --function=largest --value=best\n"
                 "rootwalk explain list.ll --value=rest --gc-registers=1",
     .options = explain_options,
     .compiles = true,
     .perform = explain_command},
    {.name = "stackmap",
     .summary = "Decode the stack maps of an ELF file",
     .examples = "rootwalk build -c list.ll -o list.o && rootwalk stackmap list.o\n"
                 "rootwalk stackmap --hex from-llc.o",
     .options = stackmap_options,
     .perform = stackmap_command},
    {.name = "learn",
     .summary = "Do the course's exercises",
     .notes = "In most of them, your code takes the place of a part of the compiler.",
     .examples = "rootwalk learn init ~/course && cd ~/course && rootwalk learn watch\n"
                 "rootwalk learn hint liveness",
     .commands = learn_commands},
};

constexpr Command root = {
    .name = "rootwalk",
    .summary = "Compile LLVM IR, and see how a moving garbage collector finds its roots",
    .notes =
        "The examples are in tutorials/examples/ or, once installed, share/rootwalk/examples/.",
    .examples =
        "rootwalk run --gc-stress --gc-log list.ll\n"
        "rootwalk viz list.ll --run -o list.html",
    .commands = commands};

}  // namespace

const Command& root_command() { return root; }

}  // namespace rootwalk::driver::cli
