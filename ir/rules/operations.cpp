// The type rules of single instructions: an `add` takes two integers of one type, a `zext` gives
// more bits than it takes. They need no knowledge of the code around the instruction, so the parser
// checks constant expressions by them too.
//
// There is a rule for each form (ir/opcode.h). What differs between the opcodes of one form, such
// as integers or floats, comes from their rows.

#include <algorithm>
#include <bit>
#include <vector>

#include "ir/input.h"
#include "ir/printer.h"
#include "ir/prose.h"

namespace rootwalk::ir {
namespace {

std::string_view describe(Takes takes) {
  switch (takes) {
    case Takes::Anything: return "a value";
    case Takes::Integers: return "integers";
    case Takes::Floats: return "floating-point numbers";
    case Takes::Pointers: return "pointers";
    case Takes::IntegersOrPointers: return "integers or pointers";
  }
  return {};
}

class OperationChecker {
 public:
  OperationChecker(const Module& module, const Function& function, const Value& value,
                   std::span<const ValueId> operands)
      : module_(module),
        types_(module.types),
        function_(function),
        value_(value),
        row_(info(value.opcode)),
        operands_(operands) {}

  void check() const {
    if (row_.form == Form::Unary || row_.form == Form::Binary || row_.form == Form::Cast ||
        row_.form == Form::Compare) {
      refuse_x87(module_, value_.type, value_.position);
      refuse_x87(module_, operand(0), value_.position);
    }
    switch (row_.form) {
      case Form::Unary: return check_arithmetic(1);
      case Form::Binary: return check_arithmetic(2);
      case Form::Cast: return check_cast();
      case Form::Compare: return check_comparison();
      case Form::Select: return check_select();
      case Form::Freeze: return check_uniform(1);
      case Form::Phi: return check_uniform(value_.targets.count);
      case Form::Alloca:
        require_sized(value_.element_type);
        return require_type(types_[operand(0)].kind == TypeKind::Integer, "an integer count",
                            operand(0));
      case Form::Load:
      case Form::Store: return check_memory_access();
      case Form::Fence: return require(info(value_.ordering).on_fence, "cannot have that ordering");
      case Form::AtomicRmw:
      case Form::CmpXchg: return check_atomic_update();
      case Form::GetElementPtr: return check_getelementptr();
      case Form::ExtractElement:
      case Form::InsertElement: return check_lane_access();
      case Form::ShuffleVector: return check_shuffle();
      case Form::ExtractValue:
      case Form::InsertValue: return check_member_access();
      case Form::LandingPad:
        return require(value_.is_cleanup || !operands_.empty(), "needs 'cleanup' or a clause");
      case Form::Branch: return require_same(operand(0), types::i1);
      case Form::Switch: return check_switch();
      case Form::Return: return check_return();
      case Form::Resume: return require_sized(operand(0));
      case Form::Jump:
      case Form::Unreachable: return require_operands(0);
      case Form::Call:
      case Form::GcResult:
      case Form::GcRelocate: return;  // Their rules are in calls.cpp.
      case Form::Parameter: fail_at(value_.position, "this is not an instruction");
    }
  }

 private:
  [[noreturn]] void fail(std::string_view rule) const {
    fail_at(value_.position, "'{}' {}", row_.name, rule);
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

  // The operands and the result all have one type.
  void check_uniform(std::size_t count) const {
    require_operands(count);
    require_sized(value_.type);
    for (std::size_t at = 0; at < count; ++at) require_same(operand(at), value_.type);
  }

  bool fits(TypeId type, Takes takes) const {
    switch (takes) {
      case Takes::Anything: return true;
      case Takes::Integers: return holds_integers(type);
      case Takes::Floats: return lane(type).is_floating();
      case Takes::Pointers: return holds_pointers(type);
      case Takes::IntegersOrPointers: return holds_integers(type) || holds_pointers(type);
    }
    return false;
  }

  void check_arithmetic(std::size_t count) const {
    check_uniform(count);
    require_type(fits(value_.type, row_.takes), describe(row_.takes), value_.type);
    if (row_.has(OpcodeInfo::divides) && lane(value_.type).bits > 64) {
      fail_at(value_.position, "unsupported '{}' of '{}': division stops at 64 bits", row_.name,
              print_type(module_, value_.type));
    }
  }

  // A bitcast may regroup lanes, but can't make a pointer, unmake one or change its address space.
  bool is_valid_bitcast(TypeId from, TypeId to) const {
    const auto bits = [&](TypeId type) { return lane(type).bits * types_[type].scalar_count; };
    return holds_pointers(from) == holds_pointers(to) &&
           lane(from).address_space == lane(to).address_space && lane(from).bits != 0 &&
           bits(from) == bits(to);
  }

  bool is_valid_cast(TypeId from, TypeId to) const {
    if (value_.opcode == Opcode::BitCast) return is_valid_bitcast(from, to);
    if (from == to || lanes(from) != lanes(to)) return false;
    if (row_.has(OpcodeInfo::narrows) && lane(to).bits >= lane(from).bits) return false;
    if (row_.has(OpcodeInfo::widens) && lane(to).bits <= lane(from).bits) return false;
    return fits(from, row_.takes) && fits(to, row_.gives);
  }

  void check_cast() const {
    require_operands(1);
    if (is_valid_cast(operand(0), value_.type)) return;
    fail(fmt::format("cannot turn '{}' into '{}'", print_type(module_, operand(0)),
                     print_type(module_, value_.type)));
  }

  void check_comparison() const {
    require_operands(2);
    const TypeId type = operand(0);
    require_same(operand(1), type);
    require_type(fits(type, row_.takes), describe(row_.takes), type);
    require(types_.lane_type(value_.type) == types::i1 && lanes(value_.type) == lanes(type),
            "gives one i1 for each lane");
  }

  void check_select() const {
    require_operands(3);
    const TypeId condition = operand(0);
    require_type(types_.lane_type(condition) == types::i1 &&
                     (lanes(condition) == 0 || lanes(condition) == lanes(value_.type)),
                 "an i1, or one for each lane, as its condition", condition);
    require_sized(value_.type);
    require_same(operand(1), value_.type);
    require_same(operand(2), value_.type);
  }

  void check_memory_access() const {
    const bool is_load = value_.opcode == Opcode::Load;
    require_operands(is_load ? 1 : 2);
    const TypeId type = is_load ? value_.type : operand(0);
    const TypeId address = operand(is_load ? 0 : 1);
    require_sized(type);
    require_type(types_[address].kind == TypeKind::Pointer, "a pointer as its address", address);
    if (!is_atomic(value_.ordering)) return;
    require(is_load ? info(value_.ordering).on_load : info(value_.ordering).on_store,
            "cannot have that ordering");
    require_atomic_size(type);
  }

  void check_atomic_update() const {
    const bool compares = value_.opcode == Opcode::CmpXchg;
    require_operands(compares ? 3 : 2);
    require_type(types_[operand(0)].kind == TypeKind::Pointer, "a pointer as its address",
                 operand(0));
    const TypeId type = operand(1);
    const Takes takes = compares ? Takes::IntegersOrPointers : info(value_.update).takes;
    require_type(fits(type, takes), describe(takes), type);
    require_atomic_size(type);
    if (compares) require_same(operand(2), type);
    const Ordering failure = compares ? value_.failure_ordering : Ordering::Monotonic;
    require(is_ordered(value_.ordering) && is_ordered(failure) && info(failure).on_load,
            "cannot have that ordering");
  }

  void require_atomic_size(TypeId type) const {
    const std::uint64_t bits = lane(type).bits * types_[type].scalar_count;
    require_type(bits >= 8 && std::has_single_bit(bits),
                 "a scalar of 1, 2, 4 or 8 bytes to be atomic", type);
    if (bits > 64 || lanes(type) != 0) {
      fail_at(value_.position, "unsupported atomic access to '{}'", print_type(module_, type));
    }
  }

  // LLVM steps 3 bytes from lane to lane of a <4 x i24>, but 4 through a [4 x i24]. Every later
  // stage takes the step to be the element's size.
  void require_lanes_spaced_as_elements(TypeId type) const {
    if (lanes(type) == 0 || (lane(type).bits + 7) / 8 == lane(type).size) return;
    fail_at(value_.position,
            "unsupported 'getelementptr' into '{}': its lanes don't take 1, 2, 4, 8 or 16 bytes",
            print_type(module_, type));
  }

  void check_getelementptr() const {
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
        require(index < types_.member_count(indexed),
                "picks a field that the struct does not have");
      } else {
        require_type(types_[indexed].kind == TypeKind::Array || lanes(indexed) != 0,
                     "a struct, array or vector to index into", indexed);
        require_lanes_spaced_as_elements(indexed);
      }
      indexed = types_.member_type(indexed, index);
    }
    require(has_vector == (lanes(value_.type) != 0), "gives a vector only if it takes one");
  }

  void check_lane_access() const {
    const bool inserts = value_.opcode == Opcode::InsertElement;
    require_operands(inserts ? 3 : 2);
    const TypeId vector = operand(0);
    const TypeId index = operand(operands_.size() - 1);
    require_type(lanes(vector) != 0, "a vector", vector);
    require_type(types_[index].kind == TypeKind::Integer, "an integer as its index", index);
    require_same(inserts ? operand(1) : value_.type, types_[vector].element);
    if (inserts) require_same(value_.type, vector);
  }

  void check_shuffle() const {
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

  void check_member_access() const {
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

  void check_switch() const {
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

  void check_return() const {
    const TypeId result = types_[module_.globals[function_.global].type].element;
    require_same(operands_.empty() ? types::void_type : operand(0), result);
  }

  const Module& module_;
  const Types& types_;
  const Function& function_;
  const Value& value_;
  const OpcodeInfo& row_;
  std::span<const ValueId> operands_;
};

}  // namespace

void check_operation(const Module& module, const Function& function, const Value& value,
                     std::span<const ValueId> operands) {
  OperationChecker(module, function, value, operands).check();
}

}  // namespace rootwalk::ir
