// What the commands share, and the short ones: `build`, `opt`, `show`, `explain` and `stackmap`.
#include "driver/commands.h"

#include <fmt/core.h>

#include <cstdio>
#include <stdexcept>
#include <utility>

#include "driver/clang.h"
#include "driver/link.h"
#include "ir/containers.h"
#include "ir/printer.h"
#include "system/files.h"
#include "system/messages.h"
#include "viz/records.h"
#include "viz/shown_function.h"
#include "viz/stages.h"
#include "viz/story.h"

namespace rootwalk::driver {

// ---- Compiling an input ----

namespace {

void print_message(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::string name_of_input(const std::string& path) { return path == "-" ? "<stdin>" : path; }

}  // namespace

void ReportingCompiler::read(const Invocation& invocation, const std::string& path,
                             std::string bytes) {
  work_ = std::make_shared<pipeline::Work>();
  work_->options = invocation.compile;
  refuse_cxx_file(path);
  std::string name = name_of_input(path);
  const Ancestry ancestry{.read = system::read_if_modest, .is_generated = is_c_file(path)};
  if (ancestry.is_generated) {
    const bool is_for_nvptx = invocation.compile.target == ir::Target::Nvptx64;
    std::vector<std::string> flags = invocation.clang_flags;
    if (is_for_nvptx) flags.insert(flags.begin(), {"--target=nvptx64-nvidia-cuda", "-march=sm_90"});
    Translation translation = translate_c(path, flags);
    print_message(translation.messages);
    if (!translation.failure.empty()) throw Error(translation.failure);
    bytes = std::move(translation.ir);
    name = fmt::format("<IR of {}>", path);  // No file holds it, but `opt --as-read` prints it.
    if (work_->options.gc.empty() && !is_for_nvptx) work_->options.gc = strategy_for_c;
  } else if (is_bitcode(bytes)) {
    bytes = disassemble(name, std::move(bytes));
    name = fmt::format("<IR of {}>", name);
  }
  try {
    work_->source = std::make_shared<const Source>(name, std::move(bytes), ancestry);
  } catch (const Error& error) {
    throw Error("'" + name + "': " + error.what());
  }
}

void ReportingCompiler::read(const Invocation& invocation) {
  const std::string& path = invocation.inputs.front();
  read(invocation, path, system::read_file(path));
}

const pipeline::Work& ReportingCompiler::compile_what_was_read(const Invocation& invocation,
                                                               pipeline::Goal goal) {
  work_->goal = goal;
  try {
    pipeline::compile(*work_);
  } catch (const Error&) {
    report(work_->warnings);
    throw;
  }
  report(work_->warnings);
  if (invocation.prints_statistics) print_message(pipeline::describe_statistics(*work_));
  return *work_;
}

const pipeline::Work& ReportingCompiler::compile(const Invocation& invocation,
                                                 pipeline::Goal goal) {
  read(invocation);
  return compile_what_was_read(invocation, goal);
}

void ReportingCompiler::report(const Diagnostics& diagnostics) const {
  print_message(system::render_messages(source().get(), diagnostics));
}

void ReportingCompiler::note(std::string text) const {
  report({{.severity = Severity::Note, .text = std::move(text)}});
}

// ---- What --function, --block and --value name ----

namespace {

// The name is spelled as in the IR. What is given may lack the sigil, the quotes, or both.
bool is_named(std::string_view name, char sigil, std::string_view given) {
  const auto fits = [&](std::string_view text) {
    return text == name || ir::spell_name(text) == name;
  };
  return fits(given) || (given.starts_with(sigil) && fits(given.substr(1)));
}

std::vector<viz::Focus> find_functions(const ir::Module& module, std::string_view wanted) {
  std::vector<viz::Focus> foci;
  std::vector<std::string> names;
  for (const ir::FunctionId id : module.functions.ids()) {
    if (!module.globals[module.functions[id].global].is_defined()) continue;
    names.push_back(function_name(module, id));
    if (wanted.empty() || is_named(ir::spell_name(names.back()), '@', wanted)) foci.push_back({id});
  }
  if (names.empty()) throw Error("there is nothing to show: the module defines no function");
  if (foci.empty()) throw Error(system::no_such("function", wanted, names));
  return foci;
}

struct NamedValue {
  ir::FunctionId function;
  ir::ValueId value;  // Of the input.
};

// The value of this name in each of the functions that has one. A name that a pass made, such as
// `%p.relocated`, stands for the value of the input that it came from. A name without its
// `%` also stands for the values of the source's variables of that name.
std::vector<NamedValue> find_values(const pipeline::Compilation& compilation,
                                    std::string_view function, std::string_view value) {
  std::vector<NamedValue> found;
  std::vector<std::string> names;
  for (const viz::Focus& focus : find_functions(compilation.module, function)) {
    const viz::ShownFunction shown(compilation, focus);
    std::vector<ir::ValueId> values;
    for (const ir::ValueId id : shown.function.values.ids()) {
      if (!shown.source(id) || shown.name(id).empty()) continue;
      names.push_back(shown.name(id).substr(1));
      if (!is_named(names.back(), '%', value)) continue;
      values.push_back(shown.source(id));
      break;
    }
    for (const auto& [name, held] : viz::values_by_variable(shown)) {
      names.push_back(name);
      if (name == value) values.insert(values.end(), held.begin(), held.end());
    }
    sort_unique(values);
    for (const ir::ValueId id : values) found.push_back({focus.function, id});
  }
  if (!found.empty()) return found;
  sort_unique(names);
  throw Error(system::no_such("value", value, names));
}

}  // namespace

const std::string& function_name(const ir::Module& module, ir::FunctionId function) {
  return module.globals[module.functions[function].global].name;
}

std::vector<viz::Focus> find_foci(const pipeline::Compilation& compilation,
                                  std::string_view function, std::string_view block) {
  std::vector<viz::Focus> functions = find_functions(compilation.module, function);
  if (block.empty()) return functions;

  std::vector<viz::Focus> blocks;
  std::vector<std::string> names;
  for (const viz::Focus& focus : functions) {
    for (const auto& [name, id] : viz::named_blocks(compilation, focus.function)) {
      if (is_named(name, '%', block)) blocks.push_back({focus.function, id});
      names.push_back(name);
    }
  }
  if (!blocks.empty()) return blocks;
  sort_unique(names);
  throw Error(system::no_such("block", block, names));
}

// ---- The commands that make a program ----

std::vector<std::string> arguments_for_main(const Invocation& invocation) {
  std::vector<std::string> arguments = invocation.program_arguments;
  arguments.insert(arguments.begin(), name_of_input(invocation.inputs.front()));
  return arguments;
}

void build_command(ReportingCompiler& compiler, const Invocation& invocation) {
  if (invocation.compile.target == ir::Target::Nvptx64) {
    system::write_file(invocation.output, compiler.compile(invocation, {}).result.ptx);
  } else if (invocation.object_only) {
    compiler.read(invocation);
    system::write_file(invocation.output, make_object(compiler, invocation));
  } else {
    const Program program(compiler, invocation, pipeline::Keep::Nothing);
    system::write_file(invocation.output, program.link().bytes, system::FileMode::Executable);
  }
}

// ---- The commands that print text ----

void opt_command(ReportingCompiler& compiler, const Invocation& invocation) {
  if (invocation.as_read) {
    compiler.read(invocation);
    system::write_file(invocation.output, compiler.source()->text());
    return;
  }
  const pipeline::Work& work = compiler.compile(invocation, {.last = pipeline::Phase::Passes});
  system::write_file(invocation.output, ir::print(work.result.module));
}

void show_command(ReportingCompiler& compiler, const Invocation& invocation) {
  const viz::Stage& stage = *viz::find_stage(invocation.stage);
  const pipeline::Work& work = compiler.compile(invocation, goal_for(stage));
  const auto foci = find_foci(work.result, invocation.function, invocation.block);
  system::write_file(invocation.output, invocation.json ? viz::json(work.result, stage, foci)
                                                        : viz::text(work.result, stage, foci));
}

void explain_command(ReportingCompiler& compiler, const Invocation& invocation) {
  const pipeline::Compilation& compilation =
      compiler.compile(invocation, {.keep = pipeline::Keep::Accounts}).result;
  viz::Storyteller teller(compilation);
  std::string text;
  for (const auto& [function, value] :
       find_values(compilation, invocation.function, invocation.value)) {
    text += text.empty() ? "" : "\n";
    text += teller.tell(function, value);
  }
  system::write_file(invocation.output, text);
}

void stackmap_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const std::string& path = invocation.inputs.front();
  const std::string bytes = system::read_file(path);
  stack_map::ElfFile file;
  try {
    file = stack_map::read_elf(system::as_bytes(bytes));
  } catch (const std::runtime_error& error) {
    throw Error(fmt::format("'{}': {}", path, error.what()));
  }
  const auto print = invocation.json  ? viz::stack_maps_as_json
                     : invocation.hex ? viz::stack_maps_as_hex
                                      : viz::stack_maps_as_text;
  system::write_file(invocation.output, print(file));
}

}  // namespace rootwalk::driver
