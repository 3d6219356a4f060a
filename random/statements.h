// The kinds of statement. Each writes some instructions, and keeps the values worth using again.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "random/body.h"

namespace rootwalk::random {

// The numbers of a compound statement's parts. Its lists of statements are 0 and up.
inline constexpr Key phi_types_part = 100;
inline constexpr Key shape_part = 101;

inline constexpr bool may_collect = true;  // For the tables of statements.

struct Statement {
  int weight;  // How often it is chosen, against the others of its table.
  void (*write)(Body&);
  bool may_collect = false;
};

std::span<const Statement> arithmetic_statements();
std::span<const Statement> memory_statements();
std::span<const Statement> call_statements();
std::span<const Statement> control_statements();  // These hold other statements.

// A list of statements. The number tells it from the others in the same part.
void write_statements(Body& body, int list, int least, int most);

// A call or invoke of one of the program's functions, all but its first word and its targets.
// Nothing if there is none that can be called here.
struct CallText {
  Type result;
  std::string text;
};
std::optional<CallText> prepare_call(Body& body);

void write_return(Body& body);
void write_deoptimization(Body& body);  // Ends its block.

}  // namespace rootwalk::random
