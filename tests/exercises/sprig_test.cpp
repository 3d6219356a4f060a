// The parts of the exercise `front-end` that are given or that grade it: Sprig's parser, its
// interpreter and the random programs.
#include <set>

#include "course/drills/sprig/drill.h"
#include "course/drills/sprig/interpreter.h"
#include "course/drills/sprig/programs.h"
#include "course/steps/front_end.h"
#include "course/steps/sprig_parser.h"
#include "ir/prose.h"
#include "tests/exercises/learn_fixture.h"

namespace rootwalk::test {
namespace {

// What the program prints, on one line, or else what is wrong with it.
std::string meaning_of(std::string_view text, int input = 10) {
  try {
    return joined(split(sprig::interpret(sprig::parse("a.sprig", text), input), "\n"), " ");
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::string times_over(std::string_view text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

std::string sprig_example(const std::string& name) {
  return read_file(project_path("tutorials/examples/" + name + ".sprig"));
}

TEST(Sprig, ProgramsMeanWhatTheHeadersSay) {
  const std::pair<std::string, std::string> cases[] = {
      {"print (input - 2 - 3 * 2 < 3)", "1"},
      {"let f a b = a - b in print (f 5 2 * 2)", "6"},
      {"if 1 then print 1 else print 2; print 3", "1 3"},
      {"let x = 1 in let x = x + 1 in print x; print x  # No newline follows.", "2 2"},
      {"let f f = f + 1 in\r\n\tprint (f 1)", "2"},
      {"print (4611686018427387903 + 1)", "-4611686018427387904"},
      {"let p = (1, 2) in print (p == p); print (p == (1, 2)); print (nil == 0)", "1 0 0"},
      {sprig_example("adders"), "55"},
      {sprig_example("primes"), "2 3 5 7 11 13 17 19 23 29"},
  };
  for (const auto& [text, meaning] : cases) EXPECT_EQ(meaning_of(text), meaning) << text;
  EXPECT_EQ(meaning_of(sprig_example("queens"), 4), "2");
}

TEST(Sprig, AMistakeIsReportedWithItsPosition) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "1:1: error: expected a number, a name, 'nil' or '(', but found the end"},
      {"# x\nlet x = 1 in\n  print y", "3:9: error: 'y' is not defined"},
      {"let x = x in x", "1:9: error: 'x' is not defined"},
      {"(let x = 1 in x) + x", "1:20: error: 'x' is not defined"},
      {"(fun x -> x) x", "1:14: error: 'x' is not defined"},
      {"let if = 1 in 2", "1:5: error: expected a name, but found 'if'"},
      {"if 1 then 2", "1:12: error: expected 'else', but found the end"},
      {"(1, 2, 3)", "1:6: error: expected ')', but found ','"},
      {"print input 1", "1:13: error: expected the end of the program, but found '1'"},
      {"1 / 2", "1:3: error: this character is no part of Sprig"},
      {std::string("1 \0", 3), "1:3: error: this character is no part of Sprig"},
      {"12x", "1:1: error: expected only digits, but found '12x'"},
      {"4611686018427387904", "1:1: error: a number can't be greater than 4611686018427387903"},
      {times_over("9", 30), "1:1: error: a number can't be greater than 4611686018427387903"},
  };
  for (const auto& [text, message] : cases) EXPECT_EQ(meaning_of(text), "a.sprig:" + message);
}

TEST(Sprig, EveryWayToNestIsLimited) {
  for (const char* piece : {"(", "1 + ", "1 * ", "1 ", "1; ", "let x = 1 in ", "fun x -> ",
                            "if 1 then 1 else ", "print ("}) {
    EXPECT_THAT(meaning_of(times_over(piece, 100'000)), testing::HasSubstr("more than 500 deep"))
        << piece;
  }
  EXPECT_THAT(meaning_of("fun" + times_over(" x", 100'000)), testing::HasSubstr("500 deep"));
  EXPECT_EQ(meaning_of("print (" + times_over("1 + ", 400) + "1)"), "401");
}

TEST(Sprig, AFunctionCapturesWhatThoseInsideItNeed) {
  std::string captures;
  for (const auto& function : sprig::parse("", "let f a b c = f a + a + input in f").functions) {
    captures += function.self + "(" + joined(function.captures) + ") ";
  }
  EXPECT_EQ(captures, "program() f_1(input) fun_3(f_1, a_2, input) fun_5(f_1, a_2, input) ");
}

TEST(Sprig, RandomProgramsHaveAMeaning) {
  std::set<std::string> meanings;
  for (int seed = 0; seed < 200; ++seed) {
    const std::string text = sprig::random_program(seed, 1 + seed % 16);
    const std::string meaning = meaning_of(text);
    EXPECT_EQ(meaning.find_first_not_of("-0123456789 "), meaning.npos) << meaning << '\n' << text;
    meanings.insert(meaning);
  }
  EXPECT_GT(meanings.size(), 180);
}

TEST(Sprig, AnInstructorIsToldOfAProgramThatCanTestNobody) {
  const std::pair<std::string, std::string> cases[] = {
      {"print (", "mine.sprig:1:8: error"},
      {"if input < 12 then 1 else first 1", "on the input 12, it uses as a pair"},
      {"let f x = f x in f 1", "expressions under way"},
      {"let f n = if n then f (n - 1) + f (n - 1) else 1 in f 40", "steps"},
  };
  for (const auto& one : cases) {
    EXPECT_THAT([&] { course::require_usable_sprig({"mine.sprig", one.first}); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(one.second)));
  }
}

TEST(Sprig, TheSolutionsCodeRunsInTheSimulator) {
  const std::string module =
      steps::whole_module(steps::generate_ir(sprig::parse("", sprig_example("queens"))));
  EXPECT_EQ(
      succeed(tool({"run", "-", "--simulate", "--gc-stress", "--numbers=1:1", "--", "5"}, module)),
      "10\n");
}

// Its output is right for one input, whichever the generator guesses.
TEST_F(Learn, AFrontEndCannotRunTheProgramItself) {
  const std::string report = expect_failing("front-end", solution("front-end", R"(
- variables_[function.parameter] = "%argument";
+ variables_[function.parameter] = function.self == "program" ? tag("5") : "%argument";)"));
  EXPECT_THAT(report, testing::HasSubstr("prints the wrong thing"));
}

TEST_F(Learn, AFrontEndIsTriedOnAnInstructorsPrograms) {
  save("front-end", solution("front-end", R"(
- 2 * expression.number + 1
+ expression.number == 777 ? 1 : 2 * expression.number + 1)"));
  const TemporaryFolder programs;
  write_file(programs / "lucky.sprig", "print 777");
  const Outcome outcome = command({"check", "front-end", "--programs", programs.path()});
  EXPECT_THAT(outcome.out, testing::AllOf(testing::HasSubstr("lucky.sprig"),
                                          testing::HasSubstr("expected: 777")));
}

}  // namespace
}  // namespace rootwalk::test
