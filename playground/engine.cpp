// The engine: the tool as the playground's workers call it, with JSON in place of a command line.
//
//     {"job": "compile", "name": "list.ll", "text": "define ...", "options": ["--gc-registers=2"]}
//
// is answered with the messages and the explorer's data. script/jobs.js describes every job. No job
// leaves anything behind for the next, so a worker can be replaced at any moment.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "course/grader.h"
#include "driver/command_line.h"
#include "driver/recorder.h"
#include "ir/prose.h"
#include "playground/child.h"
#include "system/messages.h"
#include "viz/explorer/page.h"
#include "viz/text.h"

namespace rootwalk::playground {
namespace {

using Json = nlohmann::json;
using driver::Invocation;
using driver::Option;
using driver::Takes;

// A visitor is waiting, so an endless loop is ended much sooner than the tool would end it.
constexpr std::uint32_t million_instructions_allowed = 50;

// ---- Options ----

// The tool's own, less those for other inputs than IR and for a terminal.
driver::Options offered_options(Invocation& invocation) {
  driver::Options options = compile_options(invocation);
  std::erase_if(options, [&](const Option& option) {
    return option.is_for_clang || option.flag == &invocation.prints_statistics;
  });
  for (Option& option : recording_options(invocation)) options.push_back(std::move(option));
  return options;
}

// Returns false if the word is not this option.
bool take_word(const Option& option, const std::string& word) {
  if (option.is_flag() && word == option.name) {
    option.flag ? void(*option.flag = true) : option.take("true");
    return true;
  }
  const std::string lead = std::string(option.name) + option.joint();
  if (option.takes == Takes::Nothing || !word.starts_with(lead)) return false;
  option.take(word.substr(lead.size()));
  return true;
}

Invocation read_options(const std::vector<std::string>& words) {
  Invocation invocation;
  const driver::Options options = offered_options(invocation);
  for (const std::string& word : words) {
    const auto option =
        std::ranges::find_if(options, [&](const Option& each) { return take_word(each, word); });
    if (option == options.end()) throw Error(fmt::format("there is no option '{}' here", word));
    // Not every command that the explorer suggests would take these.
    if (option->name == "--collection" || option->name == "--max-instructions") continue;
    (option->shapes_run ? invocation.run_words : invocation.compile_words)
        .push_back(system::shell_word(word));
  }
  return invocation;
}

// ---- Messages ----

// The editor counts in UTF-16, which takes two units for what takes four bytes in UTF-8.
Json place_of(const Source& source, Position position) {
  const std::string_view before = std::string_view(source.text()).substr(0, position.index);
  std::uint32_t column = 0;
  for (const unsigned char byte : before.substr(before.rfind('\n') + 1)) {
    column += byte >= 0xf0 ? 2 : (byte & 0xc0) != 0x80;
  }
  return {{"line", source.locate(position).line}, {"column", column}};
}

Json messages_of(const Source* source, const Diagnostics& diagnostics) {
  Json messages = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) {
    Json places = Json::array();
    if (source && diagnostic.position) {
      places.push_back(place_of(*source, diagnostic.position));
      for (const Position repeat : diagnostic.repeats) places.push_back(place_of(*source, repeat));
    }
    std::string text = viz::printable(diagnostic.text);
    if (diagnostic.warning != Warning::None) {
      text += fmt::format(" [-W{}]", name_of(diagnostic.warning));
    }
    messages.push_back({{"severity", name_of(diagnostic.severity)},
                        {"text", std::move(text)},
                        {"places", std::move(places)}});
  }
  return messages;
}

// ---- The jobs ----

void compile_request(const Json& request, const Invocation& invocation, pipeline::Work& work) {
  work.source = std::make_shared<const Source>(request.at("name"), request.at("text"));
  work.options = invocation.compile;
  work.goal = {.keep = pipeline::Keep::Everything};
  compile(work);
}

std::string page_of(const pipeline::Work& work, const Invocation& invocation) {
  const ir::Module& module = work.result.module;
  std::vector<viz::Focus> foci;
  for (const ir::FunctionId id : module.functions.ids()) {
    if (module.globals[module.functions[id].global].is_defined()) foci.push_back({id});
  }
  if (foci.empty()) throw Error("there is nothing to show: the module defines no function");

  viz::CommandWords words{.path = work.source->path(), .is_no_file = true};
  words.input = system::shell_word((words.path.starts_with('-') ? "./" : "") + words.path);
  for (const std::string& word : invocation.compile_words) append(words.input, word, " ");
  words.program = words.input;
  if (invocation.stress == 0) words.run = "--gc-stress";
  for (const std::string& word : invocation.run_words) append(words.run, word, " ");
  return viz::page_data(work.result, {.foci = foci, .words = words});
}

Json compile_job(const Json& request) {
  pipeline::Work work;
  Json page;
  Diagnostics errors;
  try {
    const Invocation invocation = read_options(request.at("options"));
    compile_request(request, invocation, work);
    page = page_of(work, invocation);
  } catch (const Error& error) {
    errors = error.diagnostics();
  } catch (const driver::BadUsage& error) {
    errors = Error(error.what()).diagnostics();
  }
  errors.insert(errors.end(), work.warnings.begin(), work.warnings.end());
  return {{"page", std::move(page)}, {"messages", messages_of(work.source.get(), errors)}};
}

Json run_job(const Json& request) {
  const Invocation invocation = read_options(request.at("options"));
  pipeline::Work work;
  compile_request(request, invocation, work);
  runtime::default_million_instructions =
      invocation.million_instructions.value_or(million_instructions_allowed);
  return viz::as_json(record_run(
      work, invocation, [&](const auto& options, const auto& observe, const auto& watch) {
        pipeline::run_program(
            work, {&work.source->path(), 1}, options,
            [&](const runtime::Event& event, const pipeline::SourceTerms& terms) {
              observe(event, terms);
              end_child_if_late();
            },
            watch);
      }));
}

Json grade_job(const Json& request) {
  const std::string name = request.at("exercise");
  const course::Verdict verdict = grade_ir(course::find_exercise(name), request.at("text"));
  return {{"status", name_of(verdict.status)}, {"problem", verdict.problem}};
}

Json json_of(const Option& option) {
  Json choices = Json::array();
  for (const auto& [name, description] : option.choices) {
    choices.push_back({{"name", name}, {"description", description}});
  }
  return {{"name", option.name},
          {"joint", option.joint()},
          {"help", option.help},
          {"placeholder", option.placeholder},
          {"is_flag", option.takes == Takes::Nothing},
          {"is_one_choice", option.takes == Takes::Choice && !option.repeats},
          {"repeats", option.repeats},
          {"choices", std::move(choices)}};
}

// What the menus hold. The build asks for this, so that the page can show them at once.
Json tables_job() {
  Json tables = {{"palette", viz::palette_styles()},
                 {"emptyRun", Json::parse(viz::as_json(viz::Recording{}))}};
  Invocation unused;
  for (const Option& option : offered_options(unused)) tables["options"].push_back(json_of(option));
  for (const course::Exercise& exercise : course::exercises()) {
    if (!exercise.is_ir()) continue;
    tables["exercises"].push_back({{"name", exercise.name},
                                   {"chapter", exercise.chapter},
                                   {"summary", exercise.summary},
                                   {"options", exercise.grading.modes.front().flags},
                                   {"text", starting_text(exercise)},
                                   {"hints", hints(exercise)},
                                   {"solution", solution_text(exercise)}});
  }
  return tables;
}

Json perform(const Json& request) {
  runtime::default_million_instructions = million_instructions_allowed;
  const std::string job = request.at("job");
  if (job == "compile") return compile_job(request);
  if (job == "run") return run_job(request);
  if (job == "grade") return grade_job(request);
  if (job == "compact") return viz::compact_svg(request.at("svg").get<std::string>());
  if (job == "tables") return tables_job();
  throw Error(fmt::format("there is no job '{}'", job));
}

}  // namespace

// Gives `{"result": ...}`, or `{"failure": "why"}`. The text lasts until the next call.
extern "C" const char* answer(const char* request) {
  Json reply;
  try {
    reply = {{"result", perform(Json::parse(request))}};
  } catch (const std::bad_alloc&) {
    reply = {{"failure", "it ran out of memory"}};
  } catch (const std::exception& error) {
    reply = {{"failure", error.what()}};
  }
  static std::string text;
  text = reply.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  return text.c_str();
}

}  // namespace rootwalk::playground
