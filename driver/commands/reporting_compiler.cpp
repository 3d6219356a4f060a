#include "driver/commands/reporting_compiler.h"

#include <cstdio>
#include <utility>

#include "driver/system/files.h"
#include "driver/text/messages.h"
#include "pipeline/pipeline.h"

namespace rootwalk::driver {
namespace {

void print_message(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

const pipeline::Work& ReportingCompiler::compile(const Invocation& invocation,
                                                 const std::string& path, std::string bytes,
                                                 pipeline::Goal goal) {
  const std::string name = path == "-" ? "<stdin>" : path;
  work_ = std::make_unique<pipeline::Work>();
  work_->options = invocation.compile;
  work_->goal = goal;
  try {
    work_->source = std::make_shared<const Source>(name, std::move(bytes));
  } catch (const Error& error) {
    throw Error("'" + name + "': " + error.what());
  }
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
  const std::string& path = invocation.inputs.front();
  return compile(invocation, path, read_file(path), goal);
}

void ReportingCompiler::report(const Diagnostics& diagnostics) const {
  print_message(render_messages(source().get(), diagnostics));
}

void ReportingCompiler::note(std::string text) const {
  report({{.severity = Severity::Note, .text = std::move(text)}});
}

}  // namespace rootwalk::driver
