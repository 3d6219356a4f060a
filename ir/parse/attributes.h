// Reads the attributes of functions, calls, parameters and results. Equal lists are stored once.
//
// A list may name groups such as `#0`, which are usually defined last. So it keeps their numbers,
// and the groups are merged into it when the file ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ir/attribute.h"
#include "ir/containers.h"
#include "ir/parse/lexer.h"
#include "ir/parse/types.h"

namespace rootwalk::ir {

struct WrittenAttributes : AttributeList {
  std::vector<std::uint64_t> groups;

  void clear();  // Keeps the storage.
  bool operator==(const WrittenAttributes&) const = default;
};

class AttributeReader {
 public:
  AttributeReader(Lexer& in, TypeReader& types) : in_(in), types_(types) {}

  Attributes read_for_result();
  // Comes straight after the parameter's type. Returns what it points to, if a typed pointer or
  // `elementtype` says.
  TypeId read_for_parameter(WrittenAttributes& list, std::size_t index);
  // One attribute or group, if one comes next.
  bool accept_for_function(WrittenAttributes& list);
  void read_group();  // What follows `attributes`.

  AttributeListId intern(const WrittenAttributes& list);
  const WrittenAttributes& operator[](AttributeListId id) const { return lists_[id]; }

  // For the end of the file: every list, with its groups merged in.
  Table<AttributeListId, AttributeList> take_lists();

  // Whether a function has said "no-builtins", or "no-builtin-" and this name.
  bool is_said_to_be_no_builtin(std::string_view name) const {
    return has_no_builtins_ || no_builtin_names_.contains(name);
  }

 private:
  // `list` is given if `attributes` are those of its function.
  bool accept(Attributes& attributes, AttributeList* list);
  void read_flag(Attributes& attributes);
  void read_property(Attributes& attributes, bool of_function);
  MemoryEffects read_memory_effects();
  void read_string_attribute(AttributeList* list);

  Lexer& in_;
  TypeReader& types_;
  TypeId pointee_;                                      // Of the parameter being read.
  Table<AttributeListId, WrittenAttributes> lists_{1};  // The first is `no_attributes`.
  HashIndex index_;
  std::unordered_map<std::uint64_t, AttributeList> groups_;
  bool has_no_builtins_ = false;
  std::set<std::string, std::less<>> no_builtin_names_;
};

}  // namespace rootwalk::ir
