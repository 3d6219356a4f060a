// Turns calls of gc.statepoint, gc.result and gc.relocate into the IR's own instructions.
//
//     gc.statepoint(id, patch bytes, callee, N, flags, N arguments,
//                   T, T transition values, D, D deopt values, live values...)
//
// In LLVM 22, T and D are 0, and the transition, deopt and live values are in operand bundles. The
// indices of a gc.relocate then count within the "gc-live" bundle. In the older form, without that
// bundle, they count all the operands, so a gc.relocate can also name an argument or a deopt value.
// Such a value joins the live values.
//
// A gc.result or gc.relocate is a *projection* of its statepoint. The statepoint may come later in
// the text, so the two are matched up when the function ends.

#include <algorithm>

#include "ir/input.h"
#include "ir/parse/reader.h"
#include "ir/printer.h"
#include "ir/prose.h"

namespace rootwalk::ir {
namespace {

// Where gc.statepoint's own arguments are.
constexpr std::size_t id_at = 0;
constexpr std::size_t patch_bytes_at = 1;
constexpr std::size_t callee_at = 2;
constexpr std::size_t count_at = 3;
constexpr std::size_t flags_at = 4;
constexpr std::size_t first_argument_at = 5;

// Moves the values that the count at `at` announces into a bundle, and returns the index of the
// argument after them.
std::size_t take_counted_values(Reader& reader, std::size_t at, Bundle& bundle,
                                std::string_view role) {
  const std::span<const WrittenArgument> all = reader.written.arguments;
  const std::size_t count = constant_argument(reader, at, role, all.size() - at - 1);
  if (count != 0 && bundle.is_present) {
    fail_at(all[at].position, "{} must be 0, because a bundle holds them", role);
  }
  for (const WrittenArgument& argument : all.subspan(at + 1, count)) {
    bundle.is_present = true;
    bundle.values.push_back(argument.value);
  }
  return at + 1 + count;
}

// Without a "gc-live" bundle, the live values are the operands from `first` on.
void take_live_values(WrittenCall& written, std::size_t first) {
  std::vector<ValueId>& live = written.live.values;
  for (const WrittenArgument& argument : std::span(written.arguments).subspan(first)) {
    live.push_back(argument.value);
  }
  live.insert(live.end(), written.unknown.values.begin(), written.unknown.values.end());
}

// The callee's signature, if the statepoint gives it or the callee has been declared so far.
TypeId stated_signature(Reader& reader, const WrittenArgument& callee) {
  Module& module = reader.module;
  if (callee.pointee) {
    if (module.types[callee.pointee].kind == TypeKind::Function) return callee.pointee;
    fail_at(callee.position, "a statepoint's callee must have a function type, not '{}'",
            print_type(module, callee.pointee));
  }
  if (!callee.value.is_constant()) return {};
  const GlobalId id = module.constants[callee.value].global;
  return id && module.globals[id].kind == GlobalKind::Function ? module.globals[id].type : TypeId{};
}

// The count says where the callee's arguments end. If it is wrong, all that follows is misread, so
// it is checked first.
void check_argument_count(const Reader& reader, TypeId signature, std::size_t count) {
  const Module& module = reader.module;
  const std::span<const WrittenArgument> all = reader.written.arguments;
  const std::size_t parameters = module.types[signature].members.size();
  if (count == parameters || module.types[signature].variadic) return;
  const ValueId callee = all[callee_at].value;
  const GlobalId id = callee.is_constant() ? module.constants[callee].global : GlobalId{};
  // The statepoint may state another signature than the function was declared with.
  const bool is_own = id && (module.globals[id].kind != GlobalKind::Function ||
                             module.globals[id].type == signature);
  fail_at(all[count_at].position, "the argument count is {}, but {} takes {}", count,
          is_own ? global_name(module, id) : "'" + print_type(module, signature) + "'", parameters);
}

// Cuts a list down to its part for the wrapped call's arguments. The list may stop short.
template <class T>
void keep_wrapped_arguments(std::vector<T>& list, std::size_t count) {
  list.resize(std::clamp(list.size(), first_argument_at, first_argument_at + count));
  list.erase(list.begin(), list.begin() + first_argument_at);
}

// What a gc.result says about the result belongs to the wrapped call.
void match_result(Reader& reader, const Projection& result, ValueId statepoint) {
  Function& function = reader.builder.function();
  const CallId id = function[statepoint].call;
  Call& call = function.calls[id];
  if (reader.statepoints[id].infers_result) {
    const std::vector<TypeId> parameters = reader.module.types[call.signature].members;
    call.signature = reader.module.types.function(function[result.value].type, parameters);
  }
  const Attributes& attributes = result.result_attributes;
  if (attributes.has(Attribute::SignExt) || attributes.has(Attribute::ZeroExt)) {
    WrittenAttributes list = reader.attributes.lists[call.attributes];
    list.result = attributes;
    call.attributes = intern_attributes(reader, list);
  }
}

// Turns a gc.relocate's index, as written, into an index among the live values.
std::uint32_t live_index(Reader& reader, ValueId statepoint, std::uint32_t written_index,
                         Position position) {
  Function& function = reader.builder.function();
  StatepointNotes& notes = reader.statepoints[function[statepoint].call];
  const std::size_t live_count = function.call_operands(statepoint).live.size();
  if (written_index >= notes.leading.size() + live_count) {
    fail_at(position, "gc.relocate's index {} is past the end of its statepoint's live values",
            written_index);
  }
  if (written_index >= notes.leading.size()) return written_index - notes.leading.size();

  // It names an argument or a deopt value.
  notes.live_indices.resize(notes.leading.size(), no_index);
  std::uint32_t& index = notes.live_indices[written_index];
  if (index == no_index) {
    index = live_count + notes.joined.size();
    notes.joined.push_back(reader.builder.resolved(notes.leading[written_index]));
  }
  return index;
}

void add_joined_values(Reader& reader, ValueId statepoint) {
  Function& function = reader.builder.function();
  const std::vector<ValueId>& joined = reader.statepoints[function[statepoint].call].joined;
  if (joined.empty()) return;
  const std::span<const ValueId> written = function.operands(statepoint);
  std::vector<ValueId> operands(written.begin(), written.end());
  operands.insert(operands.end(), joined.begin(), joined.end());
  function[statepoint].operands = function.operand_pool.add(operands);
}

}  // namespace

void unwrap_statepoint(Reader& reader) {
  WrittenCall& written = reader.written;
  const std::span<const WrittenArgument> all = written.arguments;
  const auto number = [&](std::size_t at, std::string_view role, std::uint64_t most) {
    return constant_argument(reader, at, role, most);
  };
  Call& call = written.call;
  call.is_statepoint = true;
  call.id = number(id_at, "the statepoint's id", UINT64_MAX);
  call.patch_bytes = number(patch_bytes_at, "the number of patch bytes", limits::sled_bytes);
  call.flags = number(flags_at, "the flags word", gc_transition_flag | deopt_live_in_flag);
  const std::size_t count =
      number(count_at, "the number of call arguments", all.size() - first_argument_at);
  call.signature = stated_signature(reader, all[callee_at]);
  if (call.signature) check_argument_count(reader, call.signature, count);
  std::size_t at = first_argument_at + count;
  if (all.size() < at + 2) {
    fail_at(all.back().position, "two `i32 0` must follow the callee's arguments");
  }
  at = take_counted_values(reader, at, written.transition, "the number of transition arguments");
  at = take_counted_values(reader, at, written.deopt, "the number of deopt arguments");

  // This will be the next call of the function.
  reader.statepoints.resize(reader.builder.function().calls.size());
  StatepointNotes& notes = reader.statepoints[reader.statepoints.add({})];
  if (!written.live.is_present) {
    for (const WrittenArgument& argument : all.first(at)) notes.leading.push_back(argument.value);
    take_live_values(written, at);
  } else if (at != all.size()) {
    fail_at(all[at].position, "too many arguments: the \"gc-live\" bundle holds the live values");
  }

  written.callee = all[callee_at].value;
  keep_wrapped_arguments(written.arguments, count);
  keep_wrapped_arguments(written.attributes.parameters, count);
  notes.infers_result = !call.signature;
  if (!call.signature) call.signature = implied_signature(reader, types::void_type);
}

void make_projection(Reader& reader, Opcode opcode) {
  const WrittenCall& written = reader.written;
  Statement& statement = reader.statement;
  Value& value = statement.value;
  const std::string_view name = info(opcode).name;
  const bool is_relocate = opcode == Opcode::GcRelocate;
  if (value.opcode == Opcode::Invoke) fail_at(value.position, "{} cannot be invoked", name);
  if (written.arguments.size() != (is_relocate ? 3 : 1)) {
    fail_at(value.position, "{} takes a token{}", name, is_relocate ? " and two indices" : "");
  }
  value.opcode = opcode;
  statement.operands.push_back(written.arguments[0].value);
  if (is_relocate) {
    value.base_index = constant_argument(reader, 1, "the base index", INT32_MAX);
    value.derived_index = constant_argument(reader, 2, "the derived index", INT32_MAX);
  }
  // This will be the next value of the function.
  reader.projections.push_back(
      {ValueId{reader.builder.function().values.size()}, written.attributes.result});
}

void match_projections(Reader& reader) {
  Function& function = reader.builder.function();
  if (!reader.projections.empty()) {
    const Table<ValueId, ValueId> statepoints = statepoints_of_tokens(function);
    for (const Projection& projection : reader.projections) {
      const ValueId token = function.operands(projection.value)[0];
      const ValueId statepoint = token.is_local() ? statepoints[token] : ValueId{};
      if (!statepoint) continue;  // The verifier reports this.
      Value& value = function[projection.value];
      if (value.opcode == Opcode::GcResult) {
        match_result(reader, projection, statepoint);
      } else {
        value.base_index = live_index(reader, statepoint, value.base_index, value.position);
        value.derived_index = live_index(reader, statepoint, value.derived_index, value.position);
      }
    }
    for (const ValueId id : function.values.ids()) {
      if (function.is_statepoint(id)) add_joined_values(reader, id);
    }
  }
  reader.statepoints.clear();
  reader.projections.clear();
}

}  // namespace rootwalk::ir
