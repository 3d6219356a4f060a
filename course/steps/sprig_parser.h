// Sprig's parser: from a program's text to the tree of sprig.h. You needn't read it to use it.
//
// It descends recursively, with a function for each rule. [x] is optional, and {x} is repeated.
//
//     sequence    = expression [";" sequence]
//     expression  = "let" name {name} "=" sequence "in" sequence
//                 | "fun" name {name} "->" sequence
//                 | "if" sequence "then" expression "else" expression
//                 | sum [("<" | "==") sum]
//     sum         = product {("+" | "-") product}
//     product     = application {"*" application}
//     application = ("print" | "first" | "second" | "is_number") atom | atom {atom}
//     atom        = number | name | "nil" | "(" sequence ["," sequence] ")"
//
// So `f 1 2 + 3` is `((f 1) 2) + 3`. A comment runs from `#` to the end of its line.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "course/steps/sprig.h"

namespace rootwalk::sprig {

// Whatever reads the tree may recurse on it, since it is at most a few times as deep as this.
inline constexpr int deepest_nesting = 500;

// Its text is `FILE:LINE:COLUMN: error: ...`.
struct SyntaxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Cuts the text into tokens, and stands at one of them.
class Scanner {
 public:
  Scanner(std::string_view path, std::string_view text) : path_(path), text_(text) { take(); }

  std::string_view token() const { return text_.substr(start_, end_ - start_); }  // "" at the end.
  bool is_at_number() const { return token().find_first_of(digits) == 0; }
  bool is_at_name() const {
    return token().find_first_of(letters) == 0 &&
           !is_at({"let", "in", "fun", "if", "then", "else", "nil", "print", "first", "second",
                   "is_number"});
  }
  bool is_at(std::initializer_list<std::string_view> tokens) const {
    return std::find(tokens.begin(), tokens.end(), token()) != tokens.end();
  }

  // Gives the token, and moves to the next.
  std::string_view take() {
    const std::string_view taken = token();
    start_ = skip(" \t\r\n", end_);
    while (text_.substr(start_).starts_with('#')) {
      start_ = skip(" \t\r\n", text_.find('\n', start_));
    }
    end_ = skip(letters_and_digits, start_);
    if (end_ > start_ || start_ == text_.size()) return taken;

    const std::string_view rest = text_.substr(start_);
    if (rest.find_first_of("+-*<=(),;") != 0) fail("this character is no part of Sprig");
    end_ += rest.starts_with("==") || rest.starts_with("->") ? 2 : 1;
    return taken;
  }

  bool accept(std::string_view wanted) { return token() == wanted && !take().empty(); }

  void expect(std::string_view wanted) {
    if (!accept(wanted)) fail_for_want_of("'" + std::string(wanted) + "'");
  }

  [[noreturn]] void fail_for_want_of(const std::string& wanted) const {
    fail("expected " + wanted + ", but found " + (token().empty() ? "the end" : quoted_token()));
  }

  std::string quoted_token() const { return "'" + std::string(token()) + "'"; }

  [[noreturn]] void fail(const std::string& problem) const {
    const std::string_view before = text_.substr(0, start_);
    const auto line = 1 + std::count(before.begin(), before.end(), '\n');
    const std::size_t line_start = line == 1 ? 0 : before.rfind('\n') + 1;
    throw SyntaxError(std::string(path_) + ':' + std::to_string(line) + ':' +
                      std::to_string(1 + start_ - line_start) + ": error: " + problem);
  }

 private:
  static constexpr std::string_view letters_and_digits =
      "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  static constexpr std::string_view digits = letters_and_digits.substr(0, 10);
  static constexpr std::string_view letters = letters_and_digits.substr(10);

  std::size_t skip(std::string_view characters, std::size_t from) const {
    return std::min(text_.find_first_not_of(characters, from), text_.size());
  }

  std::string_view path_;
  std::string_view text_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
};

class Parser {
 public:
  Parser(std::string_view path, std::string_view text) : scanner_(path, text) {}

  Program program() && {
    program_.functions.push_back({"program", "input"});
    open_functions_.push_back(0);
    define("input", "input");
    Expression body = sequence();
    program_.functions[0].body = std::move(body);
    if (!scanner_.token().empty()) scanner_.fail_for_want_of("the end of the program");
    return std::move(program_);
  }

 private:
  // ---- Names ----

  struct Definition {
    std::string_view name;
    Variable variable;
    std::size_t open_functions;  // How many there were, so the last of those is its owner.
  };

  Variable new_variable(std::string_view name) {
    return std::string(name) + '_' + std::to_string(++variable_count_);
  }

  void define(std::string_view name, const Variable& variable) {
    scope_.push_back({name, variable, open_functions_.size()});
  }

  std::string_view name() {
    if (!scanner_.is_at_name()) scanner_.fail_for_want_of("a name");
    return scanner_.take();
  }

  // Every function between the definition and the use captures the variable, if only to hand it on.
  Expression use_of_variable() {
    const auto found = std::find_if(scope_.rbegin(), scope_.rend(), [&](const Definition& one) {
      return one.name == scanner_.token();
    });
    if (found == scope_.rend()) scanner_.fail(scanner_.quoted_token() + " is not defined");
    scanner_.take();
    for (std::size_t inner = found->open_functions; inner < open_functions_.size(); ++inner) {
      std::vector<Variable>& captures = program_.functions[open_functions_[inner]].captures;
      if (std::count(captures.begin(), captures.end(), found->variable) == 0) {
        captures.push_back(found->variable);
      }
    }
    return {.kind = Kind::Variable, .variable = found->variable};
  }

  // ---- Nesting ----

  // Marks one more level of the tree, until the end of the C++ block.
  class Level {
   public:
    explicit Level(Parser& parser) : parser_(parser) { parser_.check_depth(++parser_.depth_); }
    Level(const Level&) = delete;
    ~Level() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  // `a + b + c` is read by a loop, with no Level, and yet each operator pushes `a` further down.
  Expression chain(Kind kind, Expression left, Expression right) {
    Expression made = node(kind, std::move(left), std::move(right));
    check_depth(depth_ + height_of(made));
    return made;
  }

  static int height_of(const Expression& expression) {
    int below = 0;
    for (const Expression& one : expression.operands) below = std::max(below, height_of(one));
    return below + 1;
  }

  void check_depth(int depth) const {
    if (depth <= deepest_nesting) return;
    scanner_.fail("the program is nested more than " + std::to_string(deepest_nesting) + " deep");
  }

  template <class... Operands>
  static Expression node(Kind kind, Operands... operands) {
    Expression made{kind};
    (made.operands.push_back(std::move(operands)), ...);
    return made;
  }

  // ---- The rules ----

  Expression sequence() {
    const Level level(*this);
    Expression first = expression();
    if (!scanner_.accept(";")) return first;
    Expression both = node(Kind::Let, std::move(first), sequence());
    both.variable = new_variable("unused");
    return both;
  }

  Expression expression() {
    if (scanner_.accept("let")) return let();
    if (scanner_.accept("fun")) return function("", new_variable("fun"), "->");
    if (scanner_.accept("if")) return conditional();
    Expression left = sum();
    if (scanner_.accept("<")) return chain(Kind::Less, std::move(left), sum());
    if (scanner_.accept("==")) return chain(Kind::Equal, std::move(left), sum());
    return left;
  }

  Expression let() {
    const std::string_view defined = name();
    const Variable variable = new_variable(defined);
    Expression value = scanner_.is_at_name() ? function(defined, variable, "=") : body_after("=");
    define(defined, variable);
    Expression made = node(Kind::Let, std::move(value), body_after("in"));
    scope_.pop_back();
    made.variable = variable;
    return made;
  }

  // From its parameter on. Any further parameters are those of functions inside it.
  Expression function(std::string_view own_name, const Variable& self, std::string_view sign) {
    const Level level(*this);
    const std::string_view parameter = name();
    const std::size_t index = program_.functions.size();
    program_.functions.push_back({self, new_variable(parameter)});
    open_functions_.push_back(index);
    define(own_name, self);
    define(parameter, program_.functions[index].parameter);
    Expression body =
        scanner_.is_at_name() ? function("", new_variable("fun"), sign) : body_after(sign);
    program_.functions[index].body = std::move(body);
    scope_.resize(scope_.size() - 2);
    open_functions_.pop_back();
    return {.kind = Kind::Function, .function = index};
  }

  Expression body_after(std::string_view sign) {
    scanner_.expect(sign);
    return sequence();
  }

  Expression conditional() {
    const Level level(*this);
    Expression made = node(Kind::If, sequence());
    for (const std::string_view word : {"then", "else"}) {
      scanner_.expect(word);
      made.operands.push_back(expression());
    }
    return made;
  }

  Expression sum() {
    Expression left = product();
    while (scanner_.is_at({"+", "-"})) {
      const Kind kind = scanner_.take() == "+" ? Kind::Add : Kind::Subtract;
      left = chain(kind, std::move(left), product());
    }
    return left;
  }

  Expression product() {
    Expression left = application();
    while (scanner_.accept("*")) left = chain(Kind::Multiply, std::move(left), application());
    return left;
  }

  Expression application() {
    if (scanner_.accept("print")) return node(Kind::Print, atom());
    if (scanner_.accept("first")) return node(Kind::First, atom());
    if (scanner_.accept("second")) return node(Kind::Second, atom());
    if (scanner_.accept("is_number")) return node(Kind::IsNumber, atom());
    Expression left = atom();
    while (scanner_.is_at_number() || scanner_.is_at_name() || scanner_.is_at({"nil", "("})) {
      left = chain(Kind::Call, std::move(left), atom());
    }
    return left;
  }

  Expression atom() {
    if (scanner_.is_at_number()) return number();
    if (scanner_.is_at_name()) return use_of_variable();
    if (scanner_.accept("nil")) return {Kind::Nil};
    if (!scanner_.accept("(")) scanner_.fail_for_want_of("a number, a name, 'nil' or '('");
    Expression inside = sequence();
    if (scanner_.accept(",")) inside = node(Kind::Pair, std::move(inside), sequence());
    scanner_.expect(")");
    return inside;
  }

  Expression number() {
    const std::string_view token = scanner_.token();
    Expression made{Kind::Number};
    const auto read = std::from_chars(token.data(), token.data() + token.size(), made.number);
    if (read.ptr != token.data() + token.size()) scanner_.fail_for_want_of("only digits");
    if (read.ec != std::errc() || made.number > greatest_number) {
      scanner_.fail("a number can't be greater than " + std::to_string(greatest_number));
    }
    scanner_.take();
    return made;
  }

  Scanner scanner_;
  Program program_;
  std::vector<Definition> scope_;            // The innermost is last.
  std::vector<std::size_t> open_functions_;  // Those that the scanner is inside, likewise.
  int variable_count_ = 0;
  int depth_ = 0;
};

// Throws a SyntaxError, which names the path, at the first mistake.
inline Program parse(std::string_view path, std::string_view text) {
  return Parser(path, text).program();
}

}  // namespace rootwalk::sprig
