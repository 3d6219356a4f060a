#include "ir/parse/calls.h"

#include <algorithm>
#include <vector>

#include "ir/fail.h"
#include "ir/parse/expansions.h"
#include "ir/parse/modifiers.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// LLVM gives these a meaning. One that it has never heard of is most likely a slip of the pen.
constexpr std::string_view unsupported_bundles[] = {
    "cfguardtarget", "clang.arc.attachedcall", "convergencectrl", "deactivation-symbol",
    "kcfi",          "preallocated",           "ptrauth"};

bool is_dropped(std::string_view intrinsic) {
  return intrinsic.starts_with("llvm.dbg.") || intrinsic == "llvm.experimental.noalias.scope.decl";
}

// These become instructions or nothing, so they are not in the table of ir/intrinsic.h.
bool is_known_to_parser(std::string_view intrinsic) {
  return intrinsic.starts_with(relocate_intrinsic) || intrinsic.starts_with(statepoint_intrinsic) ||
         intrinsic.starts_with(result_intrinsic) || is_dropped(intrinsic) ||
         has_expansion(intrinsic);
}

}  // namespace

bool CallReader::read(Statement& statement, TailMarker tail) {
  const bool is_invoke = statement.value.opcode == Opcode::Invoke;
  written_.clear();
  written_.position = statement.value.position;
  written_.call.tail = tail;
  while (in_.accept(WordClass::Flag)) continue;
  written_.call.convention = read_convention(in_);
  written_.attributes.result = context_.attributes.read_for_result();
  const std::uint32_t address_space = read_address_space(in_);
  const TypeId written_type = context_.types.read();
  const Token intrinsic = read_callee(address_space);

  if (is_dropped(intrinsic.text) && !is_invoke) {
    in_.skip_group();
    read_attributes_and_bundles(intrinsic.text);
    return false;
  }
  read_arguments();
  read_attributes_and_bundles(intrinsic.text);
  if (is_invoke) {
    in_.expect("to");
    statement.targets.push_back(context_.read_label());
    in_.expect("unwind");
    statement.targets.push_back(context_.read_label());
  }
  interpret(statement, intrinsic, written_type);
  return true;
}

// Returns the callee's name if it is an intrinsic. An unknown one is refused before its arguments
// are read, because they may be unreadable too.
Token CallReader::read_callee(std::uint32_t address_space) {
  if (!in_.at(TokenKind::Global) || !in_.token().text.starts_with("llvm.")) {
    const TypeId type = address_space == 0 ? types::pointer : module_.types.pointer(address_space);
    written_.callee = context_.read_operand(type);
    return {};
  }
  const Token name = in_.take(TokenKind::Global);
  if (!is_known_to_parser(name.text) && !context_.globals.contains(name) &&
      !find_intrinsic(name.text)) {
    fail_at(name.position, "unsupported intrinsic @{}", name.text);
  }
  return name;
}

void CallReader::read_arguments() {
  std::vector<WrittenArgument>& arguments = written_.arguments;
  in_.expect('(');
  in_.list_until(')', [&] {
    const Position position = in_.position();
    const TypeId type = context_.types.read_for_value();
    const TypeId pointee =
        context_.attributes.read_for_parameter(written_.attributes, arguments.size());
    arguments.push_back({{type, context_.read_operand(type), position}, pointee});
  });
}

void CallReader::read_attributes_and_bundles(std::string_view intrinsic) {
  while (context_.attributes.accept_for_function(written_.attributes)) continue;
  if (in_.accept('[')) in_.list_until(']', [&] { read_bundle(intrinsic); });
}

void CallReader::read_bundle(std::string_view intrinsic) {
  const Token tag = in_.expect(TokenKind::String, "the name of an operand bundle");
  const bool is_statepoint = intrinsic.starts_with(statepoint_intrinsic);
  Bundle* bundle = &written_.unknown;
  if (tag.text == "deopt") {
    bundle = &written_.deopt;
  } else if (tag.text == "gc-transition") {
    bundle = &written_.transition;
  } else if (tag.text == "gc-live" && is_statepoint) {
    bundle = &written_.live;
  } else if (tag.text == "funclet") {
    fail_at(tag.position, "unsupported Windows funclet bundle");
  } else if (std::ranges::count(unsupported_bundles, tag.text) != 0) {
    fail_at(tag.position, "unsupported operand bundle \"{}\"", tag.text);
  } else if (is_statepoint) {
    context_.warn(tag.position, fmt::format("unknown operand bundle \"{}\"; references to relocate "
                                            "belong in one named \"gc-live\"",
                                            tag.text));
  } else if (intrinsic != "llvm.assume") {  // Whose bundles are only hints.
    context_.warn(tag.position, fmt::format("the operand bundle \"{}\" is ignored", tag.text));
  }
  if (bundle->is_present && bundle != &written_.unknown) {
    fail_at(tag.position, "a call can have only one \"{}\" bundle", tag.text);
  }
  bundle->is_present = true;
  in_.expect('(');
  in_.list_until(')', [&] { bundle->values.push_back(context_.read_typed_operand().value); });
}

// Decides what instruction the call is. `written_type` is its result, or its whole signature.
void CallReader::interpret(Statement& statement, const Token& intrinsic, TypeId written_type) {
  Value& value = statement.value;
  const bool is_signature = module_.types[written_type].kind == TypeKind::Function;
  value.type = is_signature ? module_.types[written_type].element : written_type;
  if (intrinsic.text.starts_with(statepoint_intrinsic)) {
    context_.types.require(value.position, value.type, types::token);
    statepoints_.unwrap(written_);
    finish_call(statement);
  } else if (intrinsic.text.starts_with(result_intrinsic)) {
    statepoints_.project(written_, Opcode::GcResult, statement);
  } else if (intrinsic.text.starts_with(relocate_intrinsic)) {
    statepoints_.project(written_, Opcode::GcRelocate, statement);
  } else if (has_expansion(intrinsic.text)) {
    expand_intrinsic(context_, intrinsic.text, written_, statement);
  } else {
    const TypeId signature =
        is_signature ? written_type : written_.implied_signature(module_.types, written_type);
    written_.call.signature = signature;
    if (intrinsic) {
      written_.callee = module_.address_of(context_.globals.called_intrinsic(intrinsic, signature));
    }
    finish_call(statement);
  }
}

void CallReader::finish_call(Statement& statement) {
  std::vector<ValueId>& operands = statement.operands;
  operands.push_back(written_.callee);
  for (const WrittenArgument& argument : written_.arguments) operands.push_back(argument.value);
  for (const Bundle* bundle : {&written_.deopt, &written_.transition, &written_.live}) {
    operands.insert(operands.end(), bundle->values.begin(), bundle->values.end());
  }
  Call& call = written_.call;
  call.attributes = context_.attributes.intern(written_.attributes);
  call.has_deopt = written_.deopt.is_present;
  call.has_transition = written_.transition.is_present;
  call.argument_count = written_.arguments.size();
  call.deopt_count = written_.deopt.values.size();
  call.transition_count = written_.transition.values.size();
  statement.value.call = context_.builder.function().calls.add(call);
}

}  // namespace rootwalk::ir
