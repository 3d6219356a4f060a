// The root checker accepts what is right, and finds hand-written, planted and mechanical faults.
#include <gmock/gmock.h>

#include "pipeline/pipeline.h"
#include "tests/support/support.h"
#include "verify/root_checker.h"

namespace rootwalk::test {
namespace {

using testing::HasSubstr;
using verify::Fault;

const std::vector<isel::Options> modes = {
    {},
    {.slots = isel::SlotPolicy::Fresh},
    {.slots = isel::SlotPolicy::Llvm},
    {.selector = isel::SelectorKind::Fast},
    {.gc_registers = 4, .deopt_registers = true, .landing_pad_registers = true},
};

Path program(const std::string& name) { return project_path("tests/programs/" + name + ".ll"); }

// A compilation whose code and stack map can be tampered with. Only the root checker judges it.
struct Subject {
  Subject(const Path& path, const pipeline::CompileOptions& options) {
    pipeline::Work work{.source = std::make_shared<const Source>(path, read_file(path)),
                        .options = options,
                        .goal = {.keep = pipeline::Keep::Code}};
    pipeline::compile(work);
    result = std::move(work.result);
    const auto& bytes = result.image.sections[emit::sections::stack_maps].bytes;
    if (!bytes.empty()) table = steps::decode_stack_map(bytes, nullptr).at(0);
  }

  std::optional<verify::RootError> check() const {
    std::vector<const machine::Function*> functions;
    for (const auto& function : result.functions) functions.push_back(&function.allocated);
    try {
      verify::check_roots({result.module, functions, table});
      return std::nullopt;
    } catch (const verify::RootError& error) {
      return error;
    }
  }

  std::string message() const {
    const auto error = check();
    return error ? render_all(*result.module.source, error->diagnostics()) : "";
  }

  // Whether the checker objects while `part` is changed to `wrong`.
  template <class T>
  bool objects_to(T& part, T wrong) const {
    std::swap(part, wrong);
    const bool objects = check().has_value();
    std::swap(part, wrong);
    return objects;
  }

  pipeline::Compilation result;
  stack_map::Table table;
};

// A case's first line gives a part of its error, if it has one.
TEST(RootChecker, JudgesHandWrittenStatepoints) {
  const std::string prefix = "; error: ";
  for (const Path& path : files_in("tests/verify/cases", ".ll")) {
    SCOPED_TRACE(path);
    const std::string text = read_file(path);
    const std::string line = text.substr(0, text.find('\n'));
    for (const isel::Options& mode : modes) {
      const std::string message = Subject(path, {.passes = {}, .selection = mode}).message();
      if (line.starts_with(prefix)) {
        EXPECT_THAT(message, HasSubstr(line.substr(prefix.size())));
      } else {
        EXPECT_EQ(message, "");
      }
    }
  }
}

TEST(RootChecker, NamesTheValueTheSafepointAndTheUse) {
  const Subject subject(project_path("tests/verify/cases/forgotten_root.ll"), {.passes = {}});
  const verify::Failure failure = subject.check().value().failure();
  EXPECT_EQ(failure.fault, Fault::MissingRoot);
  EXPECT_EQ(failure.value, ir::ValueId{1});
  const machine::Function& function = subject.result.functions[failure.function].allocated;
  EXPECT_EQ(instruction_at(function, failure.safepoint).opcode, machine::Opcode::Call);
  EXPECT_THAT(subject.message(), testing::ContainsRegex(":8:[0-9]+: error: .*%forgotten"));
  EXPECT_THAT(subject.message(), testing::ContainsRegex(":7:[0-9]+: note: .*@collect"));
}

const Words tampered_programs = {"derived_phi", "select_bases", "invoke_throw", "vector_gep",
                                 "deopt_state"};

TEST(RootChecker, NoticesAnyChangedLocation) {
  for (const std::string& name : tampered_programs) {
    for (const isel::Options& mode : modes) {
      Subject subject(program(name), {.selection = mode});
      ASSERT_EQ(subject.message(), "");
      for (stack_map::Location& location : subject.table.locations) {
        if (location.kind == stack_map::LocationKind::ConstantIndex) continue;
        stack_map::Location wrong = location;
        wrong.offset ^= 4096;
        if (location.kind == stack_map::LocationKind::Register) wrong.dwarf_register = 0;
        EXPECT_TRUE(subject.objects_to(location, wrong)) << name;
      }
    }
  }
}

TEST(RootChecker, NoticesAnyMissingReloadOrMisreadRegister) {
  int reloads = 0;
  for (const std::string& name : tampered_programs) {
    Subject subject(program(name), {});
    for (pipeline::CompiledFunction& compiled : subject.result.functions) {
      machine::Function& function = compiled.allocated;
      for (const machine::BlockId block : function.layout) {
        for (auto& instruction : function.instruction_pool[function.blocks[block].instructions]) {
          if (instruction.opcode == machine::Opcode::Reload) {
            ++reloads;
            EXPECT_TRUE(subject.objects_to(instruction, {machine::Opcode::TransitionStart}))
                << name;
          }
          for (machine::Operand& operand : function.operand_pool[instruction.operands]) {
            if (operand.role != machine::Role::Base) continue;
            EXPECT_TRUE(subject.objects_to(operand.reg, machine::Register::R11)) << name;
          }
        }
      }
    }
  }
  EXPECT_GT(reloads, 10);
}

TEST(RootChecker, NoticesACalleeSavedRegisterThatIsNotSaved) {
  Subject subject(project_path("tutorials/examples/counter.ll"), {.passes = {}});
  ASSERT_EQ(subject.message(), "");
  for (pipeline::CompiledFunction& compiled : subject.result.functions) {
    for (machine::Register& reg : compiled.allocated.frame.saved) reg = machine::Register::R15;
  }
  EXPECT_THAT(subject.message(), HasSubstr("that the prologue doesn't save"));
}

struct Planted {
  std::string bug;
  std::string program;
  Fault fault;
};

const Planted planted[] = {
    {"drop-root", "many_live", Fault::MissingRoot},
    {"skip-reload", "many_live", Fault::StaleCopy},
    {"share-live-slot", "many_live", Fault::WrongValue},
    {"derived-as-base", "derived_phi", Fault::WrongBase},
    {"skip-unwind-relocation", "invoke_throw", Fault::StaleCopy},
    {"ignore-back-edges", "cursors", Fault::StaleCopy},
};

TEST(Sabotage, TheRootCheckerAloneCatchesEachBug) {
  ASSERT_EQ(std::size(planted) + 1, pipeline::bugs().size());  // barriers_test.cpp has the other.
  for (const auto& [bug, name, fault] : planted) {
    SCOPED_TRACE(bug);
    pipeline::CompileOptions options;
    std::ranges::find(pipeline::bugs(), bug, &pipeline::Bug::name)->plant(options.steps);
    EXPECT_EQ(Subject(program(name), options).check().value().failure().fault, fault);
    for (const isel::Options& mode : modes) {
      options.selection = mode;
      EXPECT_THAT(Subject(program(name), options).message(), testing::ContainsRegex("error: .*%"));
    }
  }
}

TEST(Sabotage, EachBugFailsVerifyAndDoesHarm) {
  for (const auto& [bug, name, fault] : planted) {
    SCOPED_TRACE(bug);
    const Words run = {"run", program(name), "--sabotage=" + bug};
    const Outcome checked = attempt(tool(run + Words{"--verify"}));
    EXPECT_EQ(checked.status, 1);
    EXPECT_EQ(checked.out, "");

    const Outcome ran = attempt(tool(run + Words{"--gc-stress"}));
    const std::string right = read_file(program(name).replace_extension(".out"));
    EXPECT_TRUE(ran.status > 2 || ran.out != right);
    EXPECT_THAT(ran.err, testing::ContainsRegex("error: .*%[a-z0-9]"));
    EXPECT_THAT(ran.err, testing::ContainsRegex(name + "\\.ll:[0-9:]+ [^\n]*the safepoint"));
  }
}

}  // namespace
}  // namespace rootwalk::test
