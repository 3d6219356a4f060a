// The exercises: what each asks for, how an answer is put to work, and the texts that go with it.
//
// An answer is one file. In C++ it defines a step, which takes the place of ours in the pipeline,
// and its solution is our own source of that step. A *hunt* is such an exercise that starts from
// our source with a bug planted in it. In IR an answer is a part of a program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "course/drills/drill.h"
#include "pipeline/pipeline.h"

namespace rootwalk::course {

// ---- The table ----

struct Step {
  std::string_view source;    // Its header and source file, without `.h` or `.cpp`.
  std::string_view function;  // In namespace rootwalk::steps.
  // Puts the learner's in its place. Null if the step is no part of the pipeline.
  void (*plant)(pipeline::Steps&, void* function) = nullptr;
};

// One way to compile a program.
struct Mode {
  std::string_view flags;  // What a learner types to get these options.
  pipeline::CompileOptions options;
};

struct Grading {
  std::string_view stage;           // The stage that is drawn when an answer fails.
  std::vector<Mode> modes{Mode{}};  // Each program is tried in each; with none, no program is.
  Judge judge = nullptr;            // For an answer in IR. A step has its StepChecks.
};

struct Exercise {
  std::string_view name;
  std::string_view chapter;
  std::string_view summary;
  Step step;  // Empty for an exercise in IR.
  Grading grading;
  bool is_optional = false;  // A warm-up, which the course never asks for.

  bool is_ir() const { return step.source.empty(); }
  std::string file_name() const { return std::string(name) + (is_ir() ? ".ll" : ".cpp"); }
};

std::span<const Exercise> exercises();  // In the order of the chapters.

// By its name or its file's. Throws, with the near matches, if there is none.
const Exercise& find_exercise(std::string_view name);

// ---- The course's files ----

// A file of tutorials/exercises/, or the header or source of a step. The build copies these into
// the tool. So the tool needs no checkout, and an answer is always compiled against the headers of
// the very tool that will load it.
struct Material {
  std::string_view path;  // From the project's root.
  std::string_view text;
};

std::span<const Material> all_material();  // By path. Defined by material.cmake.

std::string material(std::string_view path);  // Throws if there is no such file.

// What an answer may include: the steps' headers, and those that go with them.
std::vector<Material> public_headers();

// An *edit* is how the course stores a planted bug or a solution, as a change to another file:
//
//     - a run of lines, whose text must occur once in the file
//     + the lines that replace them, if any
//
// An edit may list several changes, and lines that start with neither sign are ignored. Throws if a
// change doesn't fit the text.
std::string apply_edit(std::string text, std::string_view edit);

// ---- The texts that are made of those files ----

// In an exercise's IR and in the course's programs, a line that starts like this divides the code
// to be read, above it, from the helpers and the `main` below it.
inline constexpr std::string_view supporting_code = "; ---- ";

// Where that line starts; `npos` if there is none.
std::size_t start_of_supporting_code(std::string_view program);

bool is_hunt(const Exercise& exercise);

std::string starting_text(const Exercise& exercise);
std::string solution_text(const Exercise& exercise);
std::vector<std::string> hints(const Exercise& exercise);  // Each gives more away than the last.

std::vector<std::string> course_programs();  // From the smallest up.

// Adds those functions of support.ll, such as `@box` and the poll, that the program lacks.
std::string with_support(std::string_view program);

// An answer that is still its starting file counts as not started. But a workspace outlives the
// tool that made it, and starting files change: a hunt's does whenever its step is edited. So this
// file lists a fingerprint of every starting file that a workspace may hold.
inline constexpr std::string_view fingerprints_path =
    "tutorials/exercises/history/fingerprints.txt";

std::uint64_t stable_hash(std::string_view text);  // It is stored, so it must never change.

// A line of that list. Comments and spaces make no difference to it.
std::string fingerprint(const Exercise& exercise, std::string_view answer);

// Whether the answer is a starting file, of this version of the tool or of an earlier one.
bool is_untouched(const Exercise& exercise, std::string_view answer);

}  // namespace rootwalk::course
