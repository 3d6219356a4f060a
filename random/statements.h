// The kinds of statement. Each writes some instructions, and keeps the values worth using again.
#pragma once

#include <span>

#include "random/builder.h"

namespace rootwalk::random {

struct Statement {
  int weight;
  void (*write)(Builder&);
  bool may_collect = false;
};

std::span<const Statement> arithmetic_statements();
std::span<const Statement> memory_statements();
std::span<const Statement> call_statements();

// A list of statements. The number tells it from the others in the same part.
void write_statements(Builder& builder, int list, int least, int most);

// A call or invoke of one of the program's functions, all but its first word and its targets.
// Nothing if there is none that can be called here.
struct CallText {
  Type result;
  std::string text;
};
std::optional<CallText> prepare_call(Builder& builder);

void write_return(Builder& builder);
void write_deoptimization(Builder& builder);  // Ends its block.

}  // namespace rootwalk::random
