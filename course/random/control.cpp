// Lists of statements, and the statements that hold such lists: they branch, loop, leave early and
// catch. Every loop has a counter, and ends soon.
#include "course/random/body.h"

namespace rootwalk::random {
namespace {

// A block with phis, whose edges may be added before it is written or after.
class Join {
 public:
  Join(Body& body, std::string_view kind, const std::vector<Type>& types)
      : label(body.new_label(kind)), body_(body), incoming_(types.size()) {
    for (const Type& type : types) phis.push_back(body_.fresh(type));
  }

  // Notes edges from the current block. The first phis get the values given, the rest random ones.
  void add_edge(const std::vector<Value>& given = {}, int edges = 1) {
    for (std::size_t index = 0; index < phis.size(); ++index) {
      const Value value = index < given.size() ? given[index] : body_.operand(phis[index].type);
      for (int edge = 0; edge < edges; ++edge) {
        std::string& text = incoming_[index];
        text += fill("$0[ #1, %$2 ]", {text.empty() ? "" : ", ", value, body_.block()});
      }
    }
    if (first_line_) write_phis();
  }

  void start() {
    body_.start_block(label);
    first_line_ = body_.lines().size();
    body_.lines().resize(first_line_ + phis.size());
    write_phis();
    for (const Value& phi : phis) body_.keep(phi);
  }

  const std::string label;
  std::vector<Value> phis;

 private:
  void write_phis() {
    for (std::size_t index = 0; index < phis.size(); ++index) {
      const std::string text = fill("#0 = phi ^0 $1", {phis[index], incoming_[index]});
      body_.lines()[first_line_ + index] = {text, text};
    }
  }

  Body& body_;
  std::vector<std::string> incoming_;
  std::size_t first_line_ = 0;
};

// The types of a join's phis: those given, and a few more. Sometimes a type comes twice, so that
// two phis may swap their values.
std::vector<Type> random_types(Body& body, std::vector<Type> types = {}) {
  body.within(phi_types_part, [&] {
    for (int left = body.dice.between(0, 5); left > 0; --left) {
      body.part(left, [&] {
        const auto held = body.pick(body.scope, [](const Value&) { return true; });
        const Type any = body.dice.among({random_type, random_reference})(body.dice);
        types.insert(types.end(), body.dice.among({1, 1, 1, 2}),
                     body.dice.chance(50) ? held->type : any);
      });
    }
  });
  return types;
}

void close_scope(Body& body, std::size_t first) {
  observe(body, first);
  body.scope.resize(first);
}

// Writes a list of statements and goes to the join. What entered the scope since `first` leaves it.
void write_arm(Body& body, int list, std::size_t first, Join& join) {
  write_statements(body, list, 0, 3);
  join.add_edge();
  close_scope(body, first);
  body.effect("br label %$0", {join.label});
}

void start_branch(Body& body, const std::string& otherwise) {
  const std::string then = body.new_label("then");
  body.effect("br $0, label %$1, label %$2", {body.condition(), then, otherwise});
  body.start_block(then);
}

void branch(Body& body) {
  Join join(body, "join", random_types(body));
  const bool has_else = body.dice.chance(55);
  const std::string otherwise = has_else ? body.new_label("else") : join.label;
  if (!has_else) join.add_edge();
  start_branch(body, otherwise);
  write_arm(body, 0, body.scope.size(), join);
  if (has_else) {
    body.start_block(otherwise);
    write_arm(body, 1, body.scope.size(), join);
  }
  join.start();
}

// Dense or sparse. Several cases may share an arm, or go straight to the join.
void multiway(Body& body) {
  Join join(body, "join", random_types(body));
  std::vector<std::string> targets = {join.label};
  for (int left = body.dice.between(1, 3); left > 0; --left)
    targets.push_back(body.new_label("case"));
  const Type type = integer(body.dice.among({8, 13, 32, 32, 64, 64, 100}));
  const int stride = type.bits < 32 ? 1 : body.dice.among({1, 1, 3, 1000, 100'000'000});
  const int least = body.dice.between(-20, 20);
  Value key = body.convert(body.small_number(15), type.bits);
  key = body.emit(type, "add $0, $1", {body.emit(type, "mul $0, $1", {key, stride}), least});

  int direct_edges = 0;
  const auto any_target = [&] {
    const int index = body.dice.below(static_cast<int>(targets.size()));
    direct_edges += index == 0;
    return targets[index];
  };
  std::string text = fill("switch $0, label %$1 [", {key, any_target()});
  const int density = body.dice.among({20, 60, 95});
  for (int index = 0; index < 14; ++index) {
    if (!body.dice.chance(density)) continue;
    text += fill(" $0 $1, label %$2", {type, least + index * stride, any_target()});
  }
  join.add_edge({}, direct_edges);
  body.effect("$0 ]", {text});
  for (int arm = 1; arm < targets.size(); ++arm) {
    body.start_block(targets[arm]);
    write_arm(body, arm - 1, body.scope.size(), join);
  }
  join.start();
}

// Counts one trip, and goes round again or leaves.
void write_latch(Body& body, const Value& counter, std::vector<Value> carried, Join& head,
                 const std::string& exit) {
  const Value next = body.emit(counter.type, "add $0, 1", {counter});
  carried.insert(carried.begin(), next);
  head.add_edge(carried);
  const int trips = body.dice.between(1, 3);
  const Value limit = body.dice.chance(60) ? number(next.type, trips)
                                           : body.convert(body.small_number(3), next.type.bits);
  const Value more =
      body.emit(integer(1), "icmp $0 $1, #2", {body.dice.among({"ult", "slt"}), next, limit});
  body.effect("br $0, label %$1, label %$2", {more, head.label, exit});
}

// Has a derived pointer that advances on each trip, and perhaps a second way out.
void loop(Body& body) {
  const Type count = integer(body.dice.among({8, 32, 64, 64}));
  const int low = body.dice.among({0, raw_start});
  const Type cursor = base().moved(low, low + widest_span);
  Join head(body, "loop", random_types(body, {count, cursor}));
  head.add_edge({number(count, 0), body.operand(base().moved(low, low))});
  body.effect("br label %$0", {head.label});
  head.start();

  ++body.loop_depth;
  write_statements(body, 0, 0, 3);
  const std::size_t before_break = body.scope.size();
  const bool has_break = body.dice.chance(30);
  Join exit(body, "exit", has_break ? random_types(body) : std::vector<Type>());
  if (has_break) {
    exit.add_edge();
    start_branch(body, exit.label);
  }
  write_statements(body, 1, 0, 2);
  --body.loop_depth;

  const Value advanced = body.emit(cursor, "getelementptr i8, $0, i64 8", {head.phis[1]});
  exit.add_edge();
  observe(body, before_break);
  write_latch(body, head.phis[0], {advanced}, head, exit.label);
  if (has_break) body.scope.resize(before_break);
  exit.start();
}

// A cycle that can be entered at either of two blocks.
void irreducible_loop(Body& body) {
  const std::vector<Type> types = random_types(body, {integer(32)});
  Join first(body, "left", types);
  Join second(body, "right", types);
  const std::string exit = body.new_label("exit");
  const std::size_t outside = body.scope.size();
  first.add_edge({number(types[0], 0)});
  second.add_edge({number(types[0], 0)});
  body.effect("br $0, label %$1, label %$2", {body.condition(), first.label, second.label});

  ++body.loop_depth;
  first.start();
  write_statements(body, 0, 0, 3);
  second.add_edge({first.phis[0]});
  close_scope(body, outside);
  body.effect("br label %$0", {second.label});
  second.start();
  write_statements(body, 1, 0, 3);
  --body.loop_depth;
  write_latch(body, second.phis[0], {}, first, exit);
  body.start_block(exit);
}

void leave_early(Body& body) {
  if (body.is_unwinding) return;
  const std::string rest = body.new_label("rest");
  const std::string leave = body.new_label("leave");
  const Value is_time = body.emit(integer(1), "icmp eq $0, 1", {body.small_number(3)});
  body.effect("br $0, label %$1, label %$2", {is_time, leave, rest});
  body.start_block(leave);
  const std::size_t outside = body.scope.size();
  write_statements(body, 0, 0, 2);
  observe(body, outside);
  const int way = body.signature.is_leaf ? 0 : body.dice.below(3);
  if (way == 1) {
    body.effect("call void $0($1)", {body.library("rw_throw"), body.operand(base())});
    body.effect("unreachable");
  } else if (way == 2 && body.signature.result.fits(integer(64))) {
    write_deoptimization(body);
  } else {
    write_return(body);
  }
  body.scope.resize(outside);
  body.start_block(rest);
}

void write_invoke(Body& body, Join& pad) {
  std::optional<CallText> call = body.dice.chance(50) ? prepare_call(body) : std::nullopt;
  if (!call) {
    call = {base(), fill("$0 $1($2, $3)", {base(), body.library("may_throw"), body.operand(base()),
                                           body.condition()})};
  }
  const std::string normal = body.new_label("normal");
  pad.add_edge();
  const Value result = body.emit(call->result, "invoke $0 to label %$1 unwind label %$2",
                                 {call->text, normal, pad.label});
  body.start_block(normal);
  body.keep(result);
}

void write_cleanup(Body& body, std::size_t outside) {
  const Value caught = body.emit({}, "landingpad { ptr, i32 } cleanup");
  body.is_unwinding = true;
  write_statements(body, 1, 0, 3);
  body.is_unwinding = false;
  close_scope(body, outside);
  body.effect("resume { ptr, i32 } #0", {caught});
}

// One or two invokes, and the landing pad that they share.
void attempt(Body& body) {
  if (body.is_unwinding) return;
  const std::vector<Type> types = random_types(body);
  Join pad(body, "pad", body.dice.chance(40) ? types : std::vector<Type>());
  Join join(body, "join", types);
  const std::size_t outside = body.scope.size();
  write_invoke(body, pad);
  if (body.dice.chance(30)) write_invoke(body, pad);
  write_arm(body, 0, outside, join);

  pad.start();
  const bool has_token_pads = body.signature.key % 3 == 0;  // A function's pads have one type.
  if (body.dice.chance(20) && !has_token_pads) {
    write_cleanup(body, outside);
  } else {
    const Value caught = body.fresh({});
    constexpr std::string_view pattern = "#0 = landingpad $1 catch ptr null";
    body.differ(fill(pattern, {caught, has_token_pads ? "token" : "{ ptr, i32 }"}),
                fill(pattern, {caught, "{ ptr, i32 }"}));
    body.keep(body.emit(base(), "call $0 $1()", {base(), body.library("rw_catch")}));
    write_arm(body, 1, outside, join);
  }
  join.start();
}

// Nothing leads to this block, but it leads to the join.
void dead_end(Body& body) {
  Join join(body, "join", random_types(body));
  write_arm(body, 0, body.scope.size(), join);
  body.start_block(body.new_label("dead"));
  write_arm(body, 1, body.scope.size(), join);
  join.start();
}

constexpr Statement control_table[] = {
    {1, dead_end},
    {14, branch},
    {3, multiway},
    {9, loop},
    {3, irreducible_loop},
    {3, leave_early},
    {5, attempt, may_collect},
};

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
  // Shrinking may take away a branch or a loop (its *shape*) and keep the statements inside it.
  const Statement& compound = choose(body, control_table);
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
