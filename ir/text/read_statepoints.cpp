// Turns calls of gc.statepoint, gc.result and gc.relocate into the IR's own instructions.
//
//   gc.statepoint(id, patch bytes, callee, N, flags, N arguments, T, T values, D, D values,
//   live...)
//
// Today T and D are 0, and the transition, deopt and live values are in operand bundles; the
// indices of a gc.relocate count within "gc-live". Without that bundle they count all the operands.

#include <algorithm>

#include "ir/limits.h"
#include "ir/text/reader.h"

namespace rootwalk::ir {
namespace {

constexpr std::size_t callee_place = 2;
constexpr std::size_t first_argument_place = 5;

}  // namespace

std::uint64_t Reader::constant_argument(const Value& call, std::size_t index, std::string_view role,
                                        std::uint64_t most) const {
  if (index >= call_.arguments.size()) {
    fail_at(call.position, "too few arguments: {} is missing", role);
  }
  const Operand& argument = call_.arguments[index];
  if (!is_number(module_, argument.value) ||
      module_.types[argument.type].kind != TypeKind::Integer) {
    fail_at(argument.position, "{} must be a constant integer", role);
  }
  const std::uint64_t value = module_.constants[argument.value].low;
  if (value > most) {
    fail_at(argument.position, "{} is {}, but can be at most {}", role, value, most);
  }
  return value;
}

// Moves a count's worth of arguments into a bundle, and returns the place after them.
std::size_t Reader::take_counted_arguments(const Value& call, std::size_t at, Bundle& bundle,
                                           std::string_view role) {
  const std::size_t count = constant_argument(call, at, role, call_.arguments.size() - at - 1);
  if (count != 0 && bundle.is_present) {
    fail_at(call_.arguments[at].position, "{} must be 0, because a bundle holds them", role);
  }
  for (const Operand& operand : std::span(call_.arguments).subspan(at + 1, count)) {
    bundle.is_present = true;
    bundle.values.push_back(operand.value);
  }
  return at + 1 + count;
}

void Reader::make_statepoint(Value& value, Call& call) {
  require_type(value.position, value.type, types::token);
  const std::span<const Operand> all = call_.arguments;
  call.is_statepoint = true;
  call.id = constant_argument(value, 0, "the statepoint's id", UINT64_MAX);
  call.patch_bytes = constant_argument(value, 1, "the number of patch bytes", limits::sled_bytes);
  call.flags =
      constant_argument(value, 4, "the flags word", gc_transition_flag | deopt_live_in_flag);
  const std::size_t count = constant_argument(value, 3, "the number of call arguments",
                                              all.size() - first_argument_place);
  std::size_t at = first_argument_place + count;
  at = take_counted_arguments(value, at, call_.transition, "the number of transition arguments");
  at = take_counted_arguments(value, at, call_.deopt, "the number of deopt arguments");

  statepoints_.resize(function_.calls.size());
  WrittenStatepoint& written = statepoints_[statepoints_.add({})];
  if (!call_.live.is_present) {
    std::vector<ValueId>& live = call_.live.values;
    for (const Operand& operand : all.first(at)) written.indexed.push_back(operand.value);
    for (const Operand& operand : all.subspan(at)) live.push_back(operand.value);
    live.insert(live.end(), call_.unknown.values.begin(), call_.unknown.values.end());
  } else if (at != all.size()) {
    fail_at(all[at].position, "too many arguments: the \"gc-live\" bundle holds the live values");
  }

  const std::span<const Operand> arguments = all.subspan(first_argument_place, count);
  call.signature = wrapped_signature(arguments, written);
  std::vector<Attributes>& parameters = attributes_.parameters;
  parameters.resize(
      std::clamp(parameters.size(), first_argument_place, first_argument_place + count));
  parameters.erase(parameters.begin(), parameters.begin() + first_argument_place);
  finish_call(value, call, all[callee_place].value, arguments);
}

// From the text if it says; else from the callee's declaration; else from how it is called.
TypeId Reader::wrapped_signature(std::span<const Operand> arguments, WrittenStatepoint& written) {
  const Operand& callee = call_.arguments[callee_place];
  if (callee.pointee) {
    if (module_.types[callee.pointee].kind == TypeKind::Function) return callee.pointee;
    fail_at(callee.position, "a statepoint's callee must have a function type, not '{}'",
            type_name(callee.pointee));
  }
  if (const TypeId declared = declared_signature(callee.value)) return declared;
  written.infers_result = true;
  return signature_of(types::void_type, arguments, {});
}

// A gc.result or gc.relocate. Its statepoint may come later in the text.
void Reader::make_projection(Value& value, Opcode opcode) {
  const std::string_view name = spell(opcode_names, opcode);
  const std::size_t count = opcode == Opcode::GcResult ? 1 : 3;
  if (value.opcode == Opcode::Invoke) fail_at(value.position, "{} cannot be invoked", name);
  if (call_.arguments.size() != count) {
    fail_at(value.position, "{} takes a token{}", name, count == 1 ? "" : " and two indices");
  }
  value.opcode = opcode;
  operands_.push_back(call_.arguments[0].value);
  if (opcode == Opcode::GcRelocate) {
    value.base_index = constant_argument(value, 1, "the base index", INT32_MAX);
    value.derived_index = constant_argument(value, 2, "the derived index", INT32_MAX);
  }
  projections_.emplace_back(ValueId{function_.values.size()}, attributes_.result);
}

// Leaves a projection with no statepoint for the verifier to report.
void Reader::resolve_projections() {
  if (projections_.empty()) return;
  const Table<ValueId, ValueId> statepoints = statepoints_of_tokens(function_);
  for (const auto& [id, attributes] : projections_) {
    const ValueId token = function_.operands(id)[0];
    if (!token.is_local() || !statepoints[token]) continue;
    Value& projection = function_[id];
    if (projection.opcode == Opcode::GcResult) {
      resolve_result(id, attributes, statepoints[token]);
    } else {
      projection.base_index =
          live_index(statepoints[token], projection.base_index, projection.position);
      projection.derived_index =
          live_index(statepoints[token], projection.derived_index, projection.position);
    }
  }
  for (const ValueId id : function_.values.ids()) {
    if (!function_.is_statepoint(id)) continue;
    const std::vector<ValueId>& extra = statepoints_[function_[id].call].extra_live;
    if (extra.empty()) continue;
    operands_.assign(function_.operands(id).begin(), function_.operands(id).end());
    operands_.insert(operands_.end(), extra.begin(), extra.end());
    function_[id].operands = function_.operand_pool.add(operands_);
  }
}

void Reader::resolve_result(ValueId result, const Attributes& attributes, ValueId statepoint) {
  Call& call = function_.calls[function_[statepoint].call];
  if (statepoints_[function_[statepoint].call].infers_result) {
    parameter_types_ = module_.types[call.signature].members;
    call.signature = module_.types.function(function_[result].type, parameter_types_);
  }
  if (attributes.has(Attribute::SignExt) || attributes.has(Attribute::ZeroExt)) {
    attributes_ = attribute_lists_[call.attributes];
    attributes_.result = attributes;
    call.attributes = finish_attributes();
  }
}

// An old index may also name an argument or a deopt value, which then joins the live values.
std::uint32_t Reader::live_index(ValueId statepoint, std::uint32_t written_index,
                                 Position position) {
  WrittenStatepoint& written = statepoints_[function_[statepoint].call];
  const std::size_t live_count = function_.call_operands(statepoint).live.size();
  if (written_index >= written.indexed.size() + live_count) {
    fail_at(position, "gc.relocate's index {} is past the end of its statepoint's live values",
            written_index);
  }
  if (written_index >= written.indexed.size()) return written_index - written.indexed.size();
  written.live_places.resize(written.indexed.size(), no_index);
  std::uint32_t& place = written.live_places[written_index];
  if (place == no_index) {
    place = live_count + written.extra_live.size();
    written.extra_live.push_back(written.indexed[written_index]);
  }
  return place;
}

}  // namespace rootwalk::ir
