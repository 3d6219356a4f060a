// The root checker accepts what is right, and finds hand-written, planted and mechanical faults.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "pipeline/pipeline.h"
#include "runtime/format/statepoint.h"
#include "tests/support/support.h"
#include "verify/root_checker.h"
#include "verify/timeline.h"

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
  Subject(const Path& path, const pipeline::CompileOptions& options)
      : Subject(path, read_file(path), options) {}

  Subject(const Path& path, const std::string& text, const pipeline::CompileOptions& options) {
    pipeline::Work work{.source = std::make_shared<const Source>(path, text),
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

TEST(RootChecker, NoticesAnEmptyHomeAtAnothersOffset) {
  Subject subject("homes.ll", R"(
    declare void @g()
    define ptr addrspace(1) @f(i64 %n, ptr addrspace(1) %p) gc "statepoint-example" {
      call void @g() ["deopt"(i64 %n)]
      ret ptr addrspace(1) %p
    })",
                  {});
  ASSERT_EQ(subject.message(), "");
  machine::Function& function = subject.result.functions.begin()->allocated;
  machine::Virtual& number = *std::ranges::find_if(
      function.virtuals, [](const auto& value) { return value.slot && !value.is_reference; });
  const std::int32_t roots_offset = subject.table.locations.back().offset;
  function.frame.slots[number.slot].offset = roots_offset;
  subject.table.locations[stack_map::leading_constants].offset = roots_offset;
  number.slot = {};
  EXPECT_THAT(subject.message(), HasSubstr("needs %n, but gets %p"));
}

TEST(RootChecker, NoticesALocationThatNamesAConstantsRegister) {
  Subject subject(project_path("tests/verify/cases/constant_in_register.ll"),
                  {.passes = {}, .selection = {.slots = isel::SlotPolicy::Fresh}});
  ASSERT_EQ(subject.message(), "");
  stack_map::Location& deopt = subject.table.locations.at(3);
  deopt.kind = stack_map::LocationKind::Register;
  deopt.dwarf_register = dwarf_number(machine::Register::Rdi);
  EXPECT_THAT(subject.message(), testing::ContainsRegex("needs %p, but gets .* from rdi"));
}

// ---- What the checker skips, it may skip ----

// Code that loads 24 numbers, which is more than there are registers for, and code that uses them.
std::string load_numbers() {
  std::string text;
  for (int i = 0; i < 24; ++i) text += fmt::format("%v{} = load volatile i64, ptr %m\n", i);
  return text;
}

std::string use_numbers() {
  std::string text;
  for (int i = 0; i < 24; ++i) text += fmt::format("store volatile i64 %v{}, ptr %m\n", i);
  return text;
}

std::string function_of(const std::string& body) {
  return fmt::format(R"(
    declare void @g()
    declare i32 @__gxx_personality_v0(...)
    declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
    define void @f(ptr %m, ptr addrspace(1) %p) gc "statepoint-example"
        personality ptr @__gxx_personality_v0 {{
      {}
    }})",
                     body);
}

// Blocks that are joined at random, so there are loops, irreducible ones too, and dead ends.
struct Maze {
  static constexpr int size = 10;
  static constexpr int first_mark = 1000;  // Block i stores the number first_mark + i.

  explicit Maze(unsigned seed) {
    std::mt19937 random(seed);
    const auto pick = [&](int block) {
      return static_cast<int>(random() % 3 == 0 ? random() % size
                                                : (block + 1 + random() % 2) % size);
    };
    for (int block = 0; block < size; ++block) {
      if (random() % 8 != 0) successors[block] = {pick(block), pick(block)};
      is_invoke[block] = random() % 3 == 0;
    }
  }

  bool leads(int from, int to) const {
    std::set<int> reached{from};
    for (int round = 0; round < size; ++round) {
      for (const int block : std::set(reached)) {
        reached.insert(successors[block].begin(), successors[block].end());
      }
    }
    return reached.contains(to);
  }

  // From the very end of a block, which for an invoke is too late to unwind.
  bool end_leads(int from, int to) const {
    const std::vector<int>& next = successors[from];
    return !next.empty() && (leads(next[0], to) || (!is_invoke[from] && leads(next[1], to)));
  }

  std::string text(const std::string& entry, const std::map<int, std::string>& contents) const {
    std::string body = entry + "br label %b0\n";
    for (int block = 0; block < size; ++block) {
      body += fmt::format("b{}:\n{}store volatile i32 {}, ptr %m\n", block,
                          contents.contains(block) ? contents.at(block) : "", first_mark + block);
      constexpr const char* branch =
          "%c{0} = load volatile i1, ptr %m\n"
          "br i1 %c{0}, label %b{1}, label %b{2}\n";
      constexpr const char* invoke =
          "invoke void @g() to label %b{1} unwind label %pad{0}\n"
          "pad{0}: landingpad token cleanup\n br label %b{2}\n";
      const std::vector<int>& next = successors[block];
      body += next.empty() ? "ret void\n"
                           : fmt::format(fmt::runtime(is_invoke[block] ? invoke : branch), block,
                                         next[0], next[1]);
    }
    return function_of(body);
  }

  std::array<std::vector<int>, size> successors;
  std::array<bool, size> is_invoke{};
};

TEST(RootChecker, NoticesASafepointExactlyIfItIsOnTheWayToAUse) {
  const std::string use = "store volatile i8 0, ptr addrspace(1) %p\n";
  const std::string safepoint =
      "call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0("
      "i64 0, i32 0, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0)\n";
  std::map<bool, int> verdicts;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Maze maze(seed);
    const int user = static_cast<int>(seed % Maze::size);
    for (int block = 0; block < Maze::size; ++block) {
      if (block == user) continue;
      const std::string text = maze.text("", {{user, use}, {block, safepoint}});
      const bool is_on_the_way = maze.leads(0, block) && maze.leads(block, user);
      EXPECT_EQ(Subject("maze.ll", text, {.passes = {}}).check().has_value(), is_on_the_way)
          << text;
      ++verdicts[is_on_the_way];
    }
  }
  EXPECT_GT(std::min(verdicts[false], verdicts[true]), 200);
}

const machine::Instruction& first_spill(const machine::Function& function) {
  return *std::ranges::find(function.instructions(machine::entry_block), machine::Opcode::Spill,
                            &machine::Instruction::opcode);
}

int mark_of(std::span<const machine::Instruction> code) {
  return std::ranges::max(code, {}, &machine::Instruction::immediate).immediate;
}

bool is_read_only_in(const machine::Function& function, machine::Address slot, int maze_block) {
  return std::ranges::all_of(function.layout, [&](machine::BlockId block) {
    return mark_of(function.instructions(block)) == Maze::first_mark + maze_block ||
           std::ranges::none_of(function.instructions(block), [&](const auto& instruction) {
             return instruction.opcode == machine::Opcode::Reload &&
                    instruction.address.id == slot.id;
           });
  });
}

TEST(RootChecker, NoticesAStrayStoreExactlyIfItIsOnTheWayToAUse) {
  std::map<bool, int> verdicts;
  for (unsigned seed = 0; seed < 500; ++seed) {
    const Maze maze(seed);
    const int user = static_cast<int>(seed % Maze::size);
    if (!maze.leads(0, user)) continue;
    const std::string text = maze.text(load_numbers(), {{user, use_numbers()}});
    Subject subject("maze.ll", text, {.passes = {}});
    machine::Function& function = (subject.result.functions.end() - 1)->allocated;
    machine::Instruction stray{.opcode = machine::Opcode::Store, .size = 1, .has_immediate = true};
    stray.address = first_spill(function).address;
    // The allocator may bring the value back early, before a loop, and then the slot is free.
    if (!is_read_only_in(function, stray.address, user)) continue;
    stray.address.offset += static_cast<int>(seed % 8);

    for (const machine::BlockId block : function.layout) {
      std::vector code(function.instructions(block).begin(), function.instructions(block).end());
      const int mark = mark_of(code);
      if (mark < Maze::first_mark) continue;
      code.insert(code.end() - 1, stray);
      const bool is_on_the_way = maze.end_leads(mark - Maze::first_mark, user);
      EXPECT_EQ(subject.objects_to(function.blocks[block].instructions,
                                   function.instruction_pool.add(code)),
                is_on_the_way)
          << mark << text;
      ++verdicts[is_on_the_way];
    }
  }
  EXPECT_GT(std::min(verdicts[false], verdicts[true]), 200);
}

TEST(Timeline, GoesFromAUseToTheSpillInOneStep) {
  // Branches in a loop, each to a way out with a collection on it.
  std::string body = load_numbers() + "br label %b0\n";
  for (int i = 0; i < 100; ++i) {
    body += fmt::format(R"(
      b{0}: %c{0} = load volatile i1, ptr %m
            br i1 %c{0}, label %out{0}, label %b{1}
      out{0}: call void @g()
              unreachable
    )",
                        i, i + 1);
  }
  body += "b100: br i1 %c99, label %b0, label %end\n end:\n" + use_numbers() + "ret void";
  const Subject subject("exits.ll", function_of(body), {});
  const machine::Function& function = (subject.result.functions.end() - 1)->allocated;
  const verify::Code code(subject.result.module, function);
  const verify::Timeline timeline(code, verify::Safepoints(function.calls.size()),
                                  [](const machine::Instruction&) { return true; });

  const auto last = std::ranges::find_if(code.order(), [&](machine::BlockId block) {
    return function.instructions(block).back().opcode == machine::Opcode::Return;
  });
  const verify::Watch slot{.place = code.frame_operand(first_spill(function)).value(),
                           .every_collection = true};
  const verify::Moment found = timeline.previous(timeline.before({*last, 0}), slot);
  EXPECT_EQ(&code.at(timeline[found].point), &first_spill(function));
}

// ---- Planted bugs ----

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
