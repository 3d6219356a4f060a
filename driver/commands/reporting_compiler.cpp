#include "driver/commands/reporting_compiler.h"

#include <cstdio>
#include <utility>

#include "driver/statistics.h"
#include "driver/system/files.h"
#include "driver/text/messages.h"

namespace rootwalk::driver {
namespace {

void print_message(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

const Work& ReportingCompiler::compile(const Invocation& invocation, const std::string& path,
                                       std::string bytes, Goal goal) {
  const std::string name = path == "-" ? "<stdin>" : path;
  work_ = std::make_unique<Work>();
  work_->options = invocation.compile;
  work_->goal = goal;
  try {
    work_->source = std::make_shared<const Source>(name, std::move(bytes));
  } catch (const Error& error) {
    throw Error("'" + name + "': " + error.what());
  }
  try {
    driver::compile(*work_);
  } catch (const Error&) {
    report(work_->warnings);
    throw;
  }
  report(work_->warnings);
  if (invocation.prints_statistics) print_message(describe_statistics(*work_));
  return *work_;
}

const Work& ReportingCompiler::compile(const Invocation& invocation, Goal goal) {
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
