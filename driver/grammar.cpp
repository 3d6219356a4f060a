// Every command and option of the tool, with its help.
//
// An option holds a reference to the member of the Invocation that it fills in. So to add one, add
// that member, and one line to a command's list: flag("--gc-log", "Narrate ...", invocation.logs).
#include <fmt/core.h>

#include <charconv>
#include <optional>
#include <utility>

#include "driver/command_line.h"
#include "ir/prose.h"
#include "system/messages.h"
#include "viz/run/recording.h"
#include "viz/stages.h"

namespace rootwalk::driver {
namespace {

// ---- The kinds of option ----

std::uint32_t read_number(std::string_view option, std::string_view word, std::uint32_t least) {
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error == std::errc() && end == word.data() + word.size() && value >= least) return value;
  throw BadUsage(
      fmt::format("{} takes a whole number of {} or more, not '{}'", option, least, word));
}

// In decimal, or in hexadecimal after `0x`.
std::optional<std::uint64_t> read_bits(std::string_view word) {
  const bool is_hex = word.starts_with("0x") || word.starts_with("0X");
  if (is_hex) word.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(word.data(), word.data() + word.size(), value, is_hex ? 16 : 10);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

void require(bool holds, const std::string& complaint) {
  if (!holds) throw BadUsage(complaint);
}

Option flag(std::string_view name, std::string_view help, bool& is_given) {
  return {.name = name, .help = help, .flag = &is_given};
}

Option text(std::string_view name, Takes takes, std::string_view placeholder, std::string_view help,
            std::string& value) {
  return {.name = name,
          .takes = takes,
          .placeholder = std::string(placeholder),
          .help = help,
          .take = [&value](const std::string& word) { value = word; }};
}

Option number(std::string_view name, std::string_view help, std::uint32_t least,
              std::uint32_t& value) {
  return {.name = name,
          .takes = Takes::Number,
          .placeholder = "N",
          .help = help,
          .take = [=, &value](const std::string& word) { value = read_number(name, word, least); }};
}

// Without a placeholder, the help shows all the choices in its place. `take` gets an index.
Option choice(std::string_view name, std::string_view placeholder, std::string_view help,
              std::string_view noun, const std::vector<Choice>& choices,
              const std::function<void(std::size_t)>& take) {
  std::string shown(placeholder);
  if (placeholder.empty()) {
    for (const Choice& each : choices) append(shown, each.name, "|");
  }
  return {.name = name,
          .takes = Takes::Choice,
          .placeholder = shown,
          .help = help,
          .choices = choices,
          .take = [=](const std::string& word) { take(read_choice(noun, word, choices)); }};
}

// A choice among a few enumerators, each with its word.
template <class Enum>
Option enumerator(std::string_view name, std::string_view help, std::string_view noun, Enum& value,
                  const std::vector<std::pair<const char*, Enum>>& words) {
  std::vector<Choice> choices;
  choices.reserve(words.size());
  for (const auto& word : words) choices.push_back({word.first});
  return choice(name, "", help, noun, choices,
                [words, &value](std::size_t index) { value = words[index].second; });
}

Option required(Option option) {
  option.is_required = true;
  return option;
}

Option of_run(Option option) {
  option.shapes_run = true;
  return option;
}

Option excluding(std::string_view other, Option option) {
  option.excludes = other;
  return option;
}

// ---- Options that several commands have ----

Option input(Invocation& invocation, std::string_view name = "FILE",
             std::string_view help = "LLVM IR, - for standard input, or C (NAME.c)") {
  return {.name = name,
          .takes = Takes::File,
          .help = help,
          .is_required = true,
          .take = [&invocation](const std::string& path) { invocation.inputs.push_back(path); }};
}

Option inputs(Invocation& invocation,
              std::string_view help = "LLVM IR, C (NAME.c), objects, archives and libraries") {
  Option option = input(invocation, "FILE", help);
  option.takes = Takes::Files;
  return option;
}

// The other tool gets each value with `lead` before it, as one word.
Option passed_on(std::string_view name, Takes takes, std::string_view placeholder,
                 std::string_view help, std::string_view lead, std::vector<std::string>& words) {
  return {.name = name,
          .takes = takes,
          .placeholder = std::string(placeholder),
          .help = help,
          .repeats = true,
          .is_for_clang = lead != "-l" && lead != "-L",
          .take = [=, &words](const std::string& word) {
            require(!word.empty(), fmt::format("{} needs a value", name));
            words.push_back(std::string(lead) + word);
          }};
}

Option library(Invocation& invocation) {
  return passed_on("-l", Takes::Text, "NAME", "Link the library libNAME, after the inputs", "-l",
                   invocation.libraries);
}

Option library_folder(Invocation& invocation) {
  return passed_on("-L", Takes::Folder, "FOLDER", "Look for libraries here too", "-L",
                   invocation.libraries);
}

Option output(Invocation& invocation,
              std::string_view help = "Write here instead of to standard output") {
  Option option = text("--output", Takes::File, "OUT", help, invocation.output);
  option.letter = "-o";
  return option;
}

Option json(Invocation& invocation) { return flag("--json", "Print JSON", invocation.json); }

Option target(Invocation& invocation) {
  return enumerator("--target", "The machine; nvptx64 makes PTX text (default: x86-64)", "target",
                    invocation.compile.target,
                    {{"x86-64", ir::Target::X64}, {"nvptx64", ir::Target::Nvptx64}});
}

void refuse_for_nvptx(const Invocation& invocation, bool is_asked_for, std::string_view what) {
  require(!is_asked_for || invocation.compile.target != ir::Target::Nvptx64,
          fmt::format("unsupported with --target=nvptx64: {}", what));
}

Option stress(Invocation& invocation) {
  return {.name = "--gc-stress",
          .takes = Takes::OptionalNumber,
          .help = "Collect at every allocation and poll; =N for every Nth",
          .shapes_run = true,
          .take = [&invocation](const std::string& period) {
            invocation.stress = period == "true" ? 1 : read_number("--gc-stress", period, 1);
          }};
}

Option strict(Invocation& invocation) {
  return of_run(flag("--gc-strict", "Stop at a root or field that points outside the heap",
                     invocation.is_strict));
}

Option simulate(Invocation& invocation) {
  return of_run(flag("--simulate", "Interpret the machine code (the default but on x86-64 Linux)",
                     invocation.simulates));
}

Option max_instructions(Invocation& invocation) {
  return {.name = "--max-instructions",
          .takes = Takes::Number,
          .placeholder = "N",
          .help = "Stop a simulated run after N million; 0 for never",
          .shapes_run = true,
          .take = [&invocation](const std::string& count) {
            invocation.million_instructions = read_number("--max-instructions", count, 0);
          }};
}

Option collection(Invocation& invocation) {
  return number("--collection", "The collection to draw, or the first to record", 1,
                invocation.collection);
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
  return {.name = "NAME",
          .takes = Takes::Exercise,
          .help = help,
          .take = [&invocation](const std::string& name) { invocation.exercises.push_back(name); }};
}

Option several_exercises(Invocation& invocation, std::string_view help) {
  Option option = exercise(invocation, help);
  option.takes = Takes::Exercises;
  return option;
}

Option programs(Invocation& invocation) {
  return text("--programs", Takes::Folder, "FOLDER", "Also try the answers on these programs",
              invocation.programs);
}

Option seed(Invocation& invocation) {
  return {.name = "--seed",
          .takes = Takes::Number,
          .placeholder = "N",
          .help = "Also try them on inputs that are generated from N",
          .take = [&invocation](const std::string& word) {
            invocation.seed = read_number("--seed", word, 0);
          }};
}

Option step(Invocation& invocation) {
  return {
      .name = "--step",
      .takes = Takes::File,
      .placeholder = "ANSWER.cpp",
      .help = "Put your answer to an exercise in the place of our step",
      .repeats = true,
      .shapes_code = true,
      .take = [&invocation](const std::string& path) { invocation.step_files.push_back(path); }};
}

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

Option tag_bits_option(runtime::ValueFormat& values) {
  const auto take = [&values](const std::string& word) {
    const std::optional<std::uint64_t> mask = read_bits(word);
    require(mask.has_value(),
            fmt::format("--tag-bits takes a mask such as 7 or 0x7, not '{}'", word));
    constexpr std::uint64_t address_bits = 0x00007ffffffffff8;
    require((~*mask & address_bits) != 0,
            fmt::format("--tag-bits={} leaves no bits for an address", word));
    values.tag_bits = *mask;
  };
  return {.name = "--tag-bits",
          .takes = Takes::Text,
          .placeholder = "MASK",
          .help = "These bits of a reference are a tag",
          .take = take};
}

Option numbers_option(runtime::ValueFormat& values) {
  const auto take = [&values](std::string_view word) {
    const std::size_t colon = word.find(':');
    const auto mask = read_bits(word.substr(0, colon));
    const auto pattern = read_bits(colon == word.npos ? "" : word.substr(colon + 1));
    require(mask && pattern,
            fmt::format("--numbers takes MASK:PATTERN, such as 1:1 or 0x7:0, not '{}'", word));
    require(*mask != 0, "--numbers: with a mask of 0, every word would be a number");
    require((*pattern & ~*mask) == 0,
            fmt::format("--numbers={}: the pattern has bits outside the mask", word));
    values.number_mask = *mask;
    values.number_pattern = *pattern;
  };
  return {.name = "--numbers",
          .takes = Takes::Text,
          .placeholder = "MASK:PATTERN",
          .help = "A word with (word & MASK) == PATTERN is a number",
          .take = take};
}

Option warnings_option(WarningOptions& warnings) {
  std::vector<Choice> choices = {{"error", "Make every warning an error"}};
  for (const auto& kind : warning_kinds()) {
    choices.push_back({fmt::format("no-{}", kind.name), kind.summary});
  }
  Option option = choice("-W", "no-NAME|error", "Silence one warning, or make them all errors",
                         "choice of -W", choices, [&warnings](std::size_t index) {
                           if (index == 0) {
                             warnings.are_errors = true;
                           } else {
                             warnings.disabled.emplace_back(warning_kinds()[index - 1].name);
                           }
                         });
  option.repeats = true;
  return option;
}

// ---- Each command's options and rules ----

Options run_options(Invocation& invocation) {
  return {
      inputs(invocation),
      library(invocation),
      library_folder(invocation),
      stress(invocation),
      of_run(flag("--gc-log", "Narrate each collection on standard error", invocation.logs)),
      of_run(flag("--no-gc-guard", "Let a stale pointer read old data, as most collectors would",
                  invocation.has_no_guard)),
      strict(invocation),
      simulate(invocation),
      max_instructions(invocation),
      target(invocation),
      step(invocation)};
}

void check_run(const Invocation& invocation) {
  refuse_for_nvptx(invocation, true, "'run'; 'build -c' makes PTX, for NVIDIA's tools to run");
  require(!invocation.million_instructions || invocation.simulates,
          "--max-instructions needs --simulate");
}

Options build_options(Invocation& invocation) {
  return {inputs(invocation),
          library(invocation),
          library_folder(invocation),
          required(output(invocation, "The file to make")),
          flag("-c", "Make an object file of one input, and don't link", invocation.object_only),
          target(invocation)};
}

void check_build(const Invocation& invocation) {
  refuse_for_nvptx(invocation, !invocation.object_only,
                   "linking; add -c, and give the PTX to NVIDIA's ptxas and nvlink");
  require(!invocation.object_only || invocation.inputs.size() == 1,
          "-c makes one object file, so it takes one input");
  require(!invocation.object_only || invocation.libraries.empty(),
          "-c doesn't link, so it takes no -l or -L");
}

Options check_options(Invocation& invocation) {
  return {inputs(invocation, "LLVM IR, - for standard input, or C (NAME.c)"), output(invocation),
          enumerator("--for", "The compiler that will take the input (default: rootwalk)",
                     "choice of --for", invocation.compile.is_for_llvm,
                     {{"rootwalk", false}, {"llvm", true}}),
          json(invocation)};
}

Options opt_options(Invocation& invocation) {
  return {input(invocation), output(invocation),
          flag("--as-read", "Print the IR whose lines messages count: for C, what clang made",
               invocation.as_read),
          target(invocation), step(invocation)};
}

Options show_options(Invocation& invocation) {
  return {input(invocation),    output(invocation), required(stage(invocation, Form::Text)),
          function(invocation), block(invocation),  json(invocation),
          target(invocation),   step(invocation)};
}

Options viz_options(Invocation& invocation) {
  return {
      inputs(invocation, "LLVM IR or C (NAME.c); for a run, all that 'run' takes"),
      library(invocation),
      library_folder(invocation),
      required(output(invocation,
                      "The explorer (.html), a picture (.svg, .png, .pdf, .dot), or "
                      "FOLDER/ for all")),
      stage(invocation, Form::Picture),
      function(invocation),
      block(invocation),
      number("--page", "Which part of a picture that is too large for one", 1, invocation.page),
      flag("--run", "Add a run to the explorer, recorded under stress", invocation.records_run),
      stress(invocation),
      strict(invocation),
      simulate(invocation),
      collection(invocation),
      target(invocation),
      step(invocation),
  };
}

void check_viz(const Invocation& invocation) {
  const std::string_view form = picture_form(invocation.output);
  const bool is_heap = invocation.stage == viz::heap_stage.name;
  const bool shapes_run =
      invocation.collection != 0 || invocation.stress != 0 || !invocation.program_arguments.empty();
  refuse_for_nvptx(invocation, invocation.records_run || is_heap, "a run");
  refuse_for_nvptx(invocation, form == "html", "the explorer; draw a picture with --stage=dag");
  require(!invocation.is_strict || invocation.records_run || is_heap,
          "--gc-strict needs --run or --stage=heap");
  require(!invocation.simulates || !runtime::can_run_natively || invocation.records_run || is_heap,
          "--simulate needs --run or --stage=heap");
  require(!form.empty(), "--output: the name must end in .html, .svg, .png, .pdf, .dot or /");
  require(!is_heap || (form != "html" && form != "/"),
          "--stage=heap makes one picture; for the explorer, use --run");
  require(!invocation.records_run || form == "html" || is_heap,
          "--run needs an .html file; for a picture of a run, use --stage=heap");
  require(!shapes_run || invocation.records_run || is_heap,
          "--collection, --gc-stress and the program's arguments need --run or --stage=heap");
  require((invocation.inputs.size() == 1 && invocation.libraries.empty()) ||
              invocation.records_run || is_heap,
          "a picture or a page is of one input; more inputs, -l and -L need --run or --stage=heap");
}

Options explain_options(Invocation& invocation) {
  return {input(invocation), output(invocation),
          required(text("--value", Takes::Value, "NAME",
                        "A value of the IR, or a variable of its source", invocation.value)),
          function(invocation), step(invocation)};
}

Options stackmap_options(Invocation& invocation) {
  return {input(invocation, "OBJECT", "An ELF object, executable or library: x86-64 or AArch64"),
          output(invocation), json(invocation),
          excluding("--json", flag("--hex", "Print each byte beside its meaning", invocation.hex))};
}

Options init_options(Invocation& invocation) {
  return {required(text("FOLDER", Takes::Folder, "",
                        "Where to make it; no file there is ever replaced", invocation.workspace))};
}

Options list_options(Invocation& invocation) { return {workspace(invocation), json(invocation)}; }

Options grade_options(Invocation& invocation) {
  return {several_exercises(invocation, "The exercises (default: the first that doesn't pass)"),
          workspace(invocation),
          excluding("NAME", flag("--all", "Grade every exercise", invocation.all)),
          json(invocation),
          excluding("--json", flag("--junit", "Print JUnit XML", invocation.junit)),
          programs(invocation),
          seed(invocation),
          output(invocation)};
}

Options mark_options(Invocation& invocation) {
  return {required(text("FOLDER", Takes::Folder, "", "It holds a folder for each student",
                        invocation.workspace)),
          several_exercises(invocation, "The exercises (default: all)"), programs(invocation),
          seed(invocation), output(invocation)};
}

Options any_exercise(Invocation& invocation) {
  return {exercise(invocation), workspace(invocation)};
}

Options one_exercise(Invocation& invocation) {
  return {required(exercise(invocation, "The exercise")), workspace(invocation)};
}

// ---- The commands ----

constexpr Command learn_commands[] = {
    {.name = "init",
     .summary = "Make a workspace, with a file for each exercise",
     .options = init_options,
     .perform = init_command},
    {.name = "list",
     .summary = "List the exercises, and how far each is",
     .options = list_options,
     .perform = list_command},
    {.name = "check",
     .summary = "Grade answers",
     .notes = "The exit status is 0 only if all that is graded passes.",
     .examples = "rootwalk learn check liveness\n"
                 "rootwalk learn check bases lanes --seed=2027 --programs=unseen/\n"
                 "rootwalk learn check --all --junit --workspace=handed-in/17 -o 17.xml",
     .options = grade_options,
     .perform = grade_command},
    {.name = "watch",
     .summary = "Grade each answer as it is saved",
     .options = any_exercise,
     .perform = watch_command},
    {.name = "hint",
     .summary = "Give one more hint",
     .options = any_exercise,
     .perform = hint_command},
    {.name = "solution",
     .summary = "Print our answer",
     .options = one_exercise,
     .perform = solution_command},
    {.name = "reset",
     .summary = "Start an exercise again, and keep a copy of the answer",
     .options = one_exercise,
     .perform = reset_command},
    {.name = "mark",
     .summary = "Grade a folder of hand-ins, and print a table in CSV",
     .notes = "It runs the students' C++ as you, so do it in a container.",
     .examples = "rootwalk learn mark handed-in/ -o marks.csv\n"
                 "rootwalk learn mark handed-in/ liveness bases --seed=2027",
     .options = mark_options,
     .perform = mark_command},
};

constexpr Command commands[] = {
    {.name = "run",
     .summary = "Compile in memory, and run main under a moving collector",
     .notes = "The exit status is the program's, or 3 if it is stopped on a stale pointer.",
     .examples =
         "rootwalk run --gc-stress --gc-log list.ll        # Watch every object move\n"
         "rootwalk run --gc-stress --passes=none list.ll   # The same without statepoints\n"
         "rootwalk run --gc-stress tree.c                  # C, by way of your clang\n"
         "rootwalk run --numbers=1:1 main.ll runtime.o -lm # Your language, and its runtime",
     .options = run_options,
     .compiles = true,
     .passes_arguments = true,
     .check = check_run,
     .perform = run_command},
    {.name = "build",
     .summary = "Make an executable or an object file",
     .examples = "rootwalk build list.ll -o list && ROOTWALK_GC_STRESS=1 ./list\n"
                 "rootwalk build -c list.ll -o list.o\n"
                 "rootwalk build -c --target=nvptx64 one_call.ll -o one_call.ptx\n"
                 "rootwalk build tree.c -o tree && gdb ./tree\n"
                 "rootwalk build main.ll from-llc.o -o program",
     .options = build_options,
     .compiles = true,
     .check = check_build,
     .perform = build_command},
    {.name = "check",
     .summary = "Look for references that a collection would leave stale",
     .notes = "The exit status is 1 if it finds any, and else 0.",
     .examples = "rootwalk check front-end/*.ll --tag-bits=7\n"
                 "rootwalk check program.ll --for=llvm --json",
     .options = check_options,
     .compiles = true,
     .perform = check_command},
    {.name = "opt",
     .summary = "Print the IR after the passes",
     .examples = "rootwalk opt list.ll\n"
                 "rootwalk opt tree.c --as-read -o tree.ll\n"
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
                 "rootwalk explain list.ll --value=rest --gc-registers=1\n"
                 "rootwalk explain tree.c --function=insert --value=word",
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
        "rootwalk viz list.ll --run -o list.html\n"
        "rootwalk run tree.c",
    .commands = commands};

}  // namespace

const Command& root_command() { return root; }

Options compile_options(Invocation& invocation) {
  pipeline::CompileOptions& compile = invocation.compile;
  isel::Options& selection = compile.selection;
  return {
      passes_option(compile.passes),
      flag("-O", "Run forward-loads and infer-leaves before the rewrite", compile.optimize),
      strategy_option(compile.gc),
      enumerator("--collector", "generational adds a nursery and barriers (default: copying)",
                 "collector", compile.collector,
                 {{"copying", pipeline::Collector::Copying},
                  {"generational", pipeline::Collector::Generational}}),
      flag("--threads", "The program has threads, though this input starts none", compile.threads),
      tag_bits_option(compile.values),
      numbers_option(compile.values),
      warnings_option(compile.warnings),
      enumerator("--isel", "The instruction selector (default: dag)", "choice of --isel",
                 selection.selector,
                 {{"dag", isel::SelectorKind::Dag}, {"fast", isel::SelectorKind::Fast}}),
      enumerator("--spill-slots", "How statepoints get their slots (default: home)",
                 "choice of --spill-slots", selection.slots,
                 {{"fresh", isel::SlotPolicy::Fresh},
                  {"llvm", isel::SlotPolicy::Llvm},
                  {"home", isel::SlotPolicy::Home}}),
      number("--gc-registers", "Let N references per statepoint stay in registers", 0,
             selection.gc_registers),
      flag("--deopt-registers", "Let deopt values stay in registers", selection.deopt_registers),
      flag("--landing-pad-registers", "Let references that a landing pad uses stay in registers",
           selection.landing_pad_registers),
      flag("--verify", "Check every stage's result", compile.verify),
      sabotage_option(invocation),
      flag("--stats", "Print counts, and the time of each stage", invocation.prints_statistics),
      passed_on("-I", Takes::Folder, "FOLDER", "For C: look for headers here too", "-I",
                invocation.clang_flags),
      passed_on("-D", Takes::Text, "NAME[=VALUE]", "For C: define a macro", "-D",
                invocation.clang_flags),
      passed_on("--clang-flag", Takes::Text, "FLAG",
                "For C: give clang one more flag, such as -Wall", "", invocation.clang_flags),
  };
}

Options recording_options(Invocation& invocation) {
  return {stress(invocation), strict(invocation), collection(invocation),
          max_instructions(invocation)};
}

std::size_t read_choice(std::string_view noun, std::string_view word,
                        const std::vector<Choice>& choices) {
  std::vector<std::string> names;
  for (const Choice& each : choices) {
    if (each.name == word) return names.size();
    names.emplace_back(each.name);
  }
  throw BadUsage(system::no_such(noun, word, names));
}

}  // namespace rootwalk::driver
