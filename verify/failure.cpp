#include "verify/failure.h"

#include <fmt/core.h>

#include <utility>

#include "ir/printer.h"
#include "target/x64/printer.h"

namespace rootwalk::verify {
namespace {

std::string place_name(Storage place) {
  if (!place.is_memory) return std::string(name(place.reg));
  return fmt::format("[{}{:+}]", name(place.reg), place.offset);
}

// A failure in words: an error at the use, and notes at the safepoint and at the culprit.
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
                     fmt::format("{} {}", place_name(failure_.place), how)});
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
    const std::string place = place_name(failure_.place);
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
    const std::string value = value_name(failure_.value);
    if (failure_.fault == Fault::MissingRoot) {
      return fmt::format("{} may move its object, but has no root for {}, which is in {}",
                         safepoint_name(), value, place_name(failure_.place));
    }
    if (failure_.fault == Fault::StaleCopy) {
      return fmt::format("{} updates {} in {}, but the code goes on with the old copy in {}",
                         safepoint_name(), value, place_name(failure_.other_place),
                         place_name(failure_.place));
    }
    return fmt::format("{} is live across {}", value, safepoint_name());
  }

  const ir::Module& module_;
  const machine::Function& function_;
  const ir::Function& ir_function_;
  const Failure& failure_;
};

}  // namespace

RootError::RootError(const ir::Module& module, const machine::Function& function, Failure failure)
    : Error(Wording(module, function, failure).diagnostics()), failure_(std::move(failure)) {
  failure_.function = function.origin;
}

}  // namespace rootwalk::verify
