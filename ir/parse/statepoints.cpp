#include "ir/parse/statepoints.h"

#include <algorithm>
#include <span>

#include "ir/fail.h"
#include "ir/limits.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// The places of gc.statepoint's own arguments.
constexpr std::size_t id_place = 0;
constexpr std::size_t patch_bytes_place = 1;
constexpr std::size_t callee_place = 2;
constexpr std::size_t count_place = 3;
constexpr std::size_t flags_place = 4;
constexpr std::size_t first_argument_place = 5;

// Cuts a list down to its part for the wrapped call's arguments. The list may stop short.
template <class T>
void keep_wrapped_arguments(std::vector<T>& list, std::size_t count) {
  list.resize(std::clamp(list.size(), first_argument_place, first_argument_place + count));
  list.erase(list.begin(), list.begin() + first_argument_place);
}

// Without a "gc-live" bundle, the live values are the operands from `first` on.
void take_live_values(WrittenCall& written, std::size_t first) {
  std::vector<ValueId>& live = written.live.values;
  for (const WrittenArgument& argument : std::span(written.arguments).subspan(first)) {
    live.push_back(argument.value);
  }
  live.insert(live.end(), written.unknown.values.begin(), written.unknown.values.end());
}

}  // namespace

void StatepointDecoder::unwrap(WrittenCall& written) {
  const std::span<const WrittenArgument> all = written.arguments;
  const auto number = [&](std::size_t place, std::string_view role, std::uint64_t most) {
    return written.constant_argument(module_, place, role, most);
  };
  Call& call = written.call;
  call.is_statepoint = true;
  call.id = number(id_place, "the statepoint's id", UINT64_MAX);
  call.patch_bytes = number(patch_bytes_place, "the number of patch bytes", limits::sled_bytes);
  call.flags = number(flags_place, "the flags word", gc_transition_flag | deopt_live_in_flag);
  const std::size_t count =
      number(count_place, "the number of call arguments", all.size() - first_argument_place);
  std::size_t at = first_argument_place + count;
  at = take_counted_values(written, at, written.transition, "the number of transition arguments");
  at = take_counted_values(written, at, written.deopt, "the number of deopt arguments");

  notes_.resize(function_.calls.size());
  Notes& notes = notes_[notes_.add({})];
  if (!written.live.is_present) {
    for (const WrittenArgument& argument : all.first(at)) notes.leading.push_back(argument.value);
    take_live_values(written, at);
  } else if (at != all.size()) {
    fail_at(all[at].position, "too many arguments: the \"gc-live\" bundle holds the live values");
  }

  written.callee = all[callee_place].value;
  call.signature = stated_signature(all[callee_place]);
  keep_wrapped_arguments(written.arguments, count);
  keep_wrapped_arguments(written.attributes.parameters, count);
  notes.infers_result = !call.signature;
  if (!call.signature) call.signature = written.implied_signature(module_.types, types::void_type);
}

// Moves the values that the count at `at` announces into a bundle, and returns the place after
// them.
std::size_t StatepointDecoder::take_counted_values(WrittenCall& written, std::size_t at,
                                                   Bundle& bundle, std::string_view role) const {
  const std::span<const WrittenArgument> all = written.arguments;
  const std::size_t count = written.constant_argument(module_, at, role, all.size() - at - 1);
  if (count != 0 && bundle.is_present) {
    fail_at(all[at].position, "{} must be 0, because a bundle holds them", role);
  }
  for (const WrittenArgument& argument : all.subspan(at + 1, count)) {
    bundle.is_present = true;
    bundle.values.push_back(argument.value);
  }
  return at + 1 + count;
}

// The callee's signature, if the statepoint gives it or the callee has been declared so far.
TypeId StatepointDecoder::stated_signature(const WrittenArgument& callee) const {
  if (callee.pointee) {
    if (module_.types[callee.pointee].kind == TypeKind::Function) return callee.pointee;
    fail_at(callee.position, "a statepoint's callee must have a function type, not '{}'",
            context_.types.name(callee.pointee));
  }
  if (!callee.value.is_constant()) return {};
  const GlobalId id = module_.constants[callee.value].global;
  return id && module_.globals[id].kind == GlobalKind::Function ? module_.globals[id].type
                                                                : TypeId{};
}

void StatepointDecoder::project(const WrittenCall& written, Opcode opcode, Statement& statement) {
  Value& value = statement.value;
  const std::string_view name = spell(opcode_names, opcode);
  const bool is_relocate = opcode == Opcode::GcRelocate;
  if (value.opcode == Opcode::Invoke) fail_at(value.position, "{} cannot be invoked", name);
  if (written.arguments.size() != (is_relocate ? 3 : 1)) {
    fail_at(value.position, "{} takes a token{}", name, is_relocate ? " and two indices" : "");
  }
  value.opcode = opcode;
  statement.operands.push_back(written.arguments[0].value);
  if (is_relocate) {
    value.base_index = written.constant_argument(module_, 1, "the base index", INT32_MAX);
    value.derived_index = written.constant_argument(module_, 2, "the derived index", INT32_MAX);
  }
  projections_.push_back({ValueId{function_.values.size()}, written.attributes.result});
}

void StatepointDecoder::match_projections() {
  if (!projections_.empty()) {
    const Table<ValueId, ValueId> statepoints = statepoints_of_tokens(function_);
    for (const Projection& projection : projections_) {
      const ValueId token = function_.operands(projection.value)[0];
      const ValueId statepoint = token.is_local() ? statepoints[token] : ValueId{};
      if (!statepoint) continue;  // The verifier reports this.
      Value& value = function_[projection.value];
      if (value.opcode == Opcode::GcResult) {
        match_result(projection, statepoint);
      } else {
        value.base_index = live_index(statepoint, value.base_index, value.position);
        value.derived_index = live_index(statepoint, value.derived_index, value.position);
      }
    }
    for (const ValueId id : function_.values.ids()) {
      if (function_.is_statepoint(id)) add_joined_values(id);
    }
  }
  notes_.clear();
  projections_.clear();
}

// What a gc.result says about the result belongs to the wrapped call.
void StatepointDecoder::match_result(const Projection& result, ValueId statepoint) {
  const CallId id = function_[statepoint].call;
  Call& call = function_.calls[id];
  if (notes_[id].infers_result) {
    const std::vector<TypeId> parameters = module_.types[call.signature].members;
    call.signature = module_.types.function(function_[result.value].type, parameters);
  }
  const Attributes& attributes = result.result_attributes;
  if (attributes.has(Attribute::SignExt) || attributes.has(Attribute::ZeroExt)) {
    WrittenAttributes list = context_.attributes[call.attributes];
    list.result = attributes;
    call.attributes = context_.attributes.intern(list);
  }
}

// The place among the live values of what a gc.relocate's index names.
std::uint32_t StatepointDecoder::live_index(ValueId statepoint, std::uint32_t written_index,
                                            Position position) {
  Notes& notes = notes_[function_[statepoint].call];
  const std::size_t live_count = function_.call_operands(statepoint).live.size();
  if (written_index >= notes.leading.size() + live_count) {
    fail_at(position, "gc.relocate's index {} is past the end of its statepoint's live values",
            written_index);
  }
  if (written_index >= notes.leading.size()) return written_index - notes.leading.size();

  // It names an argument or a deopt value.
  notes.places.resize(notes.leading.size(), no_index);
  std::uint32_t& place = notes.places[written_index];
  if (place == no_index) {
    place = live_count + notes.joined.size();
    notes.joined.push_back(context_.builder.resolved(notes.leading[written_index]));
  }
  return place;
}

void StatepointDecoder::add_joined_values(ValueId statepoint) {
  const std::vector<ValueId>& joined = notes_[function_[statepoint].call].joined;
  if (joined.empty()) return;
  const std::span<const ValueId> written = function_.operands(statepoint);
  std::vector<ValueId> operands(written.begin(), written.end());
  operands.insert(operands.end(), joined.begin(), joined.end());
  function_[statepoint].operands = function_.operand_pool.add(operands);
}

}  // namespace rootwalk::ir
