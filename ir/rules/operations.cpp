#include "ir/rules/operations.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "ir/fail.h"
#include "ir/printer.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

class OperationChecker {
 public:
  OperationChecker(const Module& module, const Function& function, const Value& value,
                   std::span<const ValueId> operands)
      : module_(module),
        types_(module.types),
        function_(function),
        value_(value),
        operands_(operands) {}

  void check() const;

 private:
  [[noreturn]] void fail(std::string_view rule) const {
    fail_at(value_.position, "'{}' {}", spell(opcode_names, value_.opcode), rule);
  }
  void require(bool holds, std::string_view rule) const {
    if (!holds) fail(rule);
  }
  void require_type(bool holds, std::string_view wanted, TypeId found) const {
    if (!holds) fail(fmt::format("needs {}, not '{}'", wanted, print_type(module_, found)));
  }
  void require_same(TypeId found, TypeId wanted) const {
    if (found == wanted) return;
    require_type(false, fmt::format("'{}'", print_type(module_, wanted)), found);
  }
  void require_operands(std::size_t count) const {
    require(operands_.size() == count, "has the wrong number of operands");
  }
  void require_sized(TypeId type) const {
    require_type(types_[type].is_sized, "a type with a size", type);
  }
  TypeId operand(std::size_t index) const {
    require(index < operands_.size(), "has too few operands");
    return module_.type_of(function_, operands_[index]);
  }
  const Type& lane(TypeId type) const { return types_[types_.lane_type(type)]; }
  bool holds_integers(TypeId type) const { return lane(type).kind == TypeKind::Integer; }
  bool holds_pointers(TypeId type) const { return lane(type).kind == TypeKind::Pointer; }
  // 0 for a scalar.
  std::uint64_t lanes(TypeId type) const {
    return types_[type].kind == TypeKind::Vector ? types_[type].count : 0;
  }

  void check_uniform(std::size_t count) const;
  void check_integer_arithmetic() const;
  bool is_valid_cast(TypeId from, TypeId to) const;
  void check_comparison() const;
  void check_select() const;
  void check_memory_access() const;
  void check_getelementptr() const;
  void check_lane_access() const;
  void check_shuffle() const;
  void check_member_access() const;
  void check_switch() const;
  void check_return() const;

  const Module& module_;
  const Types& types_;
  const Function& function_;
  const Value& value_;
  std::span<const ValueId> operands_;
};

// The operands and the result all have one type.
void OperationChecker::check_uniform(std::size_t count) const {
  require_operands(count);
  require_sized(value_.type);
  for (std::size_t at = 0; at < count; ++at) require_same(operand(at), value_.type);
}

void OperationChecker::check_integer_arithmetic() const {
  check_uniform(2);
  require_type(holds_integers(value_.type), "integers", value_.type);
  const bool divides = value_.opcode >= Opcode::UDiv && value_.opcode <= Opcode::SRem;
  if (divides && lane(value_.type).bits > 64) {
    fail_at(value_.position, "unsupported '{}' of '{}': division stops at 64 bits",
            spell(opcode_names, value_.opcode), print_type(module_, value_.type));
  }
}

bool OperationChecker::is_valid_cast(TypeId from, TypeId to) const {
  const Type& source = lane(from);
  const Type& target = lane(to);
  const bool integers = holds_integers(from) && holds_integers(to);
  const bool pointers = holds_pointers(from) && holds_pointers(to);
  if (value_.opcode == Opcode::BitCast) {
    const auto bits = [&](TypeId type) { return lane(type).bits * types_[type].scalar_count; };
    const bool keeps_space = pointers ? source.address_space == target.address_space
                                      : !holds_pointers(from) && !holds_pointers(to);
    return keeps_space && source.bits != 0 && bits(from) == bits(to);
  }
  if (lanes(from) != lanes(to)) return false;
  switch (value_.opcode) {
    case Opcode::Trunc: return integers && source.bits > target.bits;
    case Opcode::ZExt:
    case Opcode::SExt: return integers && source.bits < target.bits;
    case Opcode::FPTrunc: return source.kind == TypeKind::Double && target.kind == TypeKind::Float;
    case Opcode::FPExt: return source.kind == TypeKind::Float && target.kind == TypeKind::Double;
    case Opcode::FPToUI:
    case Opcode::FPToSI: return source.is_floating() && holds_integers(to);
    case Opcode::UIToFP:
    case Opcode::SIToFP: return holds_integers(from) && target.is_floating();
    case Opcode::PtrToInt: return holds_pointers(from) && holds_integers(to);
    case Opcode::IntToPtr: return holds_integers(from) && holds_pointers(to);
    default: return pointers && source.address_space != target.address_space;
  }
}

void OperationChecker::check_comparison() const {
  require_operands(2);
  const TypeId type = operand(0);
  require_same(operand(1), type);
  if (value_.opcode == Opcode::FCmp) {
    require_type(lane(type).is_floating(), "floating-point numbers", type);
  } else {
    require_type(holds_integers(type) || holds_pointers(type), "integers or pointers", type);
  }
  require(types_.lane_type(value_.type) == types::i1 && lanes(value_.type) == lanes(type),
          "gives one i1 for each lane");
}

void OperationChecker::check_select() const {
  require_operands(3);
  const TypeId condition = operand(0);
  require_type(types_.lane_type(condition) == types::i1 &&
                   (lanes(condition) == 0 || lanes(condition) == lanes(value_.type)),
               "an i1, or one for each lane, as its condition", condition);
  require_sized(value_.type);
  require_same(operand(1), value_.type);
  require_same(operand(2), value_.type);
}

void OperationChecker::check_memory_access() const {
  const bool is_load = value_.opcode == Opcode::Load;
  require_operands(is_load ? 1 : 2);
  const TypeId type = is_load ? value_.type : operand(0);
  const TypeId address = operand(is_load ? 0 : 1);
  require_sized(type);
  require_type(types_[address].kind == TypeKind::Pointer, "a pointer as its address", address);
  if (value_.ordering == Ordering::NotAtomic) return;
  require(value_.ordering != Ordering::AcquireRelease &&
              value_.ordering != (is_load ? Ordering::Release : Ordering::Acquire),
          "cannot have that ordering");
  const std::uint64_t bits = lane(type).bits * types_[type].scalar_count;
  require_type(bits >= 8 && std::has_single_bit(bits),
               "a scalar of 1, 2, 4 or 8 bytes to be atomic", type);
  if (bits > 64 || lanes(type) != 0) {
    fail_at(value_.position, "unsupported atomic access to '{}'", print_type(module_, type));
  }
}

void OperationChecker::check_getelementptr() const {
  require_type(holds_pointers(operand(0)), "a pointer", operand(0));
  require_same(types_.lane_type(value_.type), types_.lane_type(operand(0)));
  TypeId indexed = value_.element_type;
  if (operands_.size() > 1) require_sized(indexed);
  bool has_vector = false;
  for (std::size_t at = 0; at < operands_.size(); ++at) {
    const TypeId type = operand(at);
    has_vector |= lanes(type) != 0;
    require_type(lanes(type) == 0 || lanes(type) == lanes(value_.type), "vectors of one length",
                 type);
    if (at >= 1) require_type(holds_integers(type), "integers as indices", type);
    if (at < 2) continue;
    std::uint64_t index = 0;
    if (types_[indexed].kind == TypeKind::Struct) {
      if (lanes(type) != 0) fail_at(value_.position, "unsupported vector index into a struct");
      require(type == types::i32 && is_number(module_, operands_[at]),
              "needs a constant i32 to pick a struct's field");
      index = module_.constants[operands_[at]].low;
      require(index < types_.member_count(indexed), "picks a field that the struct does not have");
    } else {
      require_type(types_[indexed].kind == TypeKind::Array || lanes(indexed) != 0,
                   "a struct, array or vector to index into", indexed);
    }
    indexed = types_.member_type(indexed, index);
  }
  require(has_vector == (lanes(value_.type) != 0), "gives a vector only if it takes one");
}

void OperationChecker::check_lane_access() const {
  const bool inserts = value_.opcode == Opcode::InsertElement;
  require_operands(inserts ? 3 : 2);
  const TypeId vector = operand(0);
  const TypeId index = operand(operands_.size() - 1);
  require_type(lanes(vector) != 0, "a vector", vector);
  require_type(types_[index].kind == TypeKind::Integer, "an integer as its index", index);
  require_same(inserts ? operand(1) : value_.type, types_[vector].element);
  if (inserts) require_same(value_.type, vector);
}

void OperationChecker::check_shuffle() const {
  require_operands(3);
  const TypeId vector = operand(0);
  const TypeId mask = operand(2);
  require_type(lanes(vector) != 0, "a vector", vector);
  require_same(operand(1), vector);
  require(operands_[2].is_constant() && lanes(mask) != 0 && types_[mask].element == types::i32,
          "needs a constant vector of i32 as its mask");
  require(
      lanes(value_.type) == lanes(mask) && types_[value_.type].element == types_[vector].element,
      "gives one lane for each lane of its mask");
  for (const ValueId id : module_.constants.elements(module_.constants[operands_[2]])) {
    const Constant& pick = module_.constants[id];
    require(pick.is_undefined() || (is_number(module_, id) && pick.low < 2 * lanes(vector)),
            "picks a lane that its operands do not have");
  }
}

void OperationChecker::check_member_access() const {
  const bool inserts = value_.opcode == Opcode::InsertValue;
  const std::size_t first_index = inserts ? 2 : 1;
  require(operands_.size() > first_index, "needs an index");
  TypeId member = operand(0);
  for (const ValueId index : operands_.subspan(first_index)) {
    require(is_number(module_, index) && types_[member].is_aggregate() &&
                module_.constants[index].low < types_.member_count(member),
            "picks a member that is not there");
    member = types_.member_type(member, module_.constants[index].low);
  }
  require_same(inserts ? operand(1) : value_.type, member);
  if (inserts) require_same(value_.type, operand(0));
}

void OperationChecker::check_switch() const {
  require_type(types_[operand(0)].kind == TypeKind::Integer, "an integer", operand(0));
  std::vector<ValueId> cases(operands_.begin() + 1, operands_.end());
  for (const ValueId number : cases) {
    require(is_number(module_, number), "needs constant integers as its cases");
    require_same(module_.constants[number].type, operand(0));
  }
  std::sort(cases.begin(), cases.end());
  const auto twice = std::adjacent_find(cases.begin(), cases.end());
  if (twice != cases.end()) {
    fail(fmt::format("has two cases for {}", print_constant(module_, *twice)));
  }
}

void OperationChecker::check_return() const {
  const TypeId result = types_[module_.globals[function_.global].type].element;
  require_same(operands_.empty() ? types::void_type : operand(0), result);
}

void OperationChecker::check() const {
  const Opcode opcode = value_.opcode;
  if (opcode >= Opcode::Add && opcode <= Opcode::Xor) return check_integer_arithmetic();
  if (opcode >= Opcode::FAdd && opcode <= Opcode::FNeg) {
    check_uniform(opcode == Opcode::FNeg ? 1 : 2);
    return require_type(lane(value_.type).is_floating(), "floating-point numbers", value_.type);
  }
  if (is_cast(opcode)) {
    require_operands(1);
    if (is_valid_cast(operand(0), value_.type)) return;
    fail(fmt::format("cannot turn '{}' into '{}'", print_type(module_, operand(0)),
                     print_type(module_, value_.type)));
  }
  switch (opcode) {
    case Opcode::ICmp:
    case Opcode::FCmp: return check_comparison();
    case Opcode::Select: return check_select();
    case Opcode::Freeze: return check_uniform(1);
    case Opcode::Phi: return check_uniform(value_.targets.count);
    case Opcode::Alloca:
      require_sized(value_.element_type);
      return require_type(types_[operand(0)].kind == TypeKind::Integer, "an integer count",
                          operand(0));
    case Opcode::Load:
    case Opcode::Store: return check_memory_access();
    case Opcode::Fence:
      return require(value_.ordering >= Ordering::Acquire, "cannot have that ordering");
    case Opcode::GetElementPtr: return check_getelementptr();
    case Opcode::ExtractElement:
    case Opcode::InsertElement: return check_lane_access();
    case Opcode::ShuffleVector: return check_shuffle();
    case Opcode::ExtractValue:
    case Opcode::InsertValue: return check_member_access();
    case Opcode::LandingPad:
      return require(value_.is_cleanup || !operands_.empty(), "needs 'cleanup' or a clause");
    case Opcode::Branch: return require_same(operand(0), types::i1);
    case Opcode::Switch: return check_switch();
    case Opcode::Return: return check_return();
    case Opcode::Resume: return require_sized(operand(0));
    case Opcode::Jump:
    case Opcode::Unreachable: return require_operands(0);
    default: fail_at(value_.position, "this is not an instruction");
  }
}

}  // namespace

void check_operation(const Module& module, const Function& function, const Value& value,
                     std::span<const ValueId> operands) {
  OperationChecker(module, function, value, operands).check();
}

}  // namespace rootwalk::ir
