// front-end (chapter 16). Generate IR for Sprig, a tiny functional language. Read
// include/course/steps/sprig.h for the language and its tree, and then front_end.h beside it.
//
// Two kinds of expression are done. The grader's programs ask for the others in the order of the
// `switch`, so write a case, check, and write the next. Each program's IR must satisfy `rootwalk
// check`, and print the right numbers with a collection at every allocation. To try your own:
//
//     c++ -std=c++20 -I include -include course/steps/sprig_main.h front-end.cpp -o sprig
//     echo 'print 42' | ./sprig - | rootwalk run - --numbers=1:1 --gc-stress
//
// C++ may evaluate a call's arguments in any order. So don't call `generate` twice in one call of
// `compute`: give each result a name first.
#include "course/steps/front_end.h"

#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace rootwalk::steps {
namespace {

using sprig::Expression;
using sprig::Kind;

using Value = std::string;  // As IR spells it: `%t7`, or `null`.

class FunctionWriter {
 public:
  explicit FunctionWriter(const sprig::Program& program) : program_(program) {}

  std::string define(const sprig::Function& function) {
    text_ << "define %ref @" << function.self
          << "(%ref %closure, %ref %argument) uwtable gc \"statepoint-example\" {\n";
    begin_block("entry");
    // Here the function's own name, its parameter and its captures should go into `variables_`.
    emit("ret %ref ", generate(function.body));
    text_ << "}\n\n";
    return text_.str();
  }

 private:
  // Writes the instructions that evaluate the expression, and gives the `%ref` that results.
  Value generate(const Expression& expression) {
    switch (expression.kind) {
      case Kind::Number: return compute("inttoptr i64 ", 2 * expression.number + 1, " to %ref");
      case Kind::Print: {
        Value number = generate(expression.operands[0]);
        emit("call void @rw_print_i64(i64 ", untag(number), ")");
        return number;
      }
      case Kind::Variable: throw std::runtime_error("front-end.cpp has no case for a Variable");
      case Kind::Add:
      case Kind::Subtract:
      case Kind::Multiply:
      case Kind::Less: throw std::runtime_error("front-end.cpp has no case for +, -, * or <");
      case Kind::Let: throw std::runtime_error("front-end.cpp has no case for a Let");
      case Kind::If: throw std::runtime_error("front-end.cpp has no case for an If");
      case Kind::Nil:
      case Kind::Pair:
      case Kind::First:
      case Kind::Second: throw std::runtime_error("front-end.cpp has no case for nil or pairs");
      case Kind::Equal:
      case Kind::IsNumber:
        throw std::runtime_error("front-end.cpp has no case for == or is_number");
      case Kind::Function:
      case Kind::Call: throw std::runtime_error("front-end.cpp has no case for functions or calls");
    }
    return {};
  }

  // From a `%ref` that holds a number to that number, as an i64.
  Value untag(const Value& number) {
    const Value bits = compute("ptrtoint %ref ", number, " to i64");
    return compute("ashr i64 ", bits, ", 1");
  }

  // ---- Writing IR ----

  // Writes one instruction, made of strings and numbers: emit("br label %", label).
  template <class... Pieces>
  void emit(const Pieces&... pieces) {
    ((text_ << "  ") << ... << pieces) << '\n';
  }

  // Likewise for one that has a result, and gives the result's name.
  template <class... Pieces>
  Value compute(const Pieces&... pieces) {
    Value result = new_name("%t");
    emit(result, " = ", pieces...);
    return result;
  }

  std::string new_name(const std::string& stem) { return stem + std::to_string(++name_count_); }

  void begin_block(const std::string& label) {
    text_ << label << ":\n";
    current_block_ = label;
  }

  [[maybe_unused]] const sprig::Program& program_;
  std::map<sprig::Variable, Value> variables_;
  std::ostringstream text_;
  std::string current_block_;
  int name_count_ = 0;
};

}  // namespace

std::string generate_ir(const sprig::Program& program) {
  std::string definitions;
  for (const sprig::Function& function : program.functions) {
    definitions += FunctionWriter(program).define(function);
  }
  return definitions;
}

}  // namespace rootwalk::steps
