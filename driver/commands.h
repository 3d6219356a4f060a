// The tool's commands, and what they share.
//
// The command line is parsed into an Invocation, which names one of the commands below. A command
// returns if it succeeds, and throws an Error if it doesn't.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pipeline/pipeline.h"
#include "runtime/platform.h"

namespace rootwalk::viz {
struct Focus;
}  // namespace rootwalk::viz

namespace rootwalk::driver {

// Exit statuses. A run passes on the program's, or one of runtime::StopStatus.
inline constexpr int success = 0;
inline constexpr int bad_input = 1;
inline constexpr int bad_usage = 2;

class ReportingCompiler;

// What the command line asks for, as plain data.
struct Invocation {
  void (*command)(ReportingCompiler&, const Invocation&) = nullptr;
  std::vector<std::string> inputs;
  std::vector<std::string> libraries;  // The -l and -L, as the linker takes them.
  std::string output = "-";

  pipeline::CompileOptions compile;
  bool is_sabotaged = false;
  std::vector<std::string> step_files;
  bool has_step_of_runtime = false;  // Among those.
  bool prints_statistics = false;

  // For an input in C: its -I, -D and --clang-flag, as clang takes them.
  std::vector<std::string> clang_flags;

  // The options that were given, for commands that we suggest: `--gc-registers=2`, `'-DNAME=a b'`.
  // Each is quoted for a shell already.
  std::vector<std::string> compile_words;  // Those that every command that compiles takes.
  std::vector<std::string> clang_words;    // But these apart, which need an input in C.
  std::vector<std::string> run_words;      // Those that shape a run, such as `--gc-stress=3`.

  // run, and a run that viz records
  std::vector<std::string> program_arguments;
  std::uint64_t stress = 0;
  bool has_no_guard = false;
  bool logs = false;
  bool is_strict = false;
  bool simulates = !runtime::can_run_natively;
  std::optional<std::uint32_t> million_instructions;

  // build
  bool object_only = false;

  // opt
  bool as_read = false;

  // show and viz; each may be empty
  std::string stage;
  std::string function;
  std::string block;
  std::uint32_t page = 0;  // 0 if not given.

  // viz
  bool records_run = false;
  std::uint32_t collection = 0;  // 0 if not given.

  // explain
  std::string value;

  // show, check and stackmap
  bool json = false;
  bool hex = false;

  // learn, which also takes `json`; any may be empty
  std::string workspace;  // For `mark`, the folder of hand-ins.
  std::vector<std::string> exercises;
  std::string programs;
  std::optional<std::uint32_t> seed;
  bool all = false;
  bool junit = false;

  // Whether a step of the pipeline is not ours, and so may be wrong.
  bool has_foreign_step() const { return is_sabotaged || !step_files.empty(); }
};

// The pipeline as a command uses it: it reads the input, compiles it, and prints the messages. It
// outlives the command, so that an Error can still quote the source that it is about.
class ReportingCompiler {
 public:
  // Takes an input's bytes. If it is C or bitcode, has clang or llvm-dis make text of it.
  void read(const Invocation& invocation, const std::string& path, std::string bytes);
  void read(const Invocation& invocation);  // A command's one input.

  // Compiles what was read, and prints the warnings and any statistics. The result lasts until the
  // next input is read.
  const pipeline::Work& compile_what_was_read(const Invocation& invocation, pipeline::Goal goal);
  // Reads and compiles a command's one input.
  const pipeline::Work& compile(const Invocation& invocation, pipeline::Goal goal);

  // For a caller that needs it after that.
  std::shared_ptr<pipeline::Work> work() const { return work_; }
  // Goes back to an input that was read earlier.
  void return_to(std::shared_ptr<pipeline::Work> work) { work_ = std::move(work); }

  // The IR last read, or null if there is none.
  std::shared_ptr<const Source> source() const { return work_ ? work_->source : nullptr; }
  // The options for that IR: the invocation's, and any that the input implies.
  const pipeline::CompileOptions& options() const { return work_->options; }

  // Prints each message, against the file last compiled if it has a position.
  void report(const Diagnostics& diagnostics) const;
  void note(std::string text) const;

 private:
  std::shared_ptr<pipeline::Work> work_;
};

// Compiles each --step, and puts it into the invocation's pipeline.
void plant_steps(const ReportingCompiler& compiler, Invocation& invocation);

[[noreturn]] void run_command(ReportingCompiler& compiler, const Invocation& invocation);
void build_command(ReportingCompiler& compiler, const Invocation& invocation);
// Exits with `bad_input` if it finds anything.
void check_command(ReportingCompiler& compiler, const Invocation& invocation);
void opt_command(ReportingCompiler& compiler, const Invocation& invocation);
void show_command(ReportingCompiler& compiler, const Invocation& invocation);
void viz_command(ReportingCompiler& compiler, const Invocation& invocation);
void explain_command(ReportingCompiler& compiler, const Invocation& invocation);
void stackmap_command(ReportingCompiler& compiler, const Invocation& invocation);

// The commands of `rootwalk learn`.
void init_command(ReportingCompiler& compiler, const Invocation& invocation);
void list_command(ReportingCompiler& compiler, const Invocation& invocation);
// Exits with `bad_input` unless all that it grades passes.
void grade_command(ReportingCompiler& compiler, const Invocation& invocation);
void mark_command(ReportingCompiler& compiler, const Invocation& invocation);
[[noreturn]] void watch_command(ReportingCompiler& compiler, const Invocation& invocation);
void hint_command(ReportingCompiler& compiler, const Invocation& invocation);
void solution_command(ReportingCompiler& compiler, const Invocation& invocation);
void reset_command(ReportingCompiler& compiler, const Invocation& invocation);

// What `viz` makes of an output's name: `dot`, `svg`, `png`, `pdf`, `html`, `/` for a folder, or ""
// if it is none of these.
std::string_view picture_form(std::string_view output);

// The functions, or their blocks, that --function and --block name. An empty name fits all, and a
// name may have its `@` or `%` and its quotes. If nothing fits, throws an Error with near matches.
std::vector<viz::Focus> find_foci(const pipeline::Compilation& compilation,
                                  std::string_view function, std::string_view block);

const std::string& function_name(const ir::Module& module, ir::FunctionId function);

// What `main` is given: the first input's name, and then the words after `--`.
std::vector<std::string> arguments_for_main(const Invocation& invocation);

}  // namespace rootwalk::driver
