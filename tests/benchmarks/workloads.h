// Modules of any size, each shaped to strain one part of a compiler. They are not yet rewritten,
// and are meant to be compiled, not run.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace rootwalk::benchmark {

struct Shape {
  std::string_view name;
  int size;  // At which LLVM takes about a second, so that its start-up no longer matters.
  std::string (*functions)(int size);
};

std::span<const Shape> shapes();

// The text depends only on the shape and the size, and its length is linear in the size.
std::string make_workload(const Shape& shape, int size);

}  // namespace rootwalk::benchmark
