// Reads the text of a file of PTX.
#include <algorithm>
#include <cctype>
#include <sstream>

#include "tests/ptx/evaluator.h"

namespace rootwalk::test::ptx {
namespace {

bool is_in_word(char letter) {
  return std::isalnum(letter) != 0 || std::string_view("_$%.").find(letter) != std::string::npos;
}

class Reader {
 public:
  explicit Reader(const std::string& text) {
    for (std::size_t at = 0; at < text.size();) {
      std::size_t end = at + 1;
      if (text.compare(at, 2, "//") == 0) {
        end = text.find('\n', at);
      } else if (std::isspace(text[at]) == 0) {
        while (is_in_word(text[at]) && is_in_word(text[end])) ++end;
        tokens_.push_back(text.substr(at, end - at));
      }
      at = end;
    }
  }

  File file() {
    File file;
    while (at_ < tokens_.size()) {
      if (accept(".version") || accept(".target") || accept(".address_size")) {
        take();
        continue;
      }
      const bool has_linkage = peek() == ".visible" || peek() == ".extern" || peek() == ".weak";
      const std::string linkage = has_linkage ? take() : "";
      if (peek() == ".func" || peek() == ".entry") {
        file.functions.push_back(function(file));
        file.functions.back().linkage = linkage;
      } else {
        file.variables.push_back(variable());
        file.variables.back().linkage = linkage;
        expect(";");
      }
    }
    return file;
  }

 private:
  const std::string& peek(std::size_t ahead = 0) const { return tokens_.at(at_ + ahead); }
  std::string take() { return tokens_.at(at_++); }
  bool accept(const std::string& token) {
    if (peek() != token) return false;
    ++at_;
    return true;
  }
  void expect(const std::string& token) {
    if (!accept(token)) require(false, "expected " + token + " before " + peek());
  }

  std::uint64_t number() {
    if (accept("-")) return -number();
    const std::string text = take();
    const bool is_float = text.starts_with("0f") || text.starts_with("0d");
    return is_float ? std::stoull(text.substr(2), nullptr, 16) : std::stoull(text, nullptr, 0);
  }

  std::vector<Operand> list_until(const std::string& end) {
    std::vector<Operand> list;
    while (!accept(end)) {
      if (!list.empty()) expect(",");
      list.push_back(operand());
    }
    return list;
  }

  Operand operand() {
    if (accept("{")) return {.name = "{", .list = list_until("}")};
    if (accept("(")) return {.name = "(", .list = list_until(")")};
    if (accept("[")) return list_until("]").at(0);
    Operand result;
    if (peek() == "-" || std::isdigit(peek()[0]) != 0) {
      result.number = number();
      if (!accept("(")) return result;
      const int byte = __builtin_ctzll(result.number) / 8;
      result = list_until(")").at(0);
      result.byte = byte;
      return result;
    }
    result.name = take();
    if (result.name == "generic" && accept("(")) {
      result = list_until(")").at(0);
      result.is_generic = true;
    }
    if (accept("+")) result.number = number();
    return result;
  }

  Variable variable() {
    Variable result{.space = take().substr(1)};
    if (accept(".align")) result.alignment = number();
    result.unit = Type(take().substr(1)).bits / 8;
    require(result.unit != 0, "expected a type before " + peek());
    if (result.alignment == 0) result.alignment = result.unit;
    while (peek()[0] == '.' || std::isdigit(peek()[0]) != 0) take();  // `.ptr .global .align 1`
    result.name = take();
    if (accept("[")) {
      result.count = peek() == "]" ? 0 : number();
      expect("]");
    }
    if (accept("=")) result.values = accept("{") ? list_until("}") : std::vector{operand()};
    return result;
  }

  std::vector<Variable> parameters() {
    std::vector<Variable> list;
    if (!accept("(")) return list;
    while (!accept(")")) {
      if (!list.empty()) expect(",");
      list.push_back(variable());
    }
    return list;
  }

  // Gives the name between the two lists.
  std::string signature(Signature& signature) {
    signature.results = parameters();
    std::string name = take();
    signature.parameters = parameters();
    accept(".noreturn");
    return name;
  }

  void registers(Function& function) {
    const unsigned bits = Type(take().substr(1)).bits;
    do {
      const std::string name = take();
      if (accept("<")) {
        for (auto count = number(); count-- > 0;)
          function.registers[name + std::to_string(count)] = bits;
        expect(">");
      } else {
        function.registers[name] = bits;
      }
    } while (accept(","));
    expect(";");
  }

  void labelled(Function& function) {
    const std::string label = take();
    expect(":");
    if (accept(".callprototype")) {
      signature(function.prototypes[label]);
      expect(";");
    } else if (accept(".branchtargets")) {
      function.branch_targets[label] = list_until(";");
    } else {
      require(function.labels.emplace(label, function.body.size()).second, "twice: " + label);
    }
  }

  Statement statement() {
    const std::size_t first = at_;
    Statement result;
    if (peek() == "{" || peek() == "}") {
      result.words = {take()};
    } else if (peek() == ".param" || peek() == ".local") {
      result.words = {"declare"};
      result.declared = variable();
      expect(";");
    } else {
      if (accept("@")) {
        result.is_negated = accept("!");
        result.guard = take();
      }
      std::istringstream opcode(take());
      for (std::string word; std::getline(opcode, word, '.');) result.words.push_back(word);
      result.operands = list_until(";");
    }
    for (std::size_t at = first; at < at_; ++at) result.text += tokens_[at] + " ";
    return result;
  }

  Function function(File& file) {
    Function result;
    result.is_kernel = take() == ".entry";
    result.name = signature(result);
    if (accept(";")) return result;
    for (int depth = 0; depth > 0 || result.body.empty();) {
      if (accept(".reg")) {
        registers(result);
      } else if (peek() == ".shared") {  // llc puts one in the only kernel that uses it.
        file.variables.push_back(variable());
        expect(";");
      } else if (accept(".pragma")) {
        while (take() != ";") continue;
      } else if (peek() != "}" && peek(1) == ":") {
        labelled(result);
      } else {
        depth += peek() == "{" ? 1 : peek() == "}" ? -1 : 0;
        result.body.push_back(statement());
      }
    }
    return result;
  }

  std::vector<std::string> tokens_;
  std::size_t at_ = 0;
};

}  // namespace

bool Statement::has(const std::string& word) const {
  return std::find(words.begin(), words.end(), word) != words.end();
}

File read(const std::string& text) { return Reader(text).file(); }

}  // namespace rootwalk::test::ptx
