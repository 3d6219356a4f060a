#include "random/statements.h"

namespace rootwalk::random {
namespace {

// By weight, among those that the function may hold.
const Statement& choose(Body& body, std::span<const Statement> among) {
  int total = 0;
  for (const Statement& statement : among) total += statement.weight;
  while (true) {
    const Statement* chosen = among.data();
    int roll = body.dice.below(total);
    for (; roll >= chosen->weight; ++chosen) roll -= chosen->weight;
    if (!chosen->may_collect || !body.signature.is_leaf) return *chosen;
  }
}

void write_statement(Body& body) {
  if (body.dice.chance(body.flatness + 6 * body.depth)) {
    const auto group = body.dice.among({arithmetic_statements, arithmetic_statements,
                                        memory_statements, memory_statements, call_statements});
    choose(body, group()).write(body);
    return;
  }
  // If its shape is omitted, a compound statement is just its first lists, one after the other.
  const Statement& compound = choose(body, control_statements());
  ++body.depth;
  if (body.part(shape_part, [] {})) {
    compound.write(body);
  } else {
    for (const int list : {0, 1}) write_statements(body, list, 0, 3);
  }
  --body.depth;
}

}  // namespace

void write_statements(Body& body, int list, int least, int most) {
  body.within(list, [&] {
    const int count = body.dice.between(least, most);
    for (int index = 0; index < count; ++index) body.part(index, [&] { write_statement(body); });
  });
}

}  // namespace rootwalk::random
