// Calls and invokes, with their operand bundles. Intrinsics need no declaration.

#include <utility>

#include "ir/text/reader.h"

namespace rootwalk::ir {
namespace {

bool is_dropped(std::string_view intrinsic) {
  return intrinsic.starts_with("llvm.dbg.") || intrinsic == "llvm.experimental.noalias.scope.decl";
}

// Questions for an optimizer, to which "unknown" is always a right answer.
bool is_query(std::string_view intrinsic) {
  return intrinsic.starts_with("llvm.is.constant") || intrinsic.starts_with("llvm.objectsize");
}

}  // namespace

bool Reader::read_call(Value& value, TailMarker tail) {
  while (in_.accept(WordClass::Flag)) continue;
  Call call{.convention = read_convention(), .tail = tail};
  begin_attributes();
  attributes_.result = read_value_attributes();
  const std::uint32_t space = read_address_space();
  const TypeId written = read_type();  // The result, or the whole signature.

  const Token name = in_.token();
  const bool is_intrinsic = name.kind == TokenKind::Global && name.text.starts_with("llvm.");
  const std::string_view intrinsic = is_intrinsic ? name.text : "";
  ValueId callee;
  if (is_intrinsic) {
    in_.advance();
    refuse_unknown_intrinsic(name);
  } else {
    callee = read_value(space == 0 ? types::pointer : module_.types.pointer(space));
  }
  const bool is_kept = !is_dropped(intrinsic) || value.opcode == Opcode::Invoke;
  if (is_kept) {
    read_arguments();
  } else {
    in_.skip_group();
  }
  while (read_function_attribute()) continue;
  read_bundles(intrinsic);
  if (!is_kept) return false;
  if (value.opcode == Opcode::Invoke) {
    in_.expect("to");
    targets_.push_back(read_label());
    in_.expect("unwind");
    targets_.push_back(read_label());
  }

  const bool is_signature = module_.types[written].kind == TypeKind::Function;
  value.type = is_signature ? module_.types[written].element : written;
  if (intrinsic.starts_with(statepoint_intrinsic)) {
    make_statepoint(value, call);
  } else if (intrinsic.starts_with(result_intrinsic)) {
    make_projection(value, Opcode::GcResult);
  } else if (intrinsic.starts_with(relocate_intrinsic)) {
    make_projection(value, Opcode::GcRelocate);
  } else if (is_query(intrinsic)) {
    answer_query(value, intrinsic);
  } else {
    call.signature = is_signature ? written : signature_of(written, call_.arguments, callee);
    if (is_intrinsic) callee = intrinsic_callee(name, call.signature);
    finish_call(value, call, callee, call_.arguments);
  }
  return true;
}

// Before its arguments are read, because they may be unreadable too.
void Reader::refuse_unknown_intrinsic(const Token& name) const {
  const std::string_view text = name.text;
  if (text.starts_with(relocate_intrinsic) || text.starts_with(statepoint_intrinsic) ||
      text.starts_with(result_intrinsic) || is_dropped(text) || is_query(text) ||
      globals_.find(name) != no_index || find_intrinsic(text)) {
    return;
  }
  fail_at(name.position, "unsupported intrinsic @{}", text);
}

// Not a constant; and a size of at least 0 or at most -1, as the second argument asks.
void Reader::answer_query(Value& value, std::string_view intrinsic) {
  if (value.opcode == Opcode::Invoke || module_.types[value.type].kind != TypeKind::Integer) {
    fail_at(value.position, "@{} must be called, and gives an integer", intrinsic);
  }
  const bool wants_most = intrinsic.starts_with("llvm.objectsize") &&
                          constant_argument(value, 1, "the choice of bound", 1) == 0;
  value.opcode = Opcode::Freeze;
  operands_.push_back(module_.number(value.type, wants_most ? -1 : 0));
}

void Reader::read_arguments() {
  call_.arguments.clear();
  in_.expect('(');
  in_.list_until(')', [&] {
    const std::size_t index = call_.arguments.size();
    const Position position = in_.position();
    const TypeId type = read_value_type();
    element_type_ = pointee_;
    read_parameter_attributes(index);
    call_.arguments.push_back({type, {}, position, element_type_});
    call_.arguments.back().value = read_value(type);
  });
}

void Reader::read_bundles(std::string_view intrinsic) {
  for (Bundle* bundle : {&call_.deopt, &call_.transition, &call_.live, &call_.unknown}) {
    bundle->is_present = false;
    bundle->values.clear();
  }
  if (!in_.accept('[')) return;
  const bool is_statepoint = intrinsic.starts_with(statepoint_intrinsic);
  in_.list_until(']', [&] {
    const Token tag = in_.expect(TokenKind::String, "the name of an operand bundle");
    if (tag.text == "funclet") fail_at(tag.position, "unsupported Windows funclet bundle");
    Bundle& bundle = tag.text == "deopt"                      ? call_.deopt
                     : tag.text == "gc-transition"            ? call_.transition
                     : tag.text == "gc-live" && is_statepoint ? call_.live
                                                              : call_.unknown;
    if (&bundle != &call_.unknown) {
      if (bundle.is_present)
        fail_at(tag.position, "a call can have only one \"{}\" bundle", tag.text);
    } else if (is_statepoint) {
      warn(tag.position, fmt::format("unknown operand bundle \"{}\"; references to relocate belong "
                                     "in one named \"gc-live\"",
                                     tag.text));
    } else if (intrinsic != "llvm.assume") {  // Whose bundles are only hints.
      warn(tag.position, fmt::format("the operand bundle \"{}\" is ignored", tag.text));
    }
    bundle.is_present = true;
    in_.expect('(');
    in_.list_until(')', [&] { bundle.values.push_back(read_operand().value); });
  });
}

// The signature that a callee was declared with, if it is a function declared so far.
TypeId Reader::declared_signature(ValueId callee) const {
  const GlobalId id = callee.is_constant() ? module_.constants[callee].global : GlobalId{};
  return id && module_.globals[id].kind == GlobalKind::Function ? module_.globals[id].type
                                                                : TypeId{};
}

TypeId Reader::signature_of(TypeId result, std::span<const Operand> arguments, ValueId callee) {
  parameter_types_.clear();
  for (const Operand& argument : arguments) parameter_types_.push_back(argument.type);
  // Nearly always the declared one, which saves a search.
  if (const TypeId declared = declared_signature(callee)) {
    const Type& type = module_.types[declared];
    if (type.element == result && type.members == parameter_types_ && !type.variadic)
      return declared;
  }
  return module_.types.function(result, parameter_types_);
}

// An intrinsic takes its signature from its first call. LLVM lets one name go without the suffixes
// that spell its types, so a later call may differ; that one gets a declaration of its own.
ValueId Reader::intrinsic_callee(Token name, TypeId signature) {
  if (globals_[name].is_called && module_.globals[globals_[name].id].type != signature) {
    static_cast<Name&>(name) = in_.keep(fmt::format("{}.{}", name.text, signature.index));
  }
  const GlobalId id = mention_global(name, 0);
  if (!std::exchange(globals_[name].is_called, true)) {
    Global& global = module_.globals[id];
    global.kind = GlobalKind::Function;
    global.type = signature;
    global.intrinsic = find_intrinsic(name.text).value_or(Intrinsic::None);
    if (global.intrinsic == Intrinsic::None || global.initializer) {
      fail_at(name.position, "@{} cannot be called like this", name.text);
    }
  }
  return module_.address_of(id);
}

void Reader::finish_call(Value& value, Call& call, ValueId callee,
                         std::span<const Operand> arguments) {
  operands_.push_back(callee);
  for (const Operand& argument : arguments) operands_.push_back(argument.value);
  for (const Bundle* bundle : {&call_.deopt, &call_.transition, &call_.live}) {
    operands_.insert(operands_.end(), bundle->values.begin(), bundle->values.end());
  }
  call.attributes = finish_attributes();
  call.has_deopt = call_.deopt.is_present;
  call.has_transition = call_.transition.is_present;
  call.argument_count = arguments.size();
  call.deopt_count = call_.deopt.values.size();
  call.transition_count = call_.transition.values.size();
  value.call = function_.calls.add(call);
}

}  // namespace rootwalk::ir
