// Generating IR for Sprig, by one walk over each function's tree.
//
// Nothing here thinks about roots. It keeps to one rule: whatever is held while an operand is
// evaluated, or an object allocated, is a `%ref`. A number leaves that type only for the few
// instructions that compute with it. The rewrite does the rest.
//
// A closure is two objects, so that a caller finds the code at the same offset in every closure:
//
//     a pair           | first | second |
//     a closure        | environment | raw: the address of the code |
//     an environment   | capture 0 | capture 1 | ...
#include "course/steps/front_end.h"

#include <cstddef>
#include <map>
#include <sstream>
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
    variables_[function.self] = "%closure";
    variables_[function.parameter] = "%argument";
    load_captures(function);
    emit("ret %ref ", generate(function.body));
    text_ << "}\n\n";
    return text_.str();
  }

 private:
  // ---- Expressions. Each gives a `%ref`. ----

  Value generate(const Expression& expression) {
    // A Let and an If see to their own operands. For the rest, all operands come first.
    std::vector<Value> values;
    if (expression.kind != Kind::Let && expression.kind != Kind::If) {
      for (const Expression& operand : expression.operands) values.push_back(generate(operand));
    }
    switch (expression.kind) {
      case Kind::Number: return compute("inttoptr i64 ", 2 * expression.number + 1, " to %ref");
      case Kind::Print: return print(values[0]);
      case Kind::Variable: return variables_.at(expression.variable);
      case Kind::Add: return tag(on_numbers("add", values));
      case Kind::Subtract: return tag(on_numbers("sub", values));
      case Kind::Multiply: return tag(on_numbers("mul", values));
      case Kind::Less: return truth(on_numbers("icmp slt", values));
      case Kind::Let: return let(expression);
      case Kind::If: return choose(expression);
      case Kind::Nil: return "null";
      case Kind::Pair: return allocate(values, 0);
      case Kind::First: return load_field(values[0], 0);
      case Kind::Second: return load_field(values[0], 1);
      case Kind::Equal: return truth(compute("icmp eq %ref ", values[0], ", ", values[1]));
      case Kind::IsNumber: return truth(compute("trunc i64 ", bits_of(values[0]), " to i1"));
      case Kind::Function: return make_closure(program_.functions[expression.function]);
      case Kind::Call: return call(values[0], values[1]);
    }
    return {};
  }

  Value let(const Expression& expression) {
    variables_[expression.variable] = generate(expression.operands[0]);
    return generate(expression.operands[1]);
  }

  Value choose(const Expression& expression) {
    const std::string yes = new_name("then");
    const std::string no = new_name("else");
    const std::string join = new_name("join");
    const Value holds = compute("icmp ne i64 ", untag(generate(expression.operands[0])), ", 0");
    emit("br i1 ", holds, ", label %", yes, ", label %", no);
    const std::string from_yes = arm(yes, expression.operands[1], join);
    const std::string from_no = arm(no, expression.operands[2], join);
    begin_block(join);
    return compute("phi %ref ", from_yes, ", ", from_no);
  }

  // Gives the arm's input to the phi. If the arm has an If of its own, it ends in another block
  // than it began in.
  std::string arm(const std::string& label, const Expression& body, const std::string& join) {
    begin_block(label);
    const Value value = generate(body);
    emit("br label %", join);
    return "[ " + value + ", %" + current_block_ + " ]";
  }

  // ---- Numbers ----

  Value bits_of(const Value& value) { return compute("ptrtoint %ref ", value, " to i64"); }

  Value untag(const Value& number) { return compute("ashr i64 ", bits_of(number), ", 1"); }

  Value tag(const Value& integer) {
    const Value doubled = compute("shl i64 ", integer, ", 1");
    const Value bits = compute("or i64 ", doubled, ", 1");
    return compute("inttoptr i64 ", bits, " to %ref");
  }

  Value truth(const Value& bit) { return tag(compute("zext i1 ", bit, " to i64")); }

  Value on_numbers(const std::string& operation, const std::vector<Value>& numbers) {
    const Value left = untag(numbers[0]);
    const Value right = untag(numbers[1]);
    return compute(operation, " i64 ", left, ", ", right);
  }

  Value print(const Value& number) {
    emit("call void @rw_print_i64(i64 ", untag(number), ")");
    return number;
  }

  // ---- Objects ----

  // The fields' values are live across the call, so the rewrite makes roots of them.
  Value allocate(const std::vector<Value>& fields, int raw_bytes) {
    Value object = compute("call %ref @rw_alloc(i64 ", fields.size(), ", i64 ", raw_bytes, ")");
    for (std::size_t field = 0; field < fields.size(); ++field) {
      emit("store %ref ", fields[field], ", %ref ", address_of(object, field));
    }
    return object;
  }

  Value address_of(const Value& object, std::size_t word) {
    return compute("getelementptr i64, %ref ", object, ", i64 ", word);
  }

  Value load_field(const Value& object, std::size_t field) {
    return compute("load %ref, %ref ", address_of(object, field));
  }

  // ---- Closures ----

  Value make_closure(const sprig::Function& function) {
    std::vector<Value> captured;
    captured.reserve(function.captures.size());
    for (const sprig::Variable& name : function.captures) captured.push_back(variables_.at(name));
    const Value environment = allocate(captured, 0);
    Value closure = allocate({environment}, 8);
    emit("store ptr @", function.self, ", %ref ", address_of(closure, 1));
    return closure;
  }

  Value call(const Value& closure, const Value& argument) {
    const Value code = compute("load ptr, %ref ", address_of(closure, 1));
    return compute("call %ref ", code, "(%ref ", closure, ", %ref ", argument, ")");
  }

  // They are loaded in the entry block, since that comes before every use.
  void load_captures(const sprig::Function& function) {
    if (function.captures.empty()) return;  // @program has no closure to load from.
    const Value environment = load_field("%closure", 0);
    for (std::size_t field = 0; field < function.captures.size(); ++field) {
      variables_[function.captures[field]] = load_field(environment, field);
    }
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

  const sprig::Program& program_;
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
