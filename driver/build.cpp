// `rootwalk build`: an object file, or an executable made of several inputs and the runtime.
//
// For an executable, each input in IR or C becomes an object in a temporary folder, and the
// system's C++ compiler links them all with the runtime's archive.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>
#include <utility>

#include "driver/commands.h"
#include "emit/code_tables.h"
#include "emit/image.h"
#include "ir/containers.h"
#include "ir/debug_info.h"
#include "ir/prose.h"
#include "pipeline/run.h"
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

Error explain_failure(const system::Outcome& outcome) {
  if (outcome.timed_out) return Error("the linker did not finish in time");
  Diagnostics errors;
  for (const std::string& name : undefined_symbols(outcome.err)) {
    errors.push_back(
        {.text = name == "main"
                     ? "no input defines @main; to make an object file instead, add -c"
                     : fmt::format("unresolved symbol @{}: it is not in the inputs, the runtime or "
                                   "the C library",
                                   name)});
  }
  if (!errors.empty()) return Error(std::move(errors));
  return Error("the linker failed:\n" +
               outcome.err.substr(0, outcome.err.find_last_not_of('\n') + 1));
}

// Writes nothing unless the link succeeds.
void link_executable(std::span<const std::string> objects, const std::string& output) {
  const system::TemporaryFolder folder;
  // The linker's complaints are read, so they must not be translated.
  system::Process linker{.words = {system::cxx_compiler(), "-o", folder / "program"},
                         .environment = {"LC_ALL=C"},
                         .time_limit = seconds_to_link};
  // An absolute path can't be mistaken for an option.
  for (const std::string& object : objects) {
    linker.words.push_back(std::filesystem::absolute(object));
  }
  const std::string runtime = find_runtime();
  system::refuse_to_overwrite(output, {&runtime, 1});
  linker.words.insert(linker.words.end(), {runtime, "-lm"});

  std::optional<system::Outcome> outcome = system::run_process(linker);
  // Unless told otherwise, `llc` makes code that must be loaded at the address it is linked for.
  if (outcome && outcome->status != 0 && outcome->err.find("with -fPI") != std::string::npos) {
    linker.words.emplace_back("-no-pie");
    outcome = system::run_process(linker);
  }
  if (!outcome) {
    throw Error(
        "cannot find 'c++', which links executables; install g++ or clang, or add -c for an "
        "object file");
  }
  if (outcome->status != 0) throw explain_failure(*outcome);
  system::write_file(output, system::read_file(folder / "program"), system::FileMode::Executable);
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
const pipeline::Work& compile_for_object(ReportingCompiler& compiler,
                                         const Invocation& invocation) {
  const bool has_lines = !compiler.source()->debug_info().empty();
  return compiler.compile_what_was_read(
      invocation, {.keep = has_lines ? pipeline::Keep::Code : pipeline::Keep::Nothing});
}

std::string object_of(const pipeline::Compilation& compilation) {
  const ir::Module& module = compilation.module;
  if (module.source->debug_info().empty()) return emit::write_elf(compilation.image);
  std::vector<emit::EmittedFunction> functions;
  for (const ir::FunctionId id : compilation.functions.ids()) {
    functions.push_back({&module.functions[id], &compilation.functions[id].emission});
  }
  emit::Image image = compilation.image;
  emit::add_line_table(module, functions, image);
  return emit::write_elf(image);
}

void build_executable(ReportingCompiler& compiler, const Invocation& invocation) {
  pipeline::require_runnable_host();
  const system::TemporaryFolder folder;
  std::vector<std::string> objects;
  for (const std::string& input : invocation.inputs) {
    std::string bytes = system::read_file(input);
    if (bytes.starts_with(thin_archive)) {
      system::refuse_to_overwrite(invocation.output, members_of_thin_archive(input, bytes));
    }
    const bool is_compiled = is_for_the_linker(bytes);
    if (is_compiled && input != "-") {
      objects.push_back(input);
      continue;
    }
    if (!is_compiled) {
      compiler.read(invocation, input, std::move(bytes));
      const pipeline::Work& work = compile_for_object(compiler, invocation);
      pipeline::require_runnable(work.result.module);
      bytes = object_of(work.result);
    }
    // The linker's complaints will show this name, so it recalls the input's.
    const std::string name = system::safe_file_name(input.substr(input.rfind('/') + 1));
    objects.push_back(folder / fmt::format("{}-{}.o", objects.size(), name));
    system::write_file(objects.back(), bytes);
  }
  link_executable(objects, invocation.output);
}

}  // namespace

void build_command(ReportingCompiler& compiler, const Invocation& invocation) {
  if (invocation.object_only) {
    compiler.read(invocation);
    system::write_file(invocation.output,
                       object_of(compile_for_object(compiler, invocation).result));
  } else {
    build_executable(compiler, invocation);
  }
}

}  // namespace rootwalk::driver
