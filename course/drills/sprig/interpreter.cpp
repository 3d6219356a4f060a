#include "course/drills/sprig/interpreter.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "ir/prose.h"

namespace rootwalk::sprig {
namespace {

constexpr int most_steps = 20'000;
constexpr int most_depth = 1'000;

enum class Sort : std::uint8_t { Number, Nil, Pair, Closure };

struct Datum {
  Sort sort = Sort::Nil;
  std::int64_t content = 0;  // The number, or an index among the pairs or the closures.

  bool operator==(const Datum&) const = default;
};

// A scope is the index of its innermost binding, which leads to those further out.
using Scope = std::size_t;

struct Binding {
  const Variable* variable;
  Datum value;
  Scope outer;
};

struct Closure {
  const Function* function;
  Scope scope;
};

// Keeps the low 63 bits, with their sign.
Datum number(std::uint64_t bits) {
  return {Sort::Number, static_cast<std::int64_t>(bits << 1) >> 1};
}

std::int64_t content_of(Datum value, Sort wanted, std::string_view name) {
  if (value.sort != wanted) fail_at({}, "it uses as {} something that is none", name);
  return value.content;
}

std::int64_t as_number(Datum value) { return content_of(value, Sort::Number, "a number"); }

class Interpreter {
 public:
  explicit Interpreter(const Program& program) : program_(program) {}

  std::string run(std::int64_t input) && {
    call(close(0, 0), number(input));
    return std::move(output_);
  }

 private:
  Datum evaluate(const Expression& expression, Scope scope) {
    if (++steps_ > most_steps) fail_at({}, "it takes more than {} steps", most_steps);
    if (++depth_ > most_depth) fail_at({}, "it has more than {} expressions under way", most_depth);
    const Datum value = value_of(expression, scope);
    --depth_;
    return value;
  }

  Datum value_of(const Expression& expression, Scope scope) {
    const std::vector<Expression>& operands = expression.operands;
    const bool is_control = expression.kind == Kind::Let || expression.kind == Kind::If;
    const Datum a = operands.empty() ? Datum{} : evaluate(operands[0], scope);
    const Datum b = operands.size() < 2 || is_control ? Datum{} : evaluate(operands[1], scope);
    switch (expression.kind) {
      case Kind::Number: return number(expression.number);
      case Kind::Print: output_ += std::to_string(as_number(a)) + '\n'; return a;
      case Kind::Variable: return look_up(expression.variable, scope);
      case Kind::Add: return number(as_number(a) + as_number(b));
      case Kind::Subtract: return number(as_number(a) - as_number(b));
      case Kind::Multiply: return number(static_cast<std::uint64_t>(as_number(a)) * as_number(b));
      case Kind::Less: return number(as_number(a) < as_number(b));
      case Kind::Let: return evaluate(operands[1], bind(expression.variable, a, scope));
      case Kind::If: return evaluate(operands[as_number(a) != 0 ? 1 : 2], scope);
      case Kind::Nil: return {};
      case Kind::Pair: return make_pair(a, b);
      case Kind::First: return pairs_[content_of(a, Sort::Pair, "a pair")].first;
      case Kind::Second: return pairs_[content_of(a, Sort::Pair, "a pair")].second;
      case Kind::Equal:
        if (a.sort == Sort::Closure || b.sort == Sort::Closure)
          throw Error("it compares a function");
        return number(a == b);
      case Kind::IsNumber: return number(a.sort == Sort::Number);
      case Kind::Function: return close(expression.function, scope);
      case Kind::Call: return call(a, b);
    }
    return {};
  }

  Scope bind(const Variable& variable, Datum value, Scope outer) {
    bindings_.push_back({&variable, value, outer});
    return bindings_.size() - 1;
  }

  // The parser has made sure that it is there.
  Datum look_up(const Variable& variable, Scope scope) const {
    while (*bindings_[scope].variable != variable) scope = bindings_[scope].outer;
    return bindings_[scope].value;
  }

  Datum make_pair(Datum first, Datum second) {
    pairs_.emplace_back(first, second);
    return {Sort::Pair, std::ssize(pairs_) - 1};
  }

  Datum close(std::size_t function, Scope scope) {
    closures_.push_back({&program_.functions[function], scope});
    return {Sort::Closure, std::ssize(closures_) - 1};
  }

  Datum call(Datum callee, Datum argument) {
    const auto [function, scope] = closures_[content_of(callee, Sort::Closure, "a function")];
    const Scope with_self = bind(function->self, callee, scope);
    return evaluate(function->body, bind(function->parameter, argument, with_self));
  }

  const Program& program_;
  std::vector<Binding> bindings_;
  std::vector<std::pair<Datum, Datum>> pairs_;
  std::vector<Closure> closures_;
  std::string output_;
  int steps_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string interpret(const Program& program, std::int64_t input) {
  return Interpreter(program).run(input);
}

}  // namespace rootwalk::sprig
