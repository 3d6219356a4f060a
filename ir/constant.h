// Constants, and the id that names any operand.
//
// There are no constant expressions. The parser folds each one to a number or to a symbol plus an
// offset, which is all that an object file can say, and the printer spells it out again.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/hash_index.h"
#include "ir/id.h"
#include "ir/type.h"

namespace rootwalk::ir {

using GlobalId = Id<struct GlobalTag>;

// A parameter or instruction of the function at hand, or (with the top bit set) a constant of
// the module. Only the first kind may index a Table<ValueId, T>.
struct ValueId {
  static constexpr std::uint32_t constant_bit = 1U << 31;
  std::uint32_t index = no_index;

  constexpr bool is_local() const { return index < constant_bit; }
  constexpr bool is_constant() const { return index >= constant_bit && index != no_index; }
  constexpr explicit operator bool() const { return index != no_index; }
  constexpr auto operator<=>(const ValueId&) const = default;
};

enum class ConstantKind : std::uint8_t {
  Number,     // An integer, a float's or double's bits, or a pointer: null is 0.
  Address,    // `global + low`, less `relative_to` if that is set; a pointer or an integer.
  Undef,      // Any bits, which may differ at each use.
  Poison,     // Likewise, and so is whatever is computed from it.
  Zero,       // `zeroinitializer` of a vector, array or struct; `none` of a token.
  Aggregate,  // A vector, array or struct, element by element.
  Bytes,      // An array of i8, written c"...".
};

struct Constant {
  ConstantKind kind = ConstantKind::Number;
  TypeId type;
  std::uint64_t low = 0;  // A Number's bits are zero above its type's width.
  std::uint64_t high = 0;
  GlobalId global;
  GlobalId relative_to;
  Range contents;  // See `elements` and `bytes`.

  bool is_undefined() const { return kind == ConstantKind::Undef || kind == ConstantKind::Poison; }
  bool operator==(const Constant&) const = default;
};

// All but Aggregate and Bytes constants are interned, so equal ones have equal ids.
class Constants {
 public:
  // The result is invalidated by making a constant.
  const Constant& operator[](ValueId id) const {
    return constants_[id.index & ~ValueId::constant_bit];
  }
  std::uint32_t size() const { return static_cast<std::uint32_t>(constants_.size()); }
  std::span<const ValueId> elements(const Constant& aggregate) const {
    return elements_[aggregate.contents];
  }
  std::string_view bytes(const Constant& string) const {
    return std::string_view(bytes_).substr(string.contents.first, string.contents.count);
  }

  ValueId intern(const Constant& constant);
  ValueId aggregate(TypeId type, std::span<const ValueId> elements);
  ValueId string(TypeId type, std::string_view bytes);

 private:
  ValueId add(const Constant& constant);

  std::vector<Constant> constants_;
  HashIndex index_;
  Pool<ValueId> elements_;
  std::string bytes_;
};

}  // namespace rootwalk::ir
