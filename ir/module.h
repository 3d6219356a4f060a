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
#include <vector>

#include "ir/attribute.h"
#include "ir/containers.h"
#include "ir/diagnostic.h"
#include "ir/function.h"
#include "ir/intrinsic.h"
#include "ir/type.h"

namespace rootwalk::ir {

using FunctionId = Id<struct FunctionTag>;
using MetadataId = Id<struct MetadataTag>;

enum class ConstantKind : std::uint8_t {
  Number,     // An integer, a float's or double's bits, or a pointer: null is 0.
  Address,    // `global + low`, less `relative_to` if that is set; a pointer or an integer.
  Undef,      // Any bits, which may differ at each use.
  Poison,     // Likewise, and so is whatever is computed from it.
  Zero,       // `zeroinitializer` of a vector, array or struct; `none` of a token.
  Aggregate,  // A vector, array or struct, element by element.
  Bytes,      // An array of i8, written c"...".
};

// There are no constant expressions. The parser folds each one to a number or to a symbol plus an
// offset, which is all that an object file can say, and the printer spells it out again.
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

// Equal constants have equal ids, unless they are Aggregates or Bytes.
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

// One of a node, a constant or a string; or none of them, for `null`.
struct MetadataOperand {
  MetadataId node;
  ValueId constant;
  std::optional<std::string> string;
};

// A tuple `!{...}`. Debug information is an empty tuple here; debug_info.h reads it.
struct MetadataNode {
  bool distinct = false;
  std::vector<MetadataOperand> operands;
};

// The metadata on one instruction that matters to this compiler: what may alias, and which way a
// branch goes. The parser skips the rest.
struct Annotations {
  MetadataId tbaa;
  MetadataId alias_scope;
  MetadataId noalias;
  MetadataId invariant_load;
  MetadataId branch_weights;  // `!prof`
};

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
  // Names a group of globals that several object files may define. The linker keeps one copy.
  std::string comdat;

  bool is_constant = false;
  bool is_thread_local = false;  // Each thread has a copy, and the name stands for its own.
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

inline constexpr std::string_view stack_map_symbol = "__LLVM_StackMaps";

struct Module {
  std::shared_ptr<const Source> source;
  Target target = Target::X64;
  std::string triple;
  std::string data_layout;
  Linkage stack_map_linkage = Linkage::Internal;  // `module asm` may export `stack_map_symbol`.

  Types types{target};
  Constants constants;
  Names names;
  Table<GlobalId, Global> globals;
  Table<FunctionId, Function> functions;
  Table<AttributeListId, AttributeList> attribute_lists{1};  // The first is `no_attributes`.
  Table<MetadataId, MetadataNode> metadata;
  Table<AnnotationsId, Annotations> annotations;

  // On a GPU each address space is a memory with addresses of its own, and address space 0 has
  // *generic* addresses, which reach them all. So there an `addrspacecast` changes a pointer's
  // bits.
  bool has_generic_addresses() const { return target == Target::Nvptx64; }

  TypeId type_of(const Function& function, ValueId value) const {
    return value.is_local() ? function[value].type : constants[value].type;
  }

  // The integer, pointer or floating-point number with these bits, cut or sign-extended to fit.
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

// The statepoint that each token stands for. A statepoint is its own token. A landing pad is the
// token of the statepoint that unwinds to it, if only one does. Absent for every other value.
Table<ValueId, ValueId> statepoints_of_tokens(const Function& function);

// Which globals other code can get hold of: those that are not `internal` or `private`, and those
// that the module names for any other purpose than to call them.
Table<GlobalId, bool> find_exposed(const Module& module);

// The bytes that a getelementptr adds, if all its indices are scalar numbers.
std::optional<std::int64_t> constant_offset(const Module& module, TypeId indexed,
                                            std::span<const ValueId> indices);
std::optional<std::int64_t> constant_offset(const Module& module, const Function& function,
                                            ValueId getelementptr);

}  // namespace rootwalk::ir
