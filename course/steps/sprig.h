// Sprig, a tiny functional language, and the tree that its parser makes of a program.
//
//     # Prints 15 if the input is 10.
//     let adder n = fun x -> x + n in
//     let add_five = adder 5 in
//     print (add_five input)
//
// A value is a number, `nil`, a pair or a function. Nothing checks types: a program that adds a
// pair, or calls a number, has no meaning, and may be compiled to anything.
//
// The parser settles which definition each name refers to, and which variables each function
// *captures*: those that it uses, and that were defined outside it. Above, `fun x` captures `n`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace rootwalk::sprig {

// A name with a number on the end, such as `n_2`. No two definitions in a program get the same one,
// so one variable never hides another. After a `%` or an `@`, it is a good name in IR.
using Variable = std::string;

// Numbers have 63 bits and a sign. Arithmetic wraps round, so this plus 1 is the least number.
inline constexpr std::int64_t greatest_number = INT64_MAX / 2;

// Below, a, b and c are the operands. All but those of an If are evaluated, once, in that order.
enum class Kind : std::uint8_t {
  Number,    // 42                   The expression's `number`, which is never negative.
  Print,     // print a              Prints the number a on a line, and gives a.
  Variable,  // x                    The value of the expression's `variable`.
  Add,       // a + b                These four take numbers.
  Subtract,  // a - b
  Multiply,  // a * b
  Less,      // a < b                1 if so, and otherwise 0.
  Let,       // let x = a in b       Gives b, in which `variable` is a. `a; b` is a Let too.
  If,        // if a then b else c   Evaluates the number a, and then c if that is 0, or else b.
  Nil,       // nil
  Pair,      // (a, b)               A new pair.
  First,     // first a              These two take a pair.
  Second,    // second a
  Equal,     // a == b               1 for equal numbers, two nils, or a pair and itself; else 0.
             //                      It takes any two values but functions.
  IsNumber,  // is_number a          1 if a is a number, and 0 for any other value.
  Function,  // fun x -> ...         A *closure*: `function`, with the values of its captures.
  Call,      // a b                  Calls the closure a with the argument b.
};

struct Expression {
  Kind kind = Kind::Nil;
  std::vector<Expression> operands{};
  std::int64_t number = 0;
  Variable variable{};
  std::size_t function = 0;  // An index into Program::functions.
};

// Every function has one parameter. `let f x y = a` makes a function of x, which gives a function
// of y. So a body's variables are the three kinds here, and those of its own Lets.
struct Function {
  // The function's name. In its body this stands for the closure that was called, which is how a
  // function calls itself. The parser makes a name up for a `fun`.
  Variable self;
  Variable parameter;
  std::vector<Variable> captures{};  // Each is a variable of the function around this one.
  Expression body{};
};

// The first function is the whole text. Its name is `program`, its parameter is `input`, and it
// captures nothing. The others are there however deep in the text they were.
struct Program {
  std::vector<Function> functions;
};

}  // namespace rootwalk::sprig
