// The names of globals, values and blocks, any of which may be used before it is defined.
//
// A global gets its id at the first mention and its details at the definition. An intrinsic needs
// no definition at all.
//
// The ids of values and blocks should follow the order of their definitions, so they can't be given
// at the first mention. When `br label %exit` is read, the target is a *stand-in*: the number of
// the name "exit" in the function's table of names. When the function ends, every stand-in is
// replaced by the id of what its name turned out to mean.

#include "ir/parse/reader.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// A place that names a global, and the address space that it takes the global to be in.
struct GlobalMention {
  Position position;
  std::uint32_t address_space = 0;
  bool is_definition = false;

  std::string type() const {
    return address_space == 0 ? "ptr" : fmt::format("ptr addrspace({})", address_space);
  }
};

// The error goes to the use that disagrees with the definition. If that is yet to come, it names
// both uses, and goes to the one outside address space 0, where nearly every global is.
[[noreturn]] void fail_on_address_space(const Module& module, GlobalId id, GlobalMention wrong,
                                        GlobalMention other) {
  if (wrong.is_definition || (!other.is_definition && wrong.address_space == 0)) {
    std::swap(wrong, other);
  }
  if (other.is_definition) {
    fail_at(wrong.position, "{} has type '{}', but is used as '{}'", global_name(module, id),
            other.type(), wrong.type());
  }
  fail_at(wrong.position, "{} is used as '{}' here, but as '{}' on line {}",
          global_name(module, id), wrong.type(), other.type(),
          module.source->locate(other.position).line);
}

GlobalId find_or_add_global(Reader& reader, const Token& name, const GlobalMention& mention) {
  Module& module = reader.module;
  GlobalName& known = reader.globals[name];
  GlobalId& id = known.id;
  // To LLVM, `@0` has no name and `@"0"` is another global. We name both "0".
  if (is_numeral(name.text)) {
    const bool is_quoted = module.source->text()[name.position.index + 1] == '"';
    if (id && is_quoted != known.is_quoted) {
      fail_at(name.position, "unsupported: both @{0} and @\"{0}\" in one module", name.text);
    }
    known.is_quoted = is_quoted;
  }
  if (!id) {
    id = module.globals.add({.name = std::string(name.text),
                             .position = name.position,
                             .address_space = mention.address_space});
  }
  if (mention.is_definition && known.is_defined) {
    fail_at(name.position, "{} is defined twice", global_name(module, id));
  }
  const Global& global = module.globals[id];
  if (global.address_space != mention.address_space) {
    fail_on_address_space(module, id, mention,
                          {global.position, global.address_space, known.is_defined});
  }
  return id;
}

}  // namespace

GlobalId mention_global(Reader& reader, const Token& name, std::uint32_t address_space) {
  return find_or_add_global(reader, name, {name.position, address_space});
}

GlobalId define_global(Reader& reader, const Token& name, Global global) {
  Module& module = reader.module;
  const GlobalId id = find_or_add_global(
      reader, name, {name.position, global.address_space, /*is_definition=*/true});
  GlobalName& known = reader.globals[name];
  known.is_defined = true;
  if (known.is_called) global.type = module.globals[id].type;
  global.name = std::move(module.globals[id].name);
  global.position = name.position;
  module.globals[id] = std::move(global);
  return id;
}

// An intrinsic takes its signature from its first call. LLVM lets one name go without the suffixes
// that spell its types, so a later call may differ; that one gets a declaration of its own.
GlobalId called_intrinsic(Reader& reader, Token name, TypeId signature) {
  if (reader.globals[name].is_called &&
      reader.module.globals[reader.globals[name].id].type != signature) {
    static_cast<Name&>(name) = reader.in.keep(fmt::format("{}.{}", name.text, signature.index));
  }
  const GlobalId id = mention_global(reader, name, 0);
  if (!std::exchange(reader.globals[name].is_called, true)) {
    Global& global = reader.module.globals[id];
    global.kind = GlobalKind::Function;
    global.type = signature;
    global.intrinsic = find_intrinsic(name.text).value_or(Intrinsic::None);
    if (global.intrinsic == Intrinsic::None || global.initializer) {
      fail_at(name.position, "@{} cannot be called like this", name.text);
    }
  }
  return id;
}

void require_globals_defined(Reader& reader) {
  for (const GlobalName& known : reader.globals) {
    if (!known.id || known.is_defined || known.is_called) continue;
    fail_at(reader.module.globals[known.id].position, "{} is not defined or declared",
            global_name(reader.module, known.id));
  }
}

void FunctionBuilder::begin() {
  function_.gc.clear();
  function_.personality = {};
  function_.values.clear();
  function_.blocks.clear();
  function_.layout.clear();
  function_.calls.clear();
  function_.operand_pool.clear();
  function_.target_pool.clear();
  locals_.clear();
  next_number_ = 0;
  hoisted_.clear();
  instructions_.clear();
}

ValueId FunctionBuilder::define_value(const Statement& statement) {
  const auto& [name, value, operands, targets] = statement;
  const ValueId id = function_.create(value, operands, targets);
  if (value.type != types::void_type) {
    Entry& local = define(name, value.type);
    local.value = id;
    function_[id].name = keep_name(local.name);
  } else if (name) {
    fail_at(name.position, "%{} names an instruction that has no result", name.text);
  }
  if (value.opcode != Opcode::Parameter) append_to_block(id);
  return id;
}

ValueId FunctionBuilder::add_unnamed(const Value& value, std::span<const ValueId> operands) {
  const ValueId id = function_.create(value, operands);
  append_to_block(id);
  return id;
}

// A block is given its list when that is complete, which takes one allocation.
inline void FunctionBuilder::append_to_block(ValueId instruction) {
  const BlockId block = function_.layout.back();
  function_[instruction].block = block;
  instructions_.push_back(instruction);
  if (!function_[instruction].is_terminator()) return;
  function_.blocks[block].instructions = instructions_;
  instructions_.clear();
}

BlockId FunctionBuilder::define_block(const Token& label, Position position) {
  Entry& local = define(label, {});
  local.block = function_.blocks.add({.name = keep_name(local.name), .position = position});
  function_.layout.push_back(local.block);
  return local.block;
}

ValueId FunctionBuilder::hoist(Value operation, std::span<const ValueId> operands) {
  operation.block = entry_block;
  return hoisted_.emplace_back(function_.create(operation, operands));
}

inline FunctionBuilder::Entry& FunctionBuilder::define(const Token& name, TypeId type) {
  Entry& local = name ? locals_[name] : unnamed();
  if (local.is_defined()) fail_at(name.position, "%{} is defined twice", local.name.text);
  if (name && name.key == next_number_) {
    ++next_number_;
  } else if (name && is_numeral(name.text)) {
    skip_to_number(name);
  }
  if (local.first_use && local.type != type) fail_on_type(local, type, local.type, local.first_use);
  local.type = type;
  return local;
}

FunctionBuilder::Entry& FunctionBuilder::unnamed() {
  return locals_[in_.keep(std::to_string(next_number_++))];
}

// Names that are numbers may skip, as in `%1` and then `%5`, but must rise.
void FunctionBuilder::skip_to_number(const Token& name) {
  const std::uint64_t number = numeral_value(name.text).value_or(no_index);
  if (number < next_number_ || number >= no_index) {
    fail_at(name.position, "%{} is out of order; the next free number is %{}", name.text,
            next_number_);
  }
  next_number_ = number + 1;
}

inline NameId FunctionBuilder::keep_name(const Name& name) {
  if (name.key < numerals_.size() && numerals_[name.key]) return numerals_[name.key];
  const NameId id = module_.names.add(name.text);
  if (name.is_number()) {
    if (name.key >= numerals_.size()) numerals_.resize(2 * name.key + 1);
    numerals_[name.key] = id;
  }
  return id;
}

// The first use of a name that is not yet defined, or else a use with the wrong type.
std::uint32_t FunctionBuilder::use_first(const Token& name, TypeId type) {
  const std::uint32_t index = locals_.insert(name);
  Entry& local = locals_[index];
  if (!local.is_defined() && !local.first_use) {
    local.first_use = name.position;
    local.type = type;
  }
  if (local.type != type) fail_on_type(local, local.type, type, name.position);
  return index;
}

void FunctionBuilder::fail_on_type(const Entry& local, TypeId defined, TypeId used,
                                   Position use) const {
  const auto describe = [&](TypeId type) { return type ? print_type(module_, type) : "label"; };
  fail_at(use, "%{} has type '{}', but is used as '{}'", local.name.text, describe(defined),
          describe(used));
}

ValueId FunctionBuilder::resolved(ValueId operand) const {
  const bool is_stand_in = operand.is_local() && (operand.index & stand_in_bit) != 0;
  return is_stand_in ? locals_[operand.index & ~stand_in_bit].value : operand;
}

void FunctionBuilder::complete() {
  for (const Entry& local : locals_) {
    if (local.is_defined()) continue;
    fail_at(local.first_use, "{}%{} is not defined", local.type ? "" : "block ", local.name.text);
  }
  for (ValueId& operand : function_.operand_pool.all()) operand = resolved(operand);
  for (BlockId& target : function_.target_pool.all()) target = locals_[target.index].block;
  std::vector<ValueId>& entry = function_.blocks[entry_block].instructions;
  entry.insert(entry.begin(), hoisted_.begin(), hoisted_.end());
}

// Copying trims each array to its size, and leaves the large ones here for the next function. The
// blocks are moved one by one instead, because each has a list of its own.
void FunctionBuilder::add_to_module() {
  Table<BlockId, Block> blocks = std::exchange(function_.blocks, {});
  const FunctionId id = module_.functions.add(function_);
  module_.functions[id].blocks.reserve(blocks.size());
  for (Block& block : blocks) module_.functions[id].blocks.add(std::move(block));
  function_.blocks = std::move(blocks);
  module_.globals[function_.global].body = id;
}

}  // namespace rootwalk::ir
