// Runs PTX without a GPU: as much of it as we and llc write for the tests' programs.
//
// It is trusted because it gives those programs' native answers on llc's output. And it is stricter
// than a GPU. It throws at a register or a name that was not declared, at an access that is
// misaligned, out of range or in the wrong state space, and at a call whose parameters are not
// declared as the callee's or the prototype's are.
//
// Each bit also carries whether it was ever written. Copying a struct's padding is fine, but an
// unwritten bit must not reach a branch, an address or the kernel's output.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace rootwalk::test::ptx {

// ---- evaluator.cpp ----

struct Launch {
  unsigned blocks = 1;
  unsigned threads = 1;
  // Those after `out`, each with the size of its parameter. The default is the `int` 4.
  std::vector<std::string> arguments = {std::string("\4\0\0\0", 4)};
};

// Links the files, runs `kernel(long* out, ...)`, and gives the 512 numbers of `out`.
std::vector<std::int64_t> evaluate(const std::vector<std::string>& files,
                                   const Launch& launch = {});

// ---- reader.cpp ----

struct Operand {
  std::string name;           // Empty for a number.
  std::uint64_t number = 0;   // Or the offset from `name`.
  bool is_generic = false;    // `generic(name)`, in an initializer,
  int byte = -1;              // which a mask may take one byte of.
  std::vector<Operand> list;  // `{a, b}` or `(a, b)`
};

// A variable or a parameter.
struct Variable {
  std::string name, linkage, space;
  unsigned alignment = 0, unit = 0;    // In bytes.
  std::optional<std::uint64_t> count;  // If it is an array.
  std::vector<Operand> values;

  std::uint64_t size() const { return unit * count.value_or(1); }
};

struct Signature {
  std::vector<Variable> results, parameters;
};

struct Statement {
  std::string text;
  std::string guard;
  bool is_negated = false;
  std::vector<std::string> words;  // `ld`, `param`, `b32`; or `{`, `}` or `declare`.
  std::vector<Operand> operands;
  Variable declared;

  bool has(const std::string& word) const;
};

struct Function : Signature {
  std::string name, linkage;
  bool is_kernel = false;
  std::vector<Statement> body;
  std::map<std::string, unsigned> registers;  // The bits of each.
  std::map<std::string, std::size_t> labels;
  std::map<std::string, Signature> prototypes;
  std::map<std::string, std::vector<Operand>> branch_targets;
};

struct File {
  std::vector<Function> functions;  // A declaration has no body.
  std::vector<Variable> variables;
};

File read(const std::string& text);

// ---- operations.cpp ----

struct Bits {
  std::uint64_t value = 0;
  std::uint64_t unwritten = 0;
};

// A word such as `s32`. Any other has no bits.
struct Type {
  explicit Type(const std::string& word);
  char letter = 0;
  unsigned bits = 0;
};

// The type's bits, extended to 64 as its letter says.
Bits extend(Bits bits, Type type);

// An instruction that only computes. `in` has the operands after the first.
Bits compute(const Statement& statement, std::vector<Bits> in, bool& carry);

inline void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

}  // namespace rootwalk::test::ptx
