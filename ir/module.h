// A module: one input file's types, constants, globals and functions.
//
// A function holds only its own values and blocks. All that functions share is here, so a question
// about an operand or a call usually takes both the module and the function.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ir/attribute.h"
#include "ir/constant.h"
#include "ir/diagnostic.h"
#include "ir/function.h"
#include "ir/id.h"
#include "ir/intrinsic.h"
#include "ir/metadata.h"
#include "ir/type.h"

namespace rootwalk::ir {

using FunctionId = Id<struct FunctionTag>;

enum class GlobalKind : std::uint8_t { Variable, Function, Alias };

enum class Linkage : std::uint8_t {
  External,
  Internal,
  Private,
  Weak,     // `weak` and `linkonce`: another definition may replace this one.
  WeakOdr,  // `weak_odr` and `linkonce_odr`: only by an equivalent one.
  Common,
  ExternWeak,
  AvailableExternally,
  Appending,  // `llvm.global_ctors`, `llvm.used` and the like.
};

enum class Visibility : std::uint8_t { Default, Hidden, Protected };

// Anything named with `@`.
struct Global {
  std::string name;
  GlobalKind kind = GlobalKind::Variable;
  Linkage linkage = Linkage::External;
  Visibility visibility = Visibility::Default;
  Position position;
  TypeId type;  // A variable's contents, or a function's signature.
  std::uint32_t address_space = 0;
  std::uint32_t alignment = 0;  // 0 if not given.
  std::string section;
  // Of all the objects that have a *comdat* of this name, the linker takes its members from one.
  std::string comdat;

  bool is_constant = false;
  ValueId initializer;  // A variable's value or an alias's target. Absent for a declaration.

  FunctionId body;  // Absent for a declaration.
  AttributeListId attributes = no_attributes;
  CallingConvention convention = CallingConvention::C;
  Intrinsic intrinsic = Intrinsic::None;

  bool is_defined() const {
    return (body || initializer) && linkage != Linkage::AvailableExternally;
  }
};

// The names of values and blocks, end to end in one string.
class Names {
 public:
  NameId add(std::string_view name) {
    const Range range{static_cast<std::uint32_t>(text_.size()),
                      static_cast<std::uint32_t>(name.size())};
    text_ += name;
    return ranges_.add(range);
  }
  std::string_view operator[](NameId id) const {
    return std::string_view(text_).substr(ranges_[id].first, ranges_[id].count);
  }

 private:
  std::string text_;
  Table<NameId, Range> ranges_;
};

struct Module {
  std::shared_ptr<const Source> source;
  std::string triple;
  std::string data_layout;

  Types types;
  Constants constants;
  Names names;
  Table<GlobalId, Global> globals;
  Table<FunctionId, Function> functions;
  Table<AttributeListId, AttributeList> attribute_lists{1};  // The first is `no_attributes`.
  Table<MetadataId, MetadataNode> metadata;
  Table<AnnotationsId, Annotations> annotations;

  TypeId type_of(const Function& function, ValueId value) const {
    return value.is_local() ? function[value].type : constants[value].type;
  }

  // An integer (cut to the type's width, or sign-extended to it), a pointer, or floating-point
  // bits.
  ValueId number(TypeId type, std::int64_t value);
  ValueId zero(TypeId type);  // 0, null or zeroinitializer.
  ValueId poison(TypeId type);
  ValueId address_of(GlobalId global);
  // Field, element or lane `index` of a constant, however the constant is written.
  ValueId member_of(ValueId constant, std::uint64_t index);

  // A linear search, for the few names that a pass or a user asks for.
  GlobalId find_global(std::string_view name) const;
  // Finds a function by name, or declares it.
  GlobalId declare_function(std::string_view name, TypeId signature);
};

// The value of an integer or pointer Number of up to 64 bits, sign-extended.
std::int64_t signed_value(const Module& module, ValueId number);
inline bool is_number(const Module& module, ValueId value) {
  return value.is_constant() && module.constants[value].kind == ConstantKind::Number;
}

// The function that a call or statepoint names directly, if it does.
inline GlobalId direct_callee(const Module& module, const Function& function, ValueId call) {
  const ValueId callee = function.operands(call)[0];
  if (!callee.is_constant()) return {};
  const Constant& target = module.constants[callee];
  const bool is_function = target.kind == ConstantKind::Address && target.low == 0 &&
                           module.globals[target.global].kind == GlobalKind::Function;
  return is_function ? target.global : GlobalId{};
}

// The intrinsic that an instruction calls, or None.
inline Intrinsic intrinsic_of(const Module& module, const Function& function, ValueId value) {
  if (!function[value].is_call()) return Intrinsic::None;
  const GlobalId callee = direct_callee(module, function, value);
  return callee ? module.globals[callee].intrinsic : Intrinsic::None;
}

// Whether a call, or the function that it names, has a function attribute.
bool call_has(const Module& module, const Function& function, ValueId call, Attribute attribute);

// The attributes of the function that a call names. There are none if the call is indirect, or
// gives the function another signature than it was declared with.
AttributeListId declared_attributes(const Module& module, const Function& function, ValueId call);

// Which globals other code can get hold of: those that are not `internal` or `private`, and those
// that the module names for any other purpose than to call them.
Table<GlobalId, bool> find_exposed(const Module& module);

// The bytes that a getelementptr adds, if all its indices are scalar numbers.
std::optional<std::int64_t> constant_offset(const Module& module, TypeId indexed,
                                            std::span<const ValueId> indices);
std::optional<std::int64_t> constant_offset(const Module& module, const Function& function,
                                            ValueId getelementptr);

}  // namespace rootwalk::ir
