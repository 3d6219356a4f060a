#include "driver/learn/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "driver/learn/course/texts.h"
#include "driver/text/excerpt.h"
#include "driver/text/strings.h"
#include "ir/prose.h"

namespace rootwalk::driver::learn {
namespace {

constexpr std::size_t longest_problem = 120;  // In lines.
constexpr std::size_t longest_program = 80;

std::size_t count(std::span<const Verdict> verdicts, Status status) {
  return std::ranges::count(verdicts, status, &Verdict::status);
}

// With line numbers, and without what every program has.
std::string listing(std::string_view program) {
  std::string text;
  std::size_t number = 0;
  for (const std::string_view line :
       split(program.substr(0, start_of_supporting_code(program)), "\n")) {
    ++number;
    if (!line.empty() && !line.starts_with("declare ")) {
      text += fmt::format("{:3}  {}\n", number, line);
    }
  }
  return excerpt(text, longest_program, "  ");
}

std::string explain_failure(const Verdict& verdict, const Workspace::Evidence& evidence) {
  std::string text;
  if (!verdict.program.empty() && !verdict.exercise->is_ir()) {
    text += fmt::format("The smallest program that fails ({} passed before it):\n\n{}\n",
                        verdict.programs_passed, listing(verdict.program));
  }
  text += excerpt(verdict.problem, longest_problem, "") + '\n';
  if (!evidence.program.empty()) {
    text += fmt::format("Program: {}{}\n", evidence.program,
                        verdict.flags.empty() ? "" : fmt::format(", with {}", verdict.flags));
  }
  if (!evidence.picture.empty()) {
    text += fmt::format("Picture: {}, {}\n", evidence.picture, verdict.picture.caption);
  }
  return text;
}

std::string as_xml_text(std::string text) {
  text = replace_all(excerpt(text, longest_problem, ""), "&", "&amp;");
  return replace_all(replace_all(std::move(text), "<", "&lt;"), ">", "&gt;");
}

}  // namespace

std::string explain(const Verdict& verdict, const Workspace& workspace,
                    const Workspace::Evidence& evidence) {
  const Exercise& exercise = *verdict.exercise;
  const std::string hint = fmt::format("Stuck? rootwalk learn hint {}\n", exercise.name);
  switch (verdict.status) {
    case Status::Passing:
      return fmt::format(
          "{0}: PASSING{1}\nCompare it with ours: rootwalk learn solution {0}\n", exercise.name,
          exercise.is_ir() ? "" : fmt::format(", on {} programs", verdict.programs_passed));
    case Status::Failing:
      return fmt::format("{}: FAILING\n\n{}{}", exercise.name, explain_failure(verdict, evidence),
                         hint);
    case Status::NotStarted: break;
  }
  // How a program or a planted bug goes wrong is a clue. How an empty function does is not.
  const bool has_clue = exercise.is_ir() || is_hunt(exercise) || verdict.program.empty();
  return fmt::format(
      "{}: not started\n\n{}.\nRead chapter {}, then edit {}.\n\n{}{}", exercise.name,
      exercise.summary, exercise.chapter, workspace.path(exercise.file_name()),
      has_clue ? "As it stands:\n\n" + explain_failure(verdict, evidence) : "", hint);
}

std::string table_row(const Verdict& verdict) {
  const Exercise& exercise = *verdict.exercise;
  const std::string_view chapter_number = exercise.chapter.substr(0, exercise.chapter.find('-'));
  return fmt::format("{}  {:<20}{:<13}{}\n", chapter_number, exercise.name, name_of(verdict.status),
                     exercise.summary);
}

std::string table_totals(std::span<const Verdict> verdicts) {
  return fmt::format("\n{} passing, {} failing, {} not started\n", count(verdicts, Status::Passing),
                     count(verdicts, Status::Failing), count(verdicts, Status::NotStarted));
}

std::string as_json(std::span<const Verdict> verdicts) {
  auto list = nlohmann::ordered_json::array();
  for (const Verdict& verdict : verdicts) {
    const Exercise& exercise = *verdict.exercise;
    list.push_back({{"name", exercise.name},
                    {"status", name_of(verdict.status)},
                    {"chapter", exercise.chapter},
                    {"file", exercise.file_name()},
                    {"summary", exercise.summary}});
    if (!verdict.problem.empty()) {
      list.back()["problem"] = excerpt(verdict.problem, longest_problem, "");
    }
  }
  return list.dump(2) + '\n';
}

std::string as_junit(std::span<const Verdict> verdicts) {
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuite name=\"rootwalk\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
      verdicts.size(), count(verdicts, Status::Failing), count(verdicts, Status::NotStarted));
  for (const Verdict& verdict : verdicts) {
    text += fmt::format(R"(  <testcase classname="{}" name="{}">)", verdict.exercise->chapter,
                        verdict.exercise->name);
    if (verdict.status == Status::NotStarted) text += R"(<skipped message="not started"/>)";
    if (verdict.status == Status::Failing) {
      text +=
          fmt::format(R"(<failure message="failing">{}</failure>)", as_xml_text(verdict.problem));
    }
    text += "</testcase>\n";
  }
  return text + "</testsuite>\n";
}

}  // namespace rootwalk::driver::learn
