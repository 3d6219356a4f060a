// The IR's types, and their layout in x86-64 memory.
//
// Types are interned: two types are equal exactly when their ids are. A *reference* is a pointer
// in address space 1, the only kind of value that the collector moves. NVPTX lays types out in the
// same way, but has no references: there address space 1 is the GPU's global memory.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/containers.h"

namespace rootwalk::ir {

using TypeId = Id<struct TypeTag>;

enum class TypeKind : std::uint8_t {
  Void,
  Token,
  Metadata,
  Integer,
  Float,
  Double,
  X87,  // `x86_fp80`, C's `long double`. It can be kept in memory, but not computed with.
  Pointer,
  Vector,
  Array,
  Struct,
  Function,
};

// The machine that a module is compiled for.
enum class Target : std::uint8_t { X64, Nvptx64 };

inline constexpr std::uint32_t reference_address_space = 1;
inline constexpr std::uint64_t saturated = std::uint64_t{1} << 60;  // Where sizes and counts stop.

struct Type {
  TypeKind kind = TypeKind::Void;
  std::uint32_t bits = 0;           // Integer, Float, Double, X87, Pointer.
  std::uint32_t address_space = 0;  // Pointer.
  std::uint64_t count = 0;          // Vector, Array.
  TypeId element;                   // Vector, Array; a Function's result.
  std::vector<TypeId> members;      // A Struct's fields; a Function's parameters.
  bool packed = false;              // Struct.
  bool variadic = false;            // Function.
  bool opaque = false;              // A named Struct with no body.
  std::string name;                 // A named Struct.

  // Worked out when the type is made.
  std::uint64_t size = 0;  // The distance between two of them in an array.
  std::uint32_t alignment = 1;
  std::vector<std::uint64_t> offsets;  // Of a Struct's fields.
  std::uint64_t scalar_count = 0;      // Integers, floats and pointers inside; saturates.
  bool holds_references = false;       // Is a reference, or has one anywhere inside.
  bool holds_x87 = false;              // Likewise.
  bool is_sized = false;               // Can be held in memory.
  std::uint64_t part_count = 1;        // Itself and its members at every depth; saturates.
  std::uint32_t depth = 0;             // Of members within members.

  bool is_scalar() const { return bits != 0; }  // An integer, a floating-point number or a pointer.
  bool is_aggregate() const { return kind == TypeKind::Array || kind == TypeKind::Struct; }
  bool is_floating() const { return kind == TypeKind::Float || kind == TypeKind::Double; }
  bool is_reference() const { return kind == TypeKind::Pointer && holds_references; }
  // A reference or a vector of references: what a gc.relocate can take.
  bool is_relocatable() const { return holds_references && !is_aggregate(); }
};

// Every table starts with these.
namespace types {
inline constexpr TypeId void_type{0}, token{1}, metadata{2};
inline constexpr TypeId i1{3}, i8{4}, i16{5}, i32{6}, i64{7}, f32{8}, f64{9};
inline constexpr TypeId pointer{10}, reference{11};
}  // namespace types

class Types {
 public:
  explicit Types(Target target = Target::X64);

  // The result is invalidated by making a type.
  const Type& operator[](TypeId id) const { return types_[id]; }
  IdRange<TypeId> ids() const { return types_.ids(); }

  TypeId integer(std::uint32_t bits);
  TypeId x87();
  TypeId pointer(std::uint32_t address_space);
  TypeId vector(std::uint64_t count, TypeId element);
  TypeId array(std::uint64_t count, TypeId element);
  TypeId structure(std::span<const TypeId> fields, bool packed = false);
  TypeId named_structure(std::string name, std::span<const TypeId> fields, bool packed);
  TypeId opaque_structure(std::string name);
  TypeId function(TypeId result, std::span<const TypeId> parameters, bool variadic = false);

  // A vector's element, or the type itself.
  TypeId lane_type(TypeId id) const {
    return types_[id].kind == TypeKind::Vector ? types_[id].element : id;
  }
  // How many fields, elements or lanes a type has.
  std::uint64_t member_count(TypeId id) const {
    return types_[id].kind == TypeKind::Struct ? types_[id].members.size() : types_[id].count;
  }
  // The type of field, element or lane `index`, and its offset in bytes.
  TypeId member_type(TypeId id, std::uint64_t index) const;
  std::uint64_t member_offset(TypeId id, std::uint64_t index) const;

 private:
  TypeId intern(Type type, std::span<const TypeId> members = {});

  Table<TypeId, Type> types_;
  HashIndex index_;  // Of all but the named structs, each of which is a type of its own.
};

}  // namespace rootwalk::ir
