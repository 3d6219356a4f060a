// Statements that branch, loop, leave early and catch. Every loop has a counter, and ends soon.
#include "random/statements.h"

namespace rootwalk::random {
namespace {

// The numbers of a compound statement's parts. Its lists of statements are 0 and up.
enum : Key { phi_types = 100, shape };

// A block with phis, whose edges may be added before it is written or after.
class Join {
 public:
  Join(Builder& builder, std::string_view kind, const std::vector<Type>& types)
      : label(builder.new_label(kind)), b_(builder), incoming_(types.size()) {
    for (const Type& type : types) phis.push_back(b_.fresh(type));
  }

  // Notes edges from the current block. The first phis get the values given, the rest random ones.
  void add_edge(const std::vector<Value>& given = {}, int edges = 1) {
    for (std::size_t index = 0; index < phis.size(); ++index) {
      const Value value = index < given.size() ? given[index] : b_.operand(phis[index].type);
      for (int edge = 0; edge < edges; ++edge) {
        std::string& text = incoming_[index];
        text += fill("$0[ #1, %$2 ]", {text.empty() ? "" : ", ", value, b_.block()});
      }
    }
    if (first_line_) write_phis();
  }

  void start() {
    b_.start_block(label);
    first_line_ = b_.lines().size();
    b_.lines().resize(first_line_ + phis.size());
    write_phis();
    for (const Value& phi : phis) b_.keep(phi);
  }

  const std::string label;
  std::vector<Value> phis;

 private:
  void write_phis() {
    for (std::size_t index = 0; index < phis.size(); ++index) {
      const std::string text = fill("#0 = phi ^0 $1", {phis[index], incoming_[index]});
      b_.lines()[first_line_ + index] = {text, text};
    }
  }

  Builder& b_;
  std::vector<std::string> incoming_;
  std::size_t first_line_ = 0;
};

// Some types after those given. Twins make phis that trade places.
std::vector<Type> random_types(Builder& b, std::vector<Type> types = {}) {
  b.within(phi_types, [&] {
    for (int left = b.dice.between(0, 5); left > 0; --left) {
      b.part(left, [&] {
        const auto held = b.pick(b.scope, [](const Value&) { return true; });
        const Type any = b.dice.among({random_type, random_reference})(b.dice);
        types.insert(types.end(), b.dice.among({1, 1, 1, 2}), b.dice.chance(50) ? held->type : any);
      });
    }
  });
  return types;
}

void close_scope(Builder& b, std::size_t first) {
  b.observe(first);
  b.scope.resize(first);
}

// Writes a list of statements and goes to the join. What entered the scope since `first` leaves it.
void write_arm(Builder& b, int list, std::size_t first, Join& join) {
  write_statements(b, list, 0, 3);
  join.add_edge();
  close_scope(b, first);
  b.effect("br label %$0", {join.label});
}

void start_branch(Builder& b, const std::string& otherwise) {
  const std::string then = b.new_label("then");
  b.effect("br $0, label %$1, label %$2", {b.condition(), then, otherwise});
  b.start_block(then);
}

void branch(Builder& b) {
  Join join(b, "join", random_types(b));
  const bool has_else = b.dice.chance(55);
  const std::string otherwise = has_else ? b.new_label("else") : join.label;
  if (!has_else) join.add_edge();
  start_branch(b, otherwise);
  write_arm(b, 0, b.scope.size(), join);
  if (has_else) {
    b.start_block(otherwise);
    write_arm(b, 1, b.scope.size(), join);
  }
  join.start();
}

// Dense or sparse. Several cases may share an arm, or go straight to the join.
void multiway(Builder& b) {
  Join join(b, "join", random_types(b));
  std::vector<std::string> targets = {join.label};
  for (int left = b.dice.between(1, 3); left > 0; --left) targets.push_back(b.new_label("case"));
  const Type type = integer(b.dice.among({8, 13, 32, 32, 64, 64, 100}));
  const int stride = type.bits < 32 ? 1 : b.dice.among({1, 1, 3, 1000, 100'000'000});
  const int least = b.dice.between(-20, 20);
  Value key = b.convert(b.small_number(15), type.bits);
  key = b.emit(type, "add $0, $1", {b.emit(type, "mul $0, $1", {key, stride}), least});

  int direct_edges = 0;
  const auto any_target = [&] {
    const int index = b.dice.below(static_cast<int>(targets.size()));
    direct_edges += index == 0;
    return targets[index];
  };
  std::string text = fill("switch $0, label %$1 [", {key, any_target()});
  const int density = b.dice.among({20, 60, 95});
  for (int index = 0; index < 14; ++index) {
    if (!b.dice.chance(density)) continue;
    text += fill(" $0 $1, label %$2", {type, least + index * stride, any_target()});
  }
  join.add_edge({}, direct_edges);
  b.effect("$0 ]", {text});
  for (int arm = 1; arm < targets.size(); ++arm) {
    b.start_block(targets[arm]);
    write_arm(b, arm - 1, b.scope.size(), join);
  }
  join.start();
}

// Counts one trip, and goes round again or leaves.
void write_latch(Builder& b, const Value& counter, std::vector<Value> carried, Join& head,
                 const std::string& exit) {
  const Value next = b.emit(counter.type, "add $0, 1", {counter});
  carried.insert(carried.begin(), next);
  head.add_edge(carried);
  const int trips = b.dice.between(1, 3);
  const Value limit =
      b.dice.chance(60) ? number(next.type, trips) : b.convert(b.small_number(3), next.type.bits);
  const Value more =
      b.emit(integer(1), "icmp $0 $1, #2", {b.dice.among({"ult", "slt"}), next, limit});
  b.effect("br $0, label %$1, label %$2", {more, head.label, exit});
}

// Has a derived pointer that advances on each trip, and perhaps a second way out.
void loop(Builder& b) {
  const Type count = integer(b.dice.among({8, 32, 64, 64}));
  const int low = b.dice.among({0, raw_start});
  const Type cursor = base().moved(low, low + widest_span);
  Join head(b, "loop", random_types(b, {count, cursor}));
  head.add_edge({number(count, 0), b.operand(base().moved(low, low))});
  b.effect("br label %$0", {head.label});
  head.start();

  ++b.loop_depth;
  write_statements(b, 0, 0, 3);
  const std::size_t before_break = b.scope.size();
  const bool has_break = b.dice.chance(30);
  Join exit(b, "exit", has_break ? random_types(b) : std::vector<Type>());
  if (has_break) {
    exit.add_edge();
    start_branch(b, exit.label);
  }
  write_statements(b, 1, 0, 2);
  --b.loop_depth;

  const Value advanced = b.emit(cursor, "getelementptr i8, $0, i64 8", {head.phis[1]});
  exit.add_edge();
  b.observe(before_break);
  write_latch(b, head.phis[0], {advanced}, head, exit.label);
  if (has_break) b.scope.resize(before_break);
  exit.start();
}

// A cycle that can be entered at either of two blocks.
void irreducible_loop(Builder& b) {
  const std::vector<Type> types = random_types(b, {integer(32)});
  Join first(b, "left", types);
  Join second(b, "right", types);
  const std::string exit = b.new_label("exit");
  const std::size_t outside = b.scope.size();
  first.add_edge({number(types[0], 0)});
  second.add_edge({number(types[0], 0)});
  b.effect("br $0, label %$1, label %$2", {b.condition(), first.label, second.label});

  ++b.loop_depth;
  first.start();
  write_statements(b, 0, 0, 3);
  second.add_edge({first.phis[0]});
  close_scope(b, outside);
  b.effect("br label %$0", {second.label});
  second.start();
  write_statements(b, 1, 0, 3);
  --b.loop_depth;
  write_latch(b, second.phis[0], {}, first, exit);
  b.start_block(exit);
}

void leave_early(Builder& b) {
  if (b.is_unwinding) return;
  const std::string rest = b.new_label("rest");
  const std::string leave = b.new_label("leave");
  const Value is_time = b.emit(integer(1), "icmp eq $0, 1", {b.small_number(3)});
  b.effect("br $0, label %$1, label %$2", {is_time, leave, rest});
  b.start_block(leave);
  const std::size_t outside = b.scope.size();
  write_statements(b, 0, 0, 2);
  b.observe(outside);
  const int way = b.signature.is_leaf ? 0 : b.dice.below(3);
  if (way == 1) {
    b.effect("call void $0($1)", {b.helper("rw_throw"), b.operand(base())});
    b.effect("unreachable");
  } else if (way == 2 && b.signature.result.fits(integer(64))) {
    write_deoptimization(b);
  } else {
    write_return(b);
  }
  b.scope.resize(outside);
  b.start_block(rest);
}

void write_invoke(Builder& b, Join& pad) {
  std::optional<CallText> call = b.dice.chance(50) ? prepare_call(b) : std::nullopt;
  if (!call) {
    call = {base(), fill("$0 $1($2, $3)",
                         {base(), b.helper("may_throw"), b.operand(base()), b.condition()})};
  }
  const std::string normal = b.new_label("normal");
  pad.add_edge();
  const Value result = b.emit(call->result, "invoke $0 to label %$1 unwind label %$2",
                              {call->text, normal, pad.label});
  b.start_block(normal);
  b.keep(result);
}

void write_cleanup(Builder& b, std::size_t outside) {
  const Value caught = b.emit({}, "landingpad { ptr, i32 } cleanup");
  b.is_unwinding = true;
  write_statements(b, 1, 0, 3);
  b.is_unwinding = false;
  close_scope(b, outside);
  b.effect("resume { ptr, i32 } #0", {caught});
}

// One or two invokes, and the landing pad that they share.
void attempt(Builder& b) {
  if (b.is_unwinding) return;
  const std::vector<Type> types = random_types(b);
  Join pad(b, "pad", b.dice.chance(40) ? types : std::vector<Type>());
  Join join(b, "join", types);
  const std::size_t outside = b.scope.size();
  write_invoke(b, pad);
  if (b.dice.chance(30)) write_invoke(b, pad);
  write_arm(b, 0, outside, join);

  pad.start();
  const bool has_token_pads = b.signature.key % 3 == 0;  // A function's pads have one type.
  if (b.dice.chance(20) && !has_token_pads) {
    write_cleanup(b, outside);
  } else {
    const Value caught = b.fresh({});
    constexpr std::string_view pattern = "#0 = landingpad $1 catch ptr null";
    b.differ(fill(pattern, {caught, has_token_pads ? "token" : "{ ptr, i32 }"}),
             fill(pattern, {caught, "{ ptr, i32 }"}));
    b.keep(b.emit(base(), "call $0 $1()", {base(), b.helper("rw_catch")}));
    write_arm(b, 1, outside, join);
  }
  join.start();
}

// Nothing leads to this block, but it leads to the join.
void dead_end(Builder& b) {
  Join join(b, "join", random_types(b));
  write_arm(b, 0, b.scope.size(), join);
  b.start_block(b.new_label("dead"));
  write_arm(b, 1, b.scope.size(), join);
  join.start();
}

constexpr Statement statements[] = {
    {1, dead_end},         {14, branch},     {3, multiway},      {9, loop},
    {3, irreducible_loop}, {3, leave_early}, {5, attempt, true},
};

const Statement& choose(Builder& b, std::span<const Statement> among) {
  int total = 0;
  for (const Statement& statement : among) total += statement.weight;
  while (true) {
    const Statement* chosen = among.data();
    for (int roll = b.dice.below(total); roll >= chosen->weight; ++chosen) roll -= chosen->weight;
    if (!chosen->may_collect || !b.signature.is_leaf) return *chosen;
  }
}

void write_statement(Builder& b) {
  if (b.dice.chance(b.flatness + 6 * b.depth)) {
    const auto group = b.dice.among({arithmetic_statements, arithmetic_statements,
                                     memory_statements, memory_statements, call_statements});
    choose(b, group()).write(b);
    return;
  }
  // If its shape is omitted, a compound statement is just its first lists, one after the other.
  const Statement& compound = choose(b, statements);
  ++b.depth;
  if (b.part(shape, [] {})) {
    compound.write(b);
  } else {
    for (const int list : {0, 1}) write_statements(b, list, 0, 3);
  }
  --b.depth;
}

}  // namespace

void write_statements(Builder& b, int list, int least, int most) {
  b.within(list, [&] {
    const int count = b.dice.between(least, most);
    for (int index = 0; index < count; ++index) b.part(index, [&] { write_statement(b); });
  });
}

}  // namespace rootwalk::random
