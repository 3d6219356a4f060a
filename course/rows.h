// TEMPORARY: lets several authors add rows at once. Goes when the rows join exercises.cpp.
#pragma once
#include <algorithm>
#include <type_traits>
#include "course/exercises.h"
namespace rootwalk::course {
template <auto... members>
void plant(pipeline::Steps& steps, void* function) {
  auto& pointer = (steps.*....*members);
  pointer = reinterpret_cast<std::remove_reference_t<decltype(pointer)>>(function);
}
inline Exercise& row(std::vector<Exercise>& all, std::string_view name) {
  return *std::ranges::find(all, name, &Exercise::name);
}
void amend_passes(std::vector<Exercise>& all);
void amend_machine(std::vector<Exercise>& all);
void amend_runtime(std::vector<Exercise>& all);
void amend_capstone(std::vector<Exercise>& all);
}
