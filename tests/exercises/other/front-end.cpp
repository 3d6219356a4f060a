// Variables live in allocas, and arithmetic is done on the tagged words. A closure is one object,
// whose first field is the address of its code, made to look like a number.
#include <string>

#include "course/steps/front_end.h"

namespace {

using rootwalk::sprig::Expression, rootwalk::sprig::Function, rootwalk::sprig::Kind;
using std::string, std::to_string;

struct Emitter {
  const rootwalk::sprig::Program& program;
  const Function& function;
  string allocas{};
  string code{};
  int count = 0;

  string let(const string& instruction) {
    string name = "%v" + to_string(++count);
    code += name + " = " + instruction + '\n';
    return name;
  }
  string word(const Expression& e) { return let("ptrtoint %ref " + value(e) + " to i64"); }
  string ref(const string& instruction) {
    return let("inttoptr i64 " + let(instruction) + " to %ref");
  }
  string flag(const string& test) { return ref("select i1 " + let(test) + ", i64 3, i64 1"); }
  string at(const string& object, std::size_t field) {
    return let("getelementptr i8, %ref " + object + ", i64 " + to_string(8 * field));
  }
  void set(const string& place, const string& to) {
    code += "store %ref " + to + ", " + place + '\n';
  }
  string slot(const string& name) {
    allocas += '%' + name + " = alloca %ref\n";
    return "ptr %" + name;
  }

  string variable(const string& name) {
    if (name == function.self) return "%self";
    if (name == function.parameter) return "%x";
    for (std::size_t i = 0; i < function.captures.size(); ++i) {
      if (function.captures[i] == name) return let("load %ref, %ref " + at("%self", i + 1));
    }
    return let("load %ref, ptr %" + name);
  }

  string value(const Expression& e) {
    const auto& of = e.operands;
    switch (e.kind) {
      case Kind::Number: return "inttoptr (i64 " + to_string(e.number * 2 + 1) + " to %ref)";
      case Kind::Nil: return "null";
      case Kind::Variable: return variable(e.variable);
      case Kind::Print: {
        const string a = word(of[0]);
        const string number = let("ashr i64 " + a + ", 1");
        code += "call void @rw_print_i64(i64 " + number + ")\n";
        return let("inttoptr i64 " + a + " to %ref");
      }
      case Kind::Add:
      case Kind::Subtract:
      case Kind::Multiply:
      case Kind::Less: {
        const string a = word(of[0]);  // A number may cross a call as an integer.
        const string b = word(of[1]);
        if (e.kind == Kind::Less) return flag("icmp sgt i64 " + b + ", " + a);
        const string even = let("sub i64 " + b + ", 1");
        if (e.kind == Kind::Add) return ref("add i64 " + a + ", " + even);
        if (e.kind == Kind::Subtract) return ref("sub i64 " + a + ", " + even);
        return ref("add i64 1, " + let("mul i64 " + let("ashr i64 " + a + ", 1") + ", " + even));
      }
      case Kind::Equal: {
        const string a = value(of[0]);
        return flag("icmp eq %ref " + a + ", " + value(of[1]));
      }
      case Kind::IsNumber: return flag("icmp ne i64 0, " + let("and i64 1, " + word(of[0])));
      case Kind::Let: set(slot(e.variable), value(of[0])); return value(of[1]);
      case Kind::If: {
        const string id = to_string(++count);
        const string result = slot("r" + id);
        const string is_zero = let("icmp eq i64 1, " + word(of[0]));
        code += "br i1 " + is_zero + ", label %arm2." + id + ", label %arm1." + id + '\n';
        for (const int arm : {2, 1}) {
          code += "arm" + to_string(arm) + '.' + id + ":\n";
          set(result, value(of[arm]));
          code += "br label %end" + id + '\n';
        }
        code += "end" + id + ":\n";
        return let("load %ref, " + result);
      }
      case Kind::Pair: {  // It is allocated before its halves are, and holds them in reverse.
        string pair = let("call %ref @rw_alloc(i64 2, i64 0)");
        for (const int half : {0, 1}) {
          const string place = at(pair, 1 - half);
          set("%ref " + place, value(of[half]));
        }
        return pair;
      }
      case Kind::First: return let("load %ref, %ref " + at(value(of[0]), 1));
      case Kind::Second: return let("load %ref, %ref " + value(of[0]));
      case Kind::Function: {
        const Function& made = program.functions[e.function];
        string closure =
            let("call %ref @rw_alloc(i64 " + to_string(made.captures.size() + 1) + ", i64 0)");
        const string doubled =
            let("shl i64 " + let("ptrtoint ptr @" + made.self + " to i64") + ", 1");
        set("%ref " + closure, ref("or i64 1, " + doubled));
        for (std::size_t i = 0; i < made.captures.size(); ++i) {
          const string captured = variable(made.captures[i]);
          set("%ref " + at(closure, i + 1), captured);
        }
        return closure;
      }
      case Kind::Call: {
        const string callee = value(of[0]);
        return let("call %ref @apply(%ref " + callee + ", %ref " + value(of[1]) + ")");
      }
    }
    return {};
  }
};

}  // namespace

string rootwalk::steps::generate_ir(const sprig::Program& program) {
  string text = R"(define %ref @apply(%ref %f, %ref %x) gc "statepoint-example" {
%word = load i64, %ref %f
%address = lshr i64 %word, 1
%code = inttoptr i64 %address to ptr
%result = musttail call %ref %code(%ref %f, %ref %x)
ret %ref %result
}
)";
  for (const Function& function : program.functions) {
    Emitter emitter{program, function};
    const string result = emitter.value(function.body);
    text += "define %ref @" + function.self +
            "(%ref %self, %ref %x) gc \"statepoint-example\" {\n" + emitter.allocas + emitter.code +
            "ret %ref " + result + "\n}\n";
  }
  return text;
}
