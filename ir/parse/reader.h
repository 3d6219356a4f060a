// The parser: recursive descent, in one pass over the text. It is functions that take a Reader,
// with a file for each part of the grammar. Start at module.cpp.
//
// Almost anything may be used before it is defined, and each kind of name has its own answer:
//   globals           get their id at the first mention (names.cpp);
//   values, blocks    get stand-in ids until the function ends (names.cpp);
//   named types       are looked for further on, and read at once (types.cpp);
//   attribute groups  are merged into the lists that name them when the file ends (attributes.cpp);
//   metadata          is skipped, and the little that matters is read last (attributes.cpp).
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/input.h"
#include "ir/module.h"
#include "ir/parse/lexer.h"

namespace rootwalk::ir {

using Wide = __uint128_t;  // Holds the widest integer.

// `i64 %n`
struct TypedOperand {
  TypeId type;
  ValueId value;
  Position position;
};

// An instruction as it was written.
struct Statement {
  Token name;  // Of its result; may be absent.
  Value value;
  std::vector<ValueId> operands;
  std::vector<BlockId> targets;
};

struct WrittenAttributes : AttributeList {
  std::vector<std::uint64_t> groups;  // The numbers in `#0 #3`.

  bool operator==(const WrittenAttributes&) const = default;
};

struct WrittenArgument : TypedOperand {
  TypeId pointee;  // By its `elementtype` or its typed pointer.
};

struct Bundle {
  bool is_present = false;
  std::vector<ValueId> values;
};

// A call as the text has it. Only when all of it has been read is it known what instruction it
// becomes, because gc.statepoint and its relatives are written as calls too.
struct WrittenCall {
  Position position;
  Call call;
  WrittenAttributes attributes;
  ValueId callee;  // Absent for an intrinsic, until its signature is known.
  std::vector<WrittenArgument> arguments;
  Bundle deopt;
  Bundle transition;
  Bundle live;
  Bundle unknown;                      // All the others, end to end.
  std::vector<TypeId> argument_types;  // Room for `implied_signature` to work in.
};

// The function that is being read, and the names of its values and blocks (names.cpp).
class FunctionBuilder {
 public:
  FunctionBuilder(Lexer& in, Module& module) : in_(in), module_(module) {}

  // Starts the next function, in the storage of the last.
  void begin();
  Function& function() { return function_; }

  // Whatever is given no name takes the next number.
  std::uint64_t next_number() const { return next_number_; }
  BlockId define_block(const Token& label, Position position);
  // Adds a parameter; or an instruction, to the block that was defined last.
  ValueId define_value(const Statement& statement);
  // Adds an instruction that the text does not have, and that takes no number.
  ValueId add_unnamed(const Value& value, std::span<const ValueId> operands);
  // Makes a constant expression into an instruction at the top of the entry block.
  ValueId hoist(Value operation, std::span<const ValueId> operands);

  // A name may be used before it is defined, so these may return *stand-ins* for the real ids.
  ValueId use_value(const Token& name, TypeId type) {
    const std::uint32_t index = use(name, type);
    return locals_[index].value ? locals_[index].value : ValueId{index | stand_in_bit};
  }
  BlockId use_block(const Token& name) { return {use(name, {})}; }

  // After the last block: puts what each name turned out to mean in place of its stand-ins.
  void complete();
  ValueId resolved(ValueId operand) const;  // For a stand-in that was kept somewhere else.

  void add_to_module();

 private:
  struct Local {
    ValueId value;
    BlockId block;
    TypeId type;         // Absent for a block.
    Position first_use;  // If that came before the definition.

    bool is_defined() const { return value || block; }
  };
  using Entry = NameTable<Local>::Entry;

  static constexpr std::uint32_t stand_in_bit = 1U << 30;  // The rest is an index in `locals_`.

  void append_to_block(ValueId instruction);
  Entry& define(const Token& name, TypeId type);
  Entry& unnamed();
  void skip_to_number(const Token& name);
  NameId keep_name(const Name& name);
  // The index of the name's entry.
  std::uint32_t use(const Token& name, TypeId type) {
    const std::uint32_t index = locals_.find(name);
    return index != no_index && locals_[index].type == type ? index : use_first(name, type);
  }
  std::uint32_t use_first(const Token& name, TypeId type);
  [[noreturn]] void fail_on_type(const Entry& local, TypeId defined, TypeId used,
                                 Position use) const;

  Lexer& in_;
  Module& module_;
  Function function_;
  NameTable<Local> locals_;
  std::vector<NameId> numerals_;  // The module holds "5" once, however many functions have a `%5`.
  std::uint64_t next_number_ = 0;
  std::vector<ValueId> instructions_;  // Of the last block, until its terminator.
  std::vector<ValueId> hoisted_;
};

struct TypeNames {
  struct Named {
    TypeId type;
    Position body;  // Where its definition starts and ends.
    Position end;
    bool is_being_read = false;
  };
  NameTable<Named> named;
  Position searched{0};  // Every type defined before this is in `named`.
  bool in_definition = false;
  TypeId last_pointee;  // If the last type read was a typed pointer, what it points to.
};

struct GlobalName {
  GlobalId id;
  bool is_defined = false;
  bool is_called = false;  // Of an intrinsic.
  bool is_quoted = false;  // Of a name that is all digits.
};

// The constants from 0 to 255 of the types up to `i64`, once they have been read. They are most of
// all constants, and are found sooner here than by interning them again.
using SmallNumbers = std::array<std::array<ValueId, 256>, types::i64.index + 1>;

struct AttributeLists {
  Table<AttributeListId, WrittenAttributes> lists{1};  // The first is `no_attributes`.
  HashIndex index;
  std::unordered_map<std::uint64_t, AttributeList> groups;
  bool has_no_builtins = false;            // Some function has said "no-builtins",
  std::set<std::string> no_builtin_names;  // or "no-builtin-" and one of these.
};

struct MetadataNames {
  struct Named {
    MetadataId id;
    Position body;
  };
  struct Wanted {
    MetadataId id;
    Token mention;  // `!5`, or the start of a node that is written in place.
  };
  NameTable<Named> named;
  std::vector<Wanted> wanted;
};

// How a statepoint was written, as far as its gc.results and gc.relocates depend on that.
struct StatepointNotes {
  bool infers_result = false;  // Only a gc.result says what the callee returns.
  // The rest is for a statepoint without a "gc-live" bundle.
  std::vector<ValueId> leading;  // The operands that come before the live values.
  std::vector<ValueId> joined;   // Those of them that are relocated, and so are live too.
  std::vector<std::uint32_t> live_indices;  // For each leading one, its index there or no_index.
};

// A gc.result or gc.relocate.
struct Projection {
  ValueId value;
  Attributes result_attributes;
};

// The blocks of one function that `blockaddress` or `indirectbr` has named (replaced.cpp).
struct AddressedBlocks {
  struct Mention {
    std::uint64_t number = 0;
    Position position;
  };
  std::unordered_map<std::string_view, Mention> by_name;
  std::uint64_t count = 0;
};

struct Reader {
  Module& module;
  Diagnostics& warnings;
  Lexer in{module.source->text()};

  // What is known so far of each kind of name.
  TypeNames types;
  NameTable<GlobalName> globals;
  AttributeLists attributes;
  MetadataNames metadata;
  std::map<GlobalId, AddressedBlocks> addressed_blocks;
  SmallNumbers small_numbers;
  bool has_debug_records = false;  // They are skipped here; see ir/debug_info.h.

  std::vector<Skipped> skipped;  // Only if the lexer is lenient.

  // The function that is being read.
  FunctionBuilder builder{in, module};
  Table<CallId, StatepointNotes> statepoints;
  std::vector<Projection> projections;

  // The instruction that is being read. Each uses the storage of the one before.
  Statement statement;
  WrittenCall written;  // If it is a call.

  void warn(Warning warning, Position position, std::string text) {
    warnings.push_back({Severity::Warning, position, std::move(text), warning});
  }
};

// A `read_` function throws unless its construct comes next. An `accept_` or `skip_` function
// returns whether it did.

// module.cpp
void read_module(Reader& reader);

// recovery.cpp, for a lenient reader
void call_unknown_leaf(Reader& reader);  // Makes that the callee of `reader.written`.
// Passes over what began at `start`, or throws the error again if it must stand.
void skip_definition(Reader& reader, Position start, const Error& error);

// types.cpp
TypeId read_type(Reader& reader);
TypeId read_memory_type(Reader& reader);      // One that memory can hold.
void read_type_definition(Reader& reader);    // `%name = type ...`
std::uint32_t read_address_space(Lexer& in);  // 0 if none is written.
// Throws unless `found` is `expected`, or nothing is expected.
void require_type(Reader& reader, Position position, TypeId found, TypeId expected);
// A vector of `lane` as long as `shape`, if that is a vector; otherwise `lane` itself.
TypeId with_lanes_of(Types& types, TypeId shape, TypeId lane);
// For `read_value_type`, which has read `start` if that is not absent.
TypeId finish_value_type(Reader& reader, Position position, TypeId start);

// Whether what comes next makes a pointer or a function of the type before it.
inline bool at_suffix(const Lexer& in) { return in.at('*') || in.at('(') || in.at("addrspace"); }

// A type that a value can have. Nearly always it is one word, such as `i64`.
inline TypeId read_value_type(Reader& reader) {
  Lexer& in = reader.in;
  const Position position = in.position();
  const TypeId type{in.token().keyword.value};
  if (!in.at(WordClass::Type) || type == types::void_type || reader.types.in_definition) {
    return finish_value_type(reader, position, {});
  }
  in.advance();
  reader.types.last_pointee = {};
  return at_suffix(in) ? finish_value_type(reader, position, type) : type;
}

// constants.cpp. In an instruction's operand, an expression that can't be folded is no error.
enum class Within : std::uint8_t { Data, Instruction };
ValueId read_constant(Reader& reader, TypeId type, Within within = Within::Data);
ValueId read_typed_constant(Reader& reader, TypeId expected = {});
ValueId read_constant_expression(Reader& reader, TypeId expected = {},
                                 Within within = Within::Data);
ValueId wide_number(Module& module, TypeId type, Wide value);  // From the low bits of `value`.

// names.cpp
// NVPTX's own intrinsics are declared and called as plain functions, which target/ptx/ knows.
inline bool names_intrinsic(const Module& module, std::string_view name) {
  if (module.target == Target::Nvptx64 && name.starts_with("llvm.nvvm.")) return false;
  return name.starts_with("llvm.");
}
GlobalId mention_global(Reader& reader, const Token& name, std::uint32_t address_space);
GlobalId define_global(Reader& reader, const Token& name, Global global);
GlobalId called_intrinsic(Reader& reader, Token name, TypeId signature);
void require_globals_defined(Reader& reader);  // At the end of the file.

// attributes.cpp
CallingConvention read_convention(Reader& reader);  // C if none is written.
std::uint32_t read_alignment(Lexer& in);            // The number after `align`.
Attributes read_result_attributes(Reader& reader);
// Comes straight after the parameter's type. Returns what the parameter points to, if a typed
// pointer or `elementtype` says.
TypeId read_parameter_attributes(Reader& reader, WrittenAttributes& list, std::size_t index);
bool accept_function_attribute(Reader& reader, WrittenAttributes& list);  // Or a group's number.
void read_attribute_group(Reader& reader);  // What follows `attributes`.
AttributeListId intern_attributes(Reader& reader, const WrittenAttributes& list);
void finish_attributes(Reader& reader);              // At the end of the file.
void read_metadata_definition(Reader& reader);       // `!5 = ...`
void read_attachment(Reader& reader, Value& value);  // `!tbaa !5`
bool skip_attachment(Reader& reader);
void read_wanted_metadata(Reader& reader);  // At the end of the file.

// instructions.cpp
void read_body(Reader& reader);            // `{ ... }`. Adds the builder's function to the module.
void read_flags(Lexer& in, Value& value);  // `nuw nsw`; there may be none.
Predicate read_predicate(Lexer& in, Opcode opcode);
BlockId read_label(Reader& reader);  // `label %loop`

// An operand is a name in the function that is being read, or else a constant.
inline ValueId read_operand(Reader& reader, TypeId type) {
  if (!reader.in.at(TokenKind::Local)) return read_constant(reader, type, Within::Instruction);
  const ValueId value = reader.builder.use_value(reader.in.token(), type);
  reader.in.advance();
  return value;
}

inline TypedOperand read_typed_operand(Reader& reader) {
  const Position position = reader.in.position();
  const TypeId type = read_value_type(reader);
  return {type, read_operand(reader, type), position};
}

// calls.cpp. The last two are about `reader.written`.
// Reads what follows `call` or `invoke`. Returns false for a call that is dropped.
bool read_call(Reader& reader, TailMarker tail);
TypeId implied_signature(Reader& reader, TypeId result);  // By the types of the arguments.
// An argument that must be an integer from 0 to `most`. `role` names it in messages.
std::uint64_t constant_argument(const Reader& reader, std::size_t index, std::string_view role,
                                std::uint64_t most);

// replaced.cpp
void read_replaced_instruction(Reader& reader);           // `va_arg` or `indirectbr`.
ValueId read_block_address(Reader& reader, TypeId type);  // What follows `blockaddress`.
void require_addressed_blocks(const Reader& reader);      // At the end of the file.

// assembly.cpp
std::string_view read_empty_assembly(Lexer& in);  // What follows `asm`. Gives its constraints.
// Makes the statement do what `reader.written` does, if its callee is such an `asm`.
void replace_assembly(Reader& reader, std::string_view constraints);
struct Export {
  std::string_view name;
  bool is_weak = false;
};
void read_module_assembly(Lexer& in, std::vector<Export>& exports);  // What follows `module`.
void apply_exports(Reader& reader, std::span<const Export> exports);

// statepoints.cpp
// Makes `reader.written`, a call of gc.statepoint, into the call that it wraps.
void unwrap_statepoint(Reader& reader);
// Makes the statement a gc.result or gc.relocate, from the arguments of `reader.written`.
void make_projection(Reader& reader, Opcode opcode);
void match_projections(Reader& reader);  // At the end of a function, once its stand-ins are gone.

}  // namespace rootwalk::ir
