#include "verify/root_checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "ir/printer.h"
#include "runtime/format/statepoint.h"
#include "target/x64/printer.h"
#include "verify/bases.h"
#include "verify/code.h"
#include "verify/demands.h"
#include "verify/records.h"
#include "verify/timeline.h"

namespace rootwalk::verify {
namespace {

using machine::Operand;
using machine::Register;
using machine::Role;

// ---- The rules for one instruction ----

bool may_overwrite(const machine::Frame& frame, Register reg) {
  return !machine::callee_saved.contains(reg) ||
         std::ranges::find(frame.saved, reg) != frame.saved.end();
}

// The rules that each instruction must keep by itself: its operands have registers, and they are
// the ones that its row of the table and the calling convention insist on.
void check_instruction(const Code& code, Point point) {
  const auto require = [&](bool holds, const char* rule) { code.require(holds, point, rule); };
  const std::span<const Operand> operands = code.function.operands(code.at(point));
  for (const Operand& operand : operands) {
    require(operand.reg != machine::no_register || is_recorded(operand),
            "has an operand with no register");
    require(operand.role != Role::Tied || operand.reg == operands[0].reg,
            "must write its result over its first source");
    require(operand.role != Role::Result || may_overwrite(code.function.frame, operand.reg),
            "overwrites a register of the caller's that the prologue doesn't save");
  }
  using machine::Form;
  const Form form = info(code.at(point).opcode).form;
  if (form == Form::Wide || form == Form::Divide || form == Form::DivideSigned) {
    const auto is_in_rdx = [](const Operand& operand) { return operand.reg == Register::Rdx; };
    require(
        operands[1].reg == Register::Rax && std::ranges::none_of(operands.subspan(2), is_in_rdx),
        "needs its first source in rax, and no source in rdx");
  }
}

void check_instructions(const Code& code) {
  for (const machine::BlockId block : code.order()) {
    for (const Point point : code.points_of(block)) check_instruction(code, point);
  }
}

// ---- A failure in words ----

// Makes an error at the use, and notes at the safepoint and at the culprit.
class Wording {
 public:
  Wording(const ir::Module& module, const machine::Function& function, const Failure& failure)
      : module_(module),
        function_(function),
        ir_function_(module.functions[function.origin]),
        failure_(failure) {}

  Diagnostics diagnostics() const {
    const Point first = failure_.use ? failure_.use : failure_.culprit;
    Diagnostics all{
        {Severity::Error, position_of(first),
         fmt::format("in {}, {}", global_name(module_, ir_function_.global), headline())}};
    const bool is_stale =
        failure_.fault == Fault::MissingRoot || failure_.fault == Fault::StaleCopy;
    if (failure_.safepoint && (is_stale || failure_.safepoint != first)) {
      all.push_back({Severity::Note, position_of(failure_.safepoint), about_safepoint()});
    }
    if (failure_.culprit && failure_.culprit != first && failure_.culprit != failure_.safepoint) {
      // A parameter arrives in its register with no instruction to show.
      const std::string writer = text_of(failure_.culprit);
      const std::string how = writer.empty() ? "gets its value here"
                                             : fmt::format("is written by `{}`, for this", writer);
      all.push_back({Severity::Note, position_of(failure_.culprit),
                     fmt::format("{} {}", name(failure_.place), how)});
    }
    return all;
  }

 private:
  const machine::Instruction& at(Point point) const { return instruction_at(function_, point); }
  std::string text_of(Point point) const {
    return print(module_, function_, point.block, at(point));
  }

  Position position_of(Point point) const {
    const ir::ValueId origin = point ? at(point).origin : ir::ValueId{};
    const Position position = origin.is_local() ? ir_function_[origin].position : Position{};
    return position ? position : module_.globals[ir_function_.global].position;
  }

  std::string value_name(ir::ValueId value) const {
    return value ? source_name(module_, ir_function_, value) : "a temporary";
  }

  std::string safepoint_name() const {
    const ir::ValueId call = at(failure_.safepoint).origin;
    const bool is_call = call.is_local() && ir_function_[call].is_call();
    const ir::GlobalId callee =
        is_call ? direct_callee(module_, ir_function_, call) : ir::GlobalId{};
    return callee ? "the safepoint that calls " + global_name(module_, callee) : "the safepoint";
  }

  std::string reader() const {
    if (failure_.use == failure_.safepoint) return safepoint_name();
    const std::string text = text_of(failure_.use);
    return text.empty() ? "this use" : "`" + text + "`";
  }

  std::string headline() const {
    const std::string value = value_name(failure_.value);
    const std::string place = name(failure_.place);
    switch (failure_.fault) {
      case Fault::MissingRoot:
      case Fault::StaleCopy:
        return fmt::format("{} may be stale when {} reads it{}", value, reader(),
                           failure_.is_on_unwind_edge ? " after an exception" : "");
      case Fault::MovedNumber:
        return fmt::format("{} is no reference, but is kept in {}, which the collector updates",
                           value, place);
      case Fault::WrongValue:
        return fmt::format("{} needs {}, but gets {} from {}", reader(), value,
                           value_name(failure_.other), place);
      case Fault::Destroyed:
        return fmt::format("{} needs {}, which is lost from {} on the way", reader(), value, place);
      case Fault::NeverWritten:
        return fmt::format("{} needs {}, which may never have been put in {}", reader(), value,
                           place);
      case Fault::WrongBase:
        return fmt::format("{} records {} as derived from {}, which is not its base", reader(),
                           value, value_name(failure_.other));
      case Fault::BrokenRule: break;
    }
    return fmt::format("`{}` {}", text_of(failure_.culprit), failure_.rule);
  }

  std::string about_safepoint() const {
    const std::string value = value_name(failure_.other ? failure_.other : failure_.value);
    if (failure_.fault == Fault::MissingRoot) {
      return fmt::format("{} may move its object, but has no root for {}, which is in {}",
                         safepoint_name(), value, name(failure_.place));
    }
    if (failure_.fault == Fault::StaleCopy) {
      return fmt::format("{} updates {} in {}, but the code goes on with the old copy in {}",
                         safepoint_name(), value, name(failure_.other_place), name(failure_.place));
    }
    return fmt::format("{} is live across {}", value_name(failure_.value), safepoint_name());
  }

  const ir::Module& module_;
  const machine::Function& function_;
  const ir::Function& ir_function_;
  const Failure& failure_;
};

// Gives each function its part of the stack map. Returns whether that used the whole map.
template <class Visit>
bool for_each_function(const Program& program, Visit visit) {
  const auto records = records_by_function(program.table);
  std::size_t next = 0;
  for (const machine::Function* function : program.functions) {
    const Code code(program.module, *function);
    // A function that needs no record is not in the table.
    MappedFunction mapped;
    if (!code.calls_with_records().empty() && next < records.size()) {
      mapped = {program.table.functions[next].stack_size, records[next]};
      ++next;
    }
    visit(code, mapped);
  }
  return next == records.size();
}

}  // namespace

RootError::RootError(const ir::Module& module, const machine::Function& function, Failure failure)
    : Error(Wording(module, function, failure).diagnostics()), failure_(std::move(failure)) {
  failure_.function = function.origin;
}

std::string name(Storage place) {
  if (!place.is_memory) return std::string(name(place.reg));
  return fmt::format("[{}{:+}]", name(place.reg), place.offset);
}

void check_roots(const Program& program) {
  const bool are_all_used =
      for_each_function(program, [&](const Code& code, MappedFunction mapped) {
        const Safepoints safepoints = read_safepoints(code, program.table, mapped);
        const Timeline timeline(code, safepoints, [&](const machine::Instruction& call) {
          return safepoints[call.call].may_collect;
        });
        const Provenance provenance(code, safepoints, timeline);
        check_instructions(code);
        check_demands(code, safepoints, timeline, provenance);
        check_bases(code, provenance);
      });
  if (!are_all_used) throw Error("the stack map describes a function that doesn't exist");
}

std::vector<Failure> find_kept(const Program& program, const CallsByFunction& calls) {
  std::vector<Failure> kept;
  for_each_function(program, [&](const Code& code, MappedFunction mapped) {
    if (!calls.contains(code.function.origin)) return;
    try {
      const Safepoints safepoints = read_safepoints(code, program.table, mapped);
      const Timeline timeline(code, safepoints, [&](const machine::Instruction& call) {
        return calls.at(code.function.origin).contains(call.origin);
      });
      list_demands(code, safepoints, timeline, Provenance(code, safepoints, timeline), kept);
    } catch (const RootError&) {
      return;  // The function has a fault of another kind, which `check_roots` tells.
    }
  });
  return kept;
}

}  // namespace rootwalk::verify
