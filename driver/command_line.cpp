// The command line's grammar and its help. This is the one file that includes CLI11, which is slow
// to compile.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "driver/commands/commands.h"
#include "driver/commands/invocation.h"
#include "driver/commands/learn.h"
#include "driver/near_matches.h"
#include "driver/sabotage.h"
#include "viz/run/heap.h"

namespace rootwalk::driver {
namespace {

using Names = std::vector<std::string>;

std::string joined(const Names& names, std::string_view separator) {
  std::string text;
  for (const std::string& name : names) (text += text.empty() ? "" : separator) += name;
  return text;
}

std::size_t index_of(std::string_view kind, const std::string& name, const Names& names) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw CLI::ValidationError(no_such(kind, name, names));
  return found - names.begin();
}

std::uint32_t number_from(const std::string& option, const std::string& text, std::uint32_t least) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size() && number >= least) return number;
  throw CLI::ValidationError(
      fmt::format("{} takes a whole number of {} or more, not '{}'", option, least, text));
}

// An option with a value. Given twice, the last counts.
CLI::Option* add_value(CLI::App& app, const std::string& option, const std::string& value,
                       const std::string& help,
                       const std::function<void(const std::string&)>& take) {
  return app.add_option_function<std::string>(option, take, help)->type_name(value)->take_last();
}

CLI::Option* add_text(CLI::App& app, const std::string& option, const std::string& value,
                      const std::string& help, std::string& text) {
  return add_value(app, option, value, help, [&text](const std::string& given) { text = given; });
}

CLI::Option* add_number(CLI::App& app, const std::string& option, const std::string& help,
                        std::uint32_t least, std::uint32_t& number) {
  return add_value(app, option, "N", help, [=, &number](const std::string& given) {
    number = number_from(option, given, least);
  });
}

// The names are in the order of the enumerators.
template <class Enum>
CLI::Option* add_choice(CLI::App& app, const std::string& option, const Names& names,
                        const std::string& help, Enum& choice) {
  return add_value(app, option, joined(names, "|"), help, [=, &choice](const std::string& given) {
    choice = static_cast<Enum>(index_of("choice of " + option, given, names));
  });
}

void add_input(CLI::App& app, Invocation& invocation, const std::string& name,
               const std::string& help) {
  const auto take = [&invocation](const std::string& path) { invocation.inputs = {path}; };
  app.add_option_function<std::string>(name, take, help)->type_name("")->required();
}

CLI::Option* add_output(CLI::App& app, Invocation& invocation, const std::string& help) {
  return add_text(app, "-o,--output", "OUT", help, invocation.output);
}

void add_sabotage(CLI::App& app, Invocation& invocation) {
  Names names;
  std::string help = "Plant a classic compiler bug:";
  for (const Bug& bug : bugs()) {
    names.emplace_back(bug.name);
    help += fmt::format("\n{}: {}", bug.name, bug.description);
  }
  add_value(app, "--sabotage", "BUG", help, [names, &invocation](const std::string& name) {
    bugs()[index_of("bug", name, names)].plant(invocation.compile.steps);
    invocation.is_sabotaged = true;
  });
}

void add_compile_options(CLI::App& app, Invocation& invocation) {
  CompileOptions& options = invocation.compile;
  isel::Options& selection = options.selection;
  const auto take_passes = [&options](const std::string& list) {
    options.passes = list == "none" ? Names() : CLI::detail::split(list, ',');
    for (const std::string& name : options.passes) index_of("pass", name, pass_names());
  };
  const auto take_gc = [&options](const std::string& strategy) {
    index_of("strategy", strategy, {"statepoint-example", "coreclr"});
    options.gc = strategy;
  };

  app.option_defaults()->group("Compiling");
  add_value(app, "--passes", "A,B|none",
            "The passes, in order (default: rewrite-statepoints):\n" + joined(pass_names(), "\n"),
            take_passes);
  app.add_flag("-O", options.optimize, "Run forward-loads and infer-leaves before the rewrite");
  add_value(app, "--gc", "STRATEGY", "Mark every function `gc \"statepoint-example\"`, say",
            take_gc);
  add_choice(app, "--isel", {"dag", "fast"}, "The instruction selector (default: dag)",
             selection.selector);
  add_choice(app, "--spill-slots", {"fresh", "llvm", "home"},
             "How statepoints get their slots (default: home)", selection.slots);
  add_number(app, "--gc-registers", "Let N references per statepoint stay in registers", 0,
             selection.gc_registers);
  app.add_flag("--deopt-registers", selection.deopt_registers, "Let deopt values do so too");
  app.add_flag("--landing-pad-registers", selection.landing_pad_registers,
               "And references that a landing pad uses");
  app.add_flag("--verify", options.verify, "Check every stage's result");
  add_sabotage(app, invocation);
  app.add_flag("--stats", invocation.prints_statistics, "Print counts, and the time of each stage");
}

enum class Form : std::uint8_t { Text, Picture };

// Returns the list of stages, for the help.
std::string add_focus_options(CLI::App& app, Invocation& invocation, Form form) {
  std::vector<viz::Stage> stages(viz::stages().begin(), viz::stages().end());
  if (form == Form::Picture) {
    std::erase_if(stages, [](const viz::Stage& stage) { return !stage.draw; });
    stages.push_back(viz::heap_stage);
  }
  Names names;
  std::string list = "Stages:\n";
  for (const viz::Stage& stage : stages) {
    names.emplace_back(stage.name);
    list += fmt::format("  {:<13}{}\n", stage.name, stage.description);
  }
  add_value(app, "--stage", "STAGE", "One of the stages below",
            [names, form, &invocation](const std::string& name) {
              index_of(form == Form::Text ? "stage" : "picture of the stage", name, names);
              invocation.stage = name;
            })
      ->required(form == Form::Text);
  add_text(app, "--function", "NAME", "Only this function", invocation.function);
  add_text(app, "--block", "NAME", "Only this block", invocation.block);
  return list;
}

constexpr const char* source_help = "LLVM IR as text, or - for standard input";
constexpr const char* instead_help = "Write here instead of to standard output";

void add_stress(CLI::App& app, Invocation& invocation) {
  app.add_flag("--gc-stress")
      ->description("Collect at every allocation and poll; =N for every Nth")
      ->each([&invocation](const std::string& period) {
        invocation.stress = period == "true" ? 1 : number_from("--gc-stress", period, 1);
      });
}

void describe_run(CLI::App& app, Invocation& invocation) {
  add_input(app, invocation, "FILE", source_help);
  add_stress(app, invocation);
  app.add_flag("--gc-log", invocation.logs, "Narrate each collection on standard error");
  add_compile_options(app, invocation);
  app.footer(
      R"(Words after -- are the program's arguments. The exit status is the program's, or 3 if
it is stopped on a stale pointer.

Examples:
  rootwalk run --gc-stress --gc-log list.ll      Watch every object move
  rootwalk run --gc-stress --passes=none list.ll See what happens without statepoints
  rootwalk run trees.ll -- 8000                  Pass an argument)");
}

void describe_build(CLI::App& app, Invocation& invocation) {
  app.add_option("FILE", invocation.inputs, "LLVM IR as text, objects and archives")
      ->type_name("")
      ->required();
  add_output(app, invocation, "The file to make")->required();
  app.add_flag("-c", invocation.object_only, "Make an object file of one input, and don't link");
  add_compile_options(app, invocation);
  app.callback([&invocation] {
    if (invocation.object_only && invocation.inputs.size() > 1) {
      throw CLI::ValidationError("-c makes one object file, so it takes one input");
    }
  });
  app.footer(R"(Examples:
  rootwalk build list.ll -o list && ROOTWALK_GC_STRESS=1 ./list
  rootwalk build -c list.ll -o list.o
  rootwalk build main.ll from-llc.o -o program)");
}

void describe_opt(CLI::App& app, Invocation& invocation) {
  add_input(app, invocation, "FILE", source_help);
  add_output(app, invocation, instead_help);
  add_compile_options(app, invocation);
  app.footer(R"(Examples:
  rootwalk opt list.ll
  rootwalk opt list.ll --passes=place-safepoints,rewrite-statepoints
  rootwalk opt hand-written.ll --passes=verify-safepoints -o /dev/null)");
}

void describe_show(CLI::App& app, Invocation& invocation) {
  add_input(app, invocation, "FILE", source_help);
  add_output(app, invocation, instead_help);
  const std::string stages = add_focus_options(app, invocation, Form::Text);
  app.add_flag("--json", invocation.json, "Print JSON");
  add_compile_options(app, invocation);
  app.footer(stages + R"(
Examples:
  rootwalk show list.ll --stage=bases --function=largest
  rootwalk show list.ll --stage=asm --gc-registers=2)");
}

void check_viz_options(const Invocation& invocation) {
  const auto require = [](bool holds, const char* complaint) {
    if (!holds) throw CLI::ValidationError(complaint);
  };
  const std::string_view form = picture_form(invocation.output);
  const bool is_heap = invocation.stage == viz::heap_stage.name;
  const bool shapes_run =
      invocation.collection != 0 || invocation.stress != 0 || !invocation.program_arguments.empty();
  require(!is_heap || (form != "html" && form != "/"),
          "--stage=heap makes one picture; for the explorer, use --run");
  require(!invocation.records_run || form == "html" || is_heap,
          "--run needs an .html file; for a picture of a run, use --stage=heap");
  require(!shapes_run || invocation.records_run || is_heap,
          "--collection, --gc-stress and the program's arguments need --run or --stage=heap");
}

void describe_viz(CLI::App& app, Invocation& invocation) {
  add_input(app, invocation, "FILE", source_help);
  add_output(app, invocation,
             "The explorer (.html), a picture (.svg, .png, .pdf, .dot), or FOLDER/ for all")
      ->required()
      ->each([](const std::string& output) {
        if (!picture_form(output).empty()) return;
        throw CLI::ValidationError("the name must end in .html, .svg, .png, .pdf, .dot or /");
      });
  const std::string stages = add_focus_options(app, invocation, Form::Picture);
  add_number(app, "--page", "Which part of a picture that is too large for one", 1,
             invocation.page);
  app.add_flag("--run", invocation.records_run, "Add a run to the explorer, recorded under stress");
  add_stress(app, invocation);
  add_number(app, "--collection", "The collection to draw, or the first to record", 1,
             invocation.collection);
  app.callback([&invocation] { check_viz_options(invocation); });
  add_compile_options(app, invocation);
  app.footer(stages + R"(
Words after -- are the arguments of the program that is run.

Examples:
  rootwalk viz list.ll --run -o list.html
  rootwalk viz list.ll --stage=heap --collection=3 -o heap.svg
  rootwalk viz list.ll -o pictures/
  rootwalk viz list.ll --stage=dag --function=largest --block=loop -o dag.svg)");
}

void describe_explain(CLI::App& app, Invocation& invocation) {
  add_input(app, invocation, "FILE", source_help);
  add_output(app, invocation, instead_help);
  add_text(app, "--value", "NAME", "The value", invocation.value)->required();
  add_text(app, "--function", "NAME", "Only in this function", invocation.function);
  add_compile_options(app, invocation);
  app.footer(R"(Examples:
  rootwalk explain list.ll --function=largest --value=best
  rootwalk explain list.ll --value=rest --gc-registers=1)");
}

void describe_stackmap(CLI::App& app, Invocation& invocation) {
  add_input(app, invocation, "OBJECT", "An x86-64 ELF object, executable or shared library");
  add_output(app, invocation, instead_help);
  CLI::Option* json = app.add_flag("--json", invocation.json, "Print JSON");
  app.add_flag("--hex", invocation.hex, "Print each byte beside its meaning")->excludes(json);
  app.footer(R"(Examples:
  rootwalk build -c list.ll -o list.o && rootwalk stackmap list.o
  rootwalk stackmap --hex from-llc.o)");
}

void describe_init(CLI::App& app, Invocation& invocation) {
  add_text(app, "FOLDER", "", "Where to make it; no file there is ever replaced",
           invocation.workspace)
      ->required();
}

void add_workspace(CLI::App& app, Invocation& invocation) {
  add_text(app, "--workspace", "FOLDER", "Use this one, not the one around the current folder",
           invocation.workspace);
}

void describe_list(CLI::App& app, Invocation& invocation) {
  add_workspace(app, invocation);
  app.add_flag("--json", invocation.json, "Print JSON");
}

void describe_any_exercise(CLI::App& app, Invocation& invocation) {
  add_text(app, "NAME", "", "The exercise (default: the first that doesn't pass)",
           invocation.exercise);
  add_workspace(app, invocation);
}

void describe_one_exercise(CLI::App& app, Invocation& invocation) {
  add_text(app, "NAME", "", "The exercise", invocation.exercise)->required();
  add_workspace(app, invocation);
}

void describe_check(CLI::App& app, Invocation& invocation) {
  describe_any_exercise(app, invocation);
  app.add_flag("--all", invocation.all, "Grade every exercise")->excludes("NAME");
  CLI::Option* json = app.add_flag("--json", invocation.json, "Print JSON");
  app.add_flag("--junit", invocation.junit, "Print JUnit XML")->excludes(json);
  add_output(app, invocation, instead_help);
  app.footer(R"(The exit status is 0 only if all that is graded passes.

Examples:
  rootwalk learn check liveness
  rootwalk learn check --all --junit --workspace=handed-in/ada -o ada.xml)");
}

struct Command {
  const char* name;
  const char* summary;
  void (*describe)(CLI::App&, Invocation&);
  void (*perform)(ReportingCompiler&, const Invocation&);
};

constexpr Command commands[] = {
    {"run", "Compile in memory, and run main under a moving collector", describe_run, run_command},
    {"build", "Make an executable or an object file", describe_build, build_command},
    {"opt", "Print the IR after the passes", describe_opt, opt_command},
    {"show", "Print one stage of the compilation", describe_show, show_command},
    {"viz", "Draw the stages, or make a page to explore them in", describe_viz, viz_command},
    {"explain", "Tell one value's story in words", describe_explain, explain_command},
    {"stackmap", "Decode the stack maps of an ELF file", describe_stackmap, stackmap_command},
    {"learn", "Do the course's exercises", nullptr, nullptr},  // Has commands of its own:
};

constexpr Command learn_commands[] = {
    {"init", "Make a workspace, with a file for each exercise", describe_init, learn::init_command},
    {"list", "List the exercises, and how far each is", describe_list, learn::list_command},
    {"check", "Grade an answer", describe_check, learn::check_command},
    {"watch", "Grade each answer as it is saved", describe_any_exercise, learn::watch_command},
    {"hint", "Give one more hint", describe_any_exercise, learn::hint_command},
    {"solution", "Print our answer", describe_one_exercise, learn::solution_command},
    {"reset", "Start an exercise again, and keep a copy of the answer", describe_one_exercise,
     learn::reset_command},
};

std::string list_commands(std::span<const Command> among) {
  std::string text = "Commands:\n";
  for (const Command& command : among) {
    text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  }
  return text;
}

std::string learn_overview() {
  return "Exercises in which your code takes the place of a part of the compiler.\n\n"
         "Usage: rootwalk learn COMMAND [OPTIONS] [NAME]\n\n" +
         list_commands(learn_commands) + R"(
Examples:
  rootwalk learn init ~/course && cd ~/course && rootwalk learn watch
  rootwalk learn hint liveness
)";
}

std::string overview() {
  return "rootwalk compiles LLVM IR and shows how a moving garbage collector finds its roots.\n\n"
         "Usage: rootwalk COMMAND [OPTIONS] FILE\n\n" +
         list_commands(commands) + R"(
Examples:
  rootwalk run --gc-stress --gc-log list.ll
  rootwalk viz list.ll --run -o list.html

'rootwalk COMMAND --help' lists a command's options; 'rootwalk --version' prints the version.
)";
}

int complain(std::string_view problem, std::string_view program) {
  fmt::print(stderr, "rootwalk: error: {}\nTry '{} --help'.\n", problem, program);
  return bad_usage;
}

// Only the options of the command that is used are ever built, which keeps start-up short.
std::variant<Invocation, int> parse_options(std::string_view program, const Command& command,
                                            Names words) {
  Invocation invocation{.command = command.perform};
  if (command.perform == run_command || command.perform == viz_command) {
    const auto dashes = std::find(words.begin(), words.end(), "--");
    if (dashes != words.end()) invocation.program_arguments.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  CLI::App app(command.summary, fmt::format("{} {}", program, command.name));
  app.get_formatter()->column_width(34);
  command.describe(app, invocation);
  try {
    app.parse(Names(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return success;
  } catch (const CLI::ParseError& error) {
    return complain(error.what(), app.get_name());
  }
  return invocation;
}

std::variant<Invocation, int> parse_command(std::string_view program,
                                            std::span<const Command> among, std::string (*help)(),
                                            const Names& words) {
  if (words.empty()) {
    fmt::print(stderr, "{}", help());
    return bad_usage;
  }
  const std::string& first = words[0];
  if (first == "--help" || first == "-h" || first == "help" || first == "--version") {
    fmt::print("{}", first == "--version" ? "rootwalk " ROOTWALK_VERSION "\n" : help());
    return success;
  }
  const Names rest(words.begin() + 1, words.end());
  Names names;
  for (const Command& command : among) {
    names.emplace_back(command.name);
    if (first != command.name) continue;
    return command.perform ? parse_options(program, command, rest)
                           : parse_command("rootwalk learn", learn_commands, learn_overview, rest);
  }
  return complain(no_such("command", first, names), program);
}

}  // namespace

std::variant<Invocation, int> parse_command_line(int count, const char* const* words) {
  return parse_command("rootwalk", commands, overview,
                       Names(words + std::min(count, 1), words + count));
}

}  // namespace rootwalk::driver
