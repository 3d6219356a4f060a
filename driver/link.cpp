#include "driver/link.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>
#include <utility>

#include "emit/code_tables.h"
#include "emit/image.h"
#include "ir/containers.h"
#include "ir/debug_info.h"
#include "ir/prose.h"
#include "runtime/process.h"
#include "system/process.h"

namespace rootwalk::driver {
namespace {

constexpr std::uint32_t seconds_to_link = 600;

// The archive is found from where the tool is, so that an installed prefix can be moved.
std::string find_runtime() {
  std::error_code error;
  const auto folder = std::filesystem::canonical(runtime::executable_path(), error).parent_path();
  for (const char* place : {"runtime", ROOTWALK_LIBRARIES_FROM_TOOL}) {
    const auto archive = (folder / place / "librootwalk_runtime.a").lexically_normal();
    if (exists(archive, error)) return archive;
  }
  throw Error(
      fmt::format("cannot find the runtime, librootwalk_runtime.a, in '{0}/runtime' or "
                  "'{0}/" ROOTWALK_LIBRARIES_FROM_TOOL "'",
                  folder.string()));
}

// GNU's linkers say "undefined reference to `name'", and the others "undefined symbol: name".
std::vector<std::string> undefined_symbols(std::string_view complaint) {
  std::vector<std::string> names;
  for (const std::string_view lead : {"undefined reference to `", "undefined symbol: "}) {
    for (auto at = complaint.find(lead); at != complaint.npos; at = complaint.find(lead, at + 1)) {
      const std::string_view rest = complaint.substr(at + lead.size());
      names.emplace_back(rest.substr(0, rest.find_first_of("'\n")));
    }
  }
  sort_unique(names);
  return names;
}

Error explain_failure(const system::Outcome& outcome, bool is_for_run) {
  const char* no_main = is_for_run
                            ? "there is nothing to run: no input defines @main"
                            : "no input defines @main; to make an object file instead, add -c";
  if (outcome.timed_out) return Error("the linker did not finish in time");
  Diagnostics errors;
  for (const std::string& name : undefined_symbols(outcome.err)) {
    errors.push_back(
        {.text = name == "main"
                     ? no_main
                     : fmt::format("unresolved symbol @{}: it is not in the inputs, the runtime or "
                                   "the C library",
                                   name)});
  }
  if (!errors.empty()) return Error(std::move(errors));
  return Error("the linker failed:\n" +
               outcome.err.substr(0, outcome.err.find_last_not_of('\n') + 1));
}

// The words are the linker's inputs. Gives the executable's bytes.
std::string run_linker(std::span<const std::string> words, bool is_for_run) {
  const system::TemporaryFolder folder;
  // The linker's complaints are read, so they must not be translated.
  system::Process linker{.words = {system::cxx_compiler(), "-o", folder / "program"},
                         .environment = {"LC_ALL=C"},
                         .time_limit = seconds_to_link};
  linker.words.insert(linker.words.end(), words.begin(), words.end());

  std::optional<system::Outcome> outcome = system::run_process(linker);
  // Unless told otherwise, `llc` makes code that must be loaded at the address it is linked for.
  if (outcome && outcome->status != 0 && outcome->err.find("with -fPI") != std::string::npos) {
    linker.words.emplace_back("-no-pie");
    outcome = system::run_process(linker);
  }
  if (!outcome) {
    throw Error(fmt::format("cannot find 'c++', which links executables; install g++ or clang{}",
                            is_for_run ? "" : ", or add -c for an object file"));
  }
  if (outcome->status != 0) throw explain_failure(*outcome, is_for_run);
  return system::read_file(folder / "program");
}

constexpr std::string_view thin_archive = "!<thin>\n";

// An input is taken for what it holds, an object or an archive, whatever it is called.
bool is_for_the_linker(std::string_view bytes) {
  return bytes.starts_with("\177ELF") || bytes.starts_with("!<arch>\n") ||
         bytes.starts_with(thin_archive);
}

// A thin archive holds only the paths of its members, which start from the archive's own folder.
// After its first line come headers of 60 bytes. Only the tables have contents after their headers:
// `/` or `/SYM64/` has the symbols, and `//` the paths, each ending in "/\n".
std::vector<std::string> members_of_thin_archive(const std::string& path, std::string_view bytes) {
  constexpr std::size_t header_bytes = 60, name_bytes = 16, size_offset = 48, size_digits = 10;
  std::vector<std::string> members;
  for (std::size_t at = thin_archive.size(); at + header_bytes <= bytes.size();) {
    const std::string_view header = bytes.substr(at, header_bytes);
    const std::string_view name = header.substr(0, std::min(header.find(' '), name_bytes));
    std::uint32_t size = 0;
    if (name == "/" || name == "/SYM64/" || name == "//") {
      std::from_chars(&header[size_offset], &header[size_offset + size_digits], size);
    }
    if (name == "//") {
      for (const std::string_view member : split(bytes.substr(at + header_bytes, size), "/\n")) {
        members.push_back(std::filesystem::path(path).parent_path() / member);
      }
    }
    at += header_bytes + size + size % 2;
  }
  return members;
}

// The line table is made from the accounts of the emission, so those are kept only if there are
// lines to tell of.
const pipeline::Work& compile_for_object(ReportingCompiler& compiler, const Invocation& invocation,
                                         pipeline::Keep keep) {
  if (keep == pipeline::Keep::Nothing && !compiler.source()->debug_info().empty()) {
    keep = pipeline::Keep::Code;
  }
  return compiler.compile_what_was_read(invocation, {.keep = keep});
}

std::string object_of(const pipeline::Work& work, emit::Image image) {
  const pipeline::Compilation& compilation = work.result;
  const ir::Module& module = compilation.module;
  emit::add_value_format(work.options.values, image);
  if (!module.source->debug_info().empty()) {
    std::vector<emit::EmittedFunction> functions;
    for (const ir::FunctionId id : compilation.functions.ids()) {
      functions.push_back({&module.functions[id], &compilation.functions[id].emission});
    }
    emit::add_line_table(module, functions, image);
  }
  return emit::write_elf(image);
}

// An object with only the options that the runtime reads, for a program none of whose code is ours.
std::string object_of(const pipeline::CompileOptions& options) {
  emit::Image image;
  emit::add_value_format(options.values, image);
  if (options.is_generational()) emit::add_barrier_note(image, true);
  return emit::write_elf(image);
}

// The linker records these in the executable, and the system's loader searches them.
std::vector<std::filesystem::path> folders_of_libraries(const Invocation& invocation) {
  std::vector<std::filesystem::path> folders;
  for (const std::string& word : invocation.libraries) {
    if (word.starts_with("-L")) folders.push_back(std::filesystem::absolute(word.substr(2)));
  }
  for (const std::string& input : invocation.inputs) {
    if (input.find(".so") == input.npos) continue;
    folders.push_back(std::filesystem::absolute(input).parent_path());
  }
  return folders;
}

}  // namespace

std::string make_object(ReportingCompiler& compiler, const Invocation& invocation) {
  const pipeline::Work& work = compile_for_object(compiler, invocation, pipeline::Keep::Nothing);
  return object_of(work, work.result.image);
}

Program::Program(ReportingCompiler& compiler, const Invocation& invocation, pipeline::Keep keep)
    : invocation_(invocation), keep_(keep) {
  if (!is_for_run()) pipeline::require_linker();
  for (const std::string& path : invocation.inputs) {
    std::string bytes = system::read_file(path);
    if (bytes.starts_with(thin_archive)) {
      system::refuse_to_overwrite(invocation.output, members_of_thin_archive(path, bytes));
    }
    if (is_for_the_linker(bytes)) {
      inputs_.push_back({path, nullptr, path == "-" ? std::move(bytes) : ""});
      continue;
    }
    compiler.read(invocation, path, std::move(bytes));
    inputs_.push_back({path, compiler.work()});
  }

  // A thread that one module starts may run the code of any.
  const bool has_threads =
      inputs_.size() > 1 && std::ranges::any_of(inputs_, [](const Input& each) {
        return each.work && pipeline::starts_threads(each.work->source);
      });
  for (const Input& input : inputs_) {
    if (!input.work) continue;
    input.work->options.threads |= has_threads;
    compiler.return_to(input.work);
    const pipeline::Work& work = compile_for_object(compiler, invocation, keep);
    // The loader asks this of the modules that it runs without a linker.
    if (is_for_run() && (invocation.simulates || is_one_module())) continue;
    pipeline::require_runnable(work.result.module);
  }
}

bool Program::is_one_module() const {
  return invocation_.inputs.size() == 1 && inputs_[0].work && invocation_.libraries.empty() &&
         !pipeline::needs_linker(inputs_[0].work->result.module);
}

std::vector<const pipeline::Work*> Program::works_to_simulate() const {
  const auto refuse = [](const std::string& word) {
    throw Error(fmt::format(
        "unsupported: '{}' in the simulator, which runs only what rootwalk compiles from IR or C",
        word));
  };
  for (const std::string& word : invocation_.libraries) {
    if (word != "-lm" && word != "-lc") refuse(word);  // It has its own of these two.
  }
  std::vector<const pipeline::Work*> works;
  for (const Input& input : inputs_) {
    if (!input.work) refuse(input.path);
    works.push_back(input.work.get());
  }
  return works;
}

pipeline::Executable Program::link() const {
  const system::TemporaryFolder folder;
  pipeline::Executable executable;
  executable.steps = invocation_.compile.steps;
  // An absolute path can't be mistaken for an option.
  std::vector<std::string> words;
  const auto add_object = [&](const std::string& path, std::string_view bytes) {
    // The linker's complaints will show this name, so it recalls the input's.
    const std::string name = system::safe_file_name(path.substr(path.rfind('/') + 1));
    words.push_back(std::filesystem::absolute(folder / fmt::format("{}-{}.o", words.size(), name)));
    system::write_file(words.back(), bytes);
  };
  for (const auto& [path, work, bytes] : inputs_) {
    if (work) {
      emit::Image image = work->result.image;
      if (is_for_run()) executable.add_input(*work, image);
      add_object(path, object_of(*work, std::move(image)));
    } else if (path == "-") {
      add_object(path, bytes);
    } else {
      words.push_back(std::filesystem::absolute(path));
    }
  }
  const pipeline::CompileOptions& options = invocation_.compile;
  if (options.values != runtime::ValueFormat{} || options.is_generational()) {
    add_object("values", object_of(options));
  }

  words.insert(words.end(), invocation_.libraries.begin(), invocation_.libraries.end());
  const std::string runtime = find_runtime();
  system::refuse_to_overwrite(invocation_.output, {&runtime, 1});
  words.insert(words.end(), {runtime, "-lm"});
  if (is_for_run()) {
    for (const std::filesystem::path& place : folders_of_libraries(invocation_)) {
      words.insert(words.end(), {"-Xlinker", "-rpath", "-Xlinker", place});
    }
    words.push_back(std::filesystem::absolute(folder / "last.s"));
    system::write_file(words.back(), pipeline::Executable::last_input());
  }
  executable.bytes = run_linker(words, is_for_run());
  return executable;
}

}  // namespace rootwalk::driver
