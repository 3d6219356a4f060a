// The parser: recursive descent in one pass over the text. Each part of the grammar has a file.
//
// Almost anything may be used before it is defined, and each kind of name has its own answer:
//   globals           get their id at the first mention, and their details at the definition;
//   values, blocks    are stand-ins until the function ends, so that ids follow the text's order;
//   named types       are needed at once for their layout, so the parser goes and finds them;
//   attribute groups  are merged into the lists that name them when the file ends;
//   metadata          is skipped, and the little that instructions kept is read when the file ends.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/fail.h"
#include "ir/module.h"
#include "ir/text/lexer.h"
#include "ir/text/name_table.h"
#include "ir/text/spelling.h"

namespace rootwalk::ir {

class Reader {
 public:
  Reader(Module& module, Diagnostics& warnings)
      : module_(module), warnings_(warnings), in_(module.source->text()) {}

  void read_module();

 private:
  // Counts the depth of the parser's recursion for as long as it lives.
  class Nested {
   public:
    explicit Nested(Reader& reader);
    ~Nested() { --depth_; }

   private:
    std::uint32_t& depth_;
  };

  struct Operand {
    TypeId type;
    ValueId value;
    Position position;
    TypeId pointee;  // Of an argument, by its `elementtype` or its typed pointer.
  };

  // read_globals.cpp
  struct GlobalName {
    GlobalId id;
    bool is_defined = false;
    bool is_called = false;  // Of an intrinsic.
  };
  void read_top_level();
  void read_target();
  void read_variable_or_alias();
  void read_variable_properties(Global& global);
  bool read_linkage(Global& global);
  bool read_placement(Global& global);
  CallingConvention read_convention();
  void read_function(bool is_definition);
  void read_parameters(Global& global, TypeId result, bool is_definition);
  void read_function_properties(Global& global);
  GlobalId mention_global(const Token& name, std::uint32_t address_space);
  GlobalId define_global(const Token& name, Global global);
  void warn(Position position, std::string text);

  // read_types.cpp
  struct TypeName {
    TypeId type;
    Position body;
    Position end;
    bool is_being_read = false;
  };
  TypeId read_type();
  TypeId read_type_suffixes(TypeId type);
  TypeId read_base_type();
  TypeId read_sequence_type(bool is_vector);
  TypeId read_struct_type(bool packed, std::string_view name = {});
  TypeId read_function_type(TypeId result);
  TypeId read_member_type();
  TypeId read_value_type();
  TypeId skip_typed_pointer();
  std::uint32_t read_address_space();
  void read_type_definition();
  TypeId named_type(const Token& name);
  void find_type_definition(const Token& name);
  TypeId read_type_body(std::string_view name);
  std::string type_name(TypeId type) const;

  // read_constants.cpp
  ValueId read_constant(TypeId type);
  ValueId read_typed_constant(TypeId expected = {});
  ValueId read_constant_or_expression(TypeId type);
  ValueId read_word_constant(TypeId type);
  ValueId read_number(TypeId type);
  ValueId read_aggregate(TypeId type);
  ValueId read_address(TypeId type);
  ValueId read_expression(TypeId type);
  void require_type(Position position, TypeId found, TypeId expected) const;

  // read_attributes.cpp
  struct WrittenAttributes : AttributeList {
    std::vector<std::uint32_t> groups;
    bool operator==(const WrittenAttributes&) const = default;
  };
  void begin_attributes();
  bool read_attribute(Attributes& attributes, bool of_function);
  void read_property(Attributes& attributes, bool of_function);
  MemoryEffects read_memory_effects();
  void read_string_attribute(Attributes& attributes, AttributeList* list);
  Attributes read_value_attributes();
  void read_parameter_attributes(std::size_t index);
  bool read_function_attribute();
  AttributeListId finish_attributes();
  std::uint32_t read_alignment();
  void read_attribute_group();
  void merge_attribute_groups();

  // read_metadata.cpp
  struct MetadataName {
    MetadataId id;
    Position body;
  };
  struct WantedMetadata {
    MetadataId id;
    Token mention;  // `!5`, or the start of a node that is written in place.
  };
  void read_metadata_definition();
  void skip_metadata();
  MetadataId want_metadata();
  void read_attachment(Value& value);
  void read_wanted_metadata();
  MetadataNode read_metadata_node();

  // read_body.cpp
  struct LocalName {
    ValueId value;
    BlockId block;
    TypeId type;         // Absent for a block.
    Position first_use;  // If that came before the definition.
  };
  static constexpr std::uint32_t stand_in_bit = 1U << 30;  // The rest is an index in `locals_`.
  void begin_function();
  void read_body();
  void read_block();
  bool read_statement();
  ValueId define_value(const Value& value, const Token& name);
  std::uint32_t define_local(const Token& name, TypeId type);
  std::uint32_t use_local(TypeId type);
  void check_local_type(std::uint32_t local, TypeId type, Position use, TypeId defined) const;
  ValueId read_value(TypeId type);
  Operand read_operand();
  BlockId read_label();
  void resolve_stand_ins();

  // read_instructions.cpp
  bool read_instruction(Value& value);
  void read_operation(Value& value);
  void read_flags(Value& value);
  Predicate read_predicate(Opcode opcode);
  TypeId push_operand();
  TypeId push_next_operand();
  TypeId push_operand_pair();
  void push_next_target();
  bool accept_operand_comma();
  void read_phi(Value& value);
  void read_alloca(Value& value);
  void read_memory_access(Value& value);
  Ordering read_ordering();
  void read_getelementptr(Value& value);
  void read_vector_operation(Value& value);
  void read_member_access(Value& value);
  void read_landing_pad(Value& value);
  void read_terminator(Value& value);
  void read_trailer(Value& value);
  TypeId with_lanes_of(TypeId shape, TypeId lane);

  // read_calls.cpp
  struct Bundle {
    bool is_present = false;
    std::vector<ValueId> values;
  };
  struct WrittenCall {
    std::vector<Operand> arguments;
    Bundle deopt, transition, live, unknown;
  };
  bool read_call(Value& value, TailMarker tail);
  void read_arguments();
  void read_bundles(std::string_view intrinsic);
  TypeId declared_signature(ValueId callee) const;
  TypeId signature_of(TypeId result, std::span<const Operand> arguments, ValueId callee);
  void answer_query(Value& value, std::string_view intrinsic);
  void refuse_unknown_intrinsic(const Token& name) const;
  ValueId intrinsic_callee(Token name, TypeId signature);
  void finish_call(Value& value, Call& call, ValueId callee, std::span<const Operand> arguments);

  // read_statepoints.cpp
  struct WrittenStatepoint {
    bool infers_result = false;
    std::vector<ValueId> indexed;     // Without the bundle: the operands before the live ones.
    std::vector<ValueId> extra_live;  // Those of `indexed` that are relocated.
    std::vector<std::uint32_t> live_places;  // Where each of `indexed` went, if it did.
  };
  std::uint64_t constant_argument(const Value& call, std::size_t index, std::string_view role,
                                  std::uint64_t most) const;
  void make_statepoint(Value& value, Call& call);
  std::size_t take_counted_arguments(const Value& call, std::size_t at, Bundle& bundle,
                                     std::string_view role);
  TypeId wrapped_signature(std::span<const Operand> arguments, WrittenStatepoint& written);
  void make_projection(Value& value, Opcode opcode);
  void resolve_projections();
  void resolve_result(ValueId result, const Attributes& attributes, ValueId statepoint);
  std::uint32_t live_index(ValueId statepoint, std::uint32_t written_index, Position position);

  Module& module_;
  Diagnostics& warnings_;
  Lexer in_;
  std::uint32_t depth_ = 0;

  NameTable<GlobalName> globals_;
  NameTable<TypeName> type_names_;
  Position searched_for_types_{0};  // Every type defined before this is in `type_names_`.
  bool in_type_definition_ = false;
  TypeId pointee_;  // If the last type read was a typed pointer, what it points to.
  std::vector<TypeId> parameter_types_;

  WrittenAttributes attributes_;  // Of the function, call or group being read.
  TypeId element_type_;           // Of the last `elementtype`.
  Table<AttributeListId, WrittenAttributes> attribute_lists_{1};
  std::unordered_map<std::uint64_t, AttributeListId> lists_by_hash_;
  std::unordered_map<std::uint32_t, AttributeList> attribute_groups_;

  NameTable<MetadataName> metadata_names_;
  std::vector<WantedMetadata> wanted_metadata_;

  // The function being read. It is built here, in storage that the next one reuses.
  Function function_;
  bool in_body_ = false;
  NameTable<LocalName> locals_;
  std::uint64_t next_number_ = 0;
  std::vector<ValueId> block_instructions_;
  std::vector<ValueId> hoisted_;  // Constant expressions that became instructions.
  Table<CallId, WrittenStatepoint> statepoints_;
  std::vector<std::pair<ValueId, Attributes>> projections_;

  // The instruction being read.
  Token result_name_;
  std::vector<ValueId> operands_;
  std::vector<BlockId> targets_;
  WrittenCall call_;
};

}  // namespace rootwalk::ir
