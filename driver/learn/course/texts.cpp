#include "driver/learn/course/texts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <utility>

#include "driver/learn/course/edit.h"
#include "driver/learn/course/material.h"
#include "ir/prose.h"

namespace rootwalk::driver::learn {
namespace {

constexpr std::string_view paragraph_break = "\n\n";

std::string own_path(const Exercise& exercise, std::string_view file) {
  return fmt::format("tutorials/exercises/{}/{}", exercise.name, file);
}

std::string without_comments_and_spaces(std::string_view text, std::string_view comment_start) {
  std::string code;
  for (const std::string_view line : split(text, "\n")) {
    for (const char c : line.substr(0, line.find(comment_start))) {
      if (!std::isspace(static_cast<unsigned char>(c))) code += c;
    }
  }
  return code;
}

// This is 64-bit FNV-1a. Its results are stored, so it must never change.
std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001B3;
  return hash;
}

}  // namespace

std::size_t start_of_supporting_code(std::string_view program) {
  // The same characters in the middle of another comment don't count.
  for (const std::string_view line : split(program, "\n")) {
    const std::size_t mark = line.find(supporting_code);
    if (mark != line.npos && mark == line.find(';')) return line.data() - program.data() + mark;
  }
  return std::string_view::npos;
}

bool is_hunt(const Exercise& exercise) {
  return !materials(own_path(exercise, "bug.edit")).empty();
}

std::string starting_text(const Exercise& exercise) {
  if (exercise.is_ir()) return material(own_path(exercise, "start.ll"));
  if (!is_hunt(exercise)) return material(own_path(exercise, "start.cpp"));
  const std::string bug = material(own_path(exercise, "bug.edit"));
  const std::string_view task = split(bug, paragraph_break).front();
  return fmt::format("{}\n\n{}", task, apply_edit(solution_text(exercise), bug));
}

std::string solution_text(const Exercise& exercise) {
  if (!exercise.is_ir()) return material(fmt::format("{}.cpp", exercise.step.source));
  return apply_edit(starting_text(exercise), material(own_path(exercise, "solution.edit")));
}

std::vector<std::string> hints(const Exercise& exercise) {
  const std::string text = material(own_path(exercise, "hints.txt"));
  const std::vector<std::string_view> paragraphs = split(text, paragraph_break);
  return {paragraphs.begin(), paragraphs.end()};
}

std::vector<std::string> course_programs() {
  std::vector<Material> files = materials("tutorials/exercises/programs/");
  std::ranges::sort(files, {},
                    [](const Material& file) { return std::pair(file.text.size(), file.path); });
  const std::string support = material("tutorials/exercises/support.ll");
  std::vector<std::string> programs;
  programs.reserve(files.size());
  for (const Material& file : files) programs.push_back(fmt::format("{}\n{}", file.text, support));
  return programs;
}

std::string fingerprint(const Exercise& exercise, std::string_view answer) {
  const std::string code = without_comments_and_spaces(answer, exercise.is_ir() ? ";" : "//");
  return fmt::format("{:016x} {}\n", stable_hash(code), exercise.name);
}

bool is_untouched(const Exercise& exercise, std::string_view answer) {
  const std::string line = fingerprint(exercise, answer);
  return line == fingerprint(exercise, starting_text(exercise)) ||
         material(fingerprints_path).find(line) != std::string::npos;
}

}  // namespace rootwalk::driver::learn
