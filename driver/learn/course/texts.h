// The texts of the course, put together from its material: each exercise's starting file, solution
// and hints, and the programs that answers are tried on.
//
// The solution to an exercise in C++ is our own source of the step. A *hunt* is such an exercise
// that starts from that source, with a bug planted in it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "driver/learn/course/course.h"

namespace rootwalk::driver::learn {

// In an exercise's IR, and in the course's programs, this starts the line after which the code is
// only there to support what comes before.
inline constexpr std::string_view supporting_code = "; ---- ";

// Where that line starts; `npos` if there is none.
std::size_t start_of_supporting_code(std::string_view program);

bool is_hunt(const Exercise& exercise);

std::string starting_text(const Exercise& exercise);
std::string solution_text(const Exercise& exercise);
std::vector<std::string> hints(const Exercise& exercise);  // Each gives more away than the last.

std::vector<std::string> course_programs();  // From the smallest up.

// A workspace outlives the tool that made it, and starting files change: a hunt's does whenever its
// step is edited. So this file lists the fingerprint of every starting file there has ever been.
inline constexpr std::string_view fingerprints_path =
    "tutorials/exercises/history/fingerprints.txt";

// A line of that list. Comments and spaces make no difference to it.
std::string fingerprint(const Exercise& exercise, std::string_view answer);

// Whether the answer is a starting file, of this version of the tool or of an earlier one.
bool is_untouched(const Exercise& exercise, std::string_view answer);

}  // namespace rootwalk::driver::learn
