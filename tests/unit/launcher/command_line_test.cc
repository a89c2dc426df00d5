#include "launcher/mpirun/command_line.h"

#include <gtest/gtest.h>

#include "launcher/mpirun/options.h"
#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

Invocation parse(std::string_view line) { return parse_command_line(split_quoted(line).value()); }

std::string refusal(std::string_view line) {
  try {
    parse(line);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Options, NoTwoShareASpelling) {
  for (const OptionGroup& group : option_groups()) {
    for (const Option& option : group.options) {
      for (const std::string_view spelling : spellings(option)) {
        EXPECT_EQ(find_option(spelling.substr(spelling.find_first_not_of('-'))), &option) << spelling;
      }
    }
  }
}

TEST(Options, HelpFitsItsPage) {
  const std::string text = help_text();
  for (const std::string_view line : split(text, "\n")) EXPECT_LE(line.size(), 100) << line;
}

TEST(CommandLine, TakesEverySpellingOfAValue) {
  for (const char* count :
       {"-n 4", "-np 4", "--np 4", "--n=4", "-c 4", "-n4", "-np4", "-NP 4", "--np = 4", "--np= 4"}) {
    EXPECT_EQ(parse(format("{} a", count)).apps.at(0).placement.count, "4") << count;
  }
  EXPECT_EQ(parse("-N 4 a").placement.ranks_per_host, "4");
  EXPECT_EQ(parse("--map-by=ppr:2:node:PE=2 a").placement.map_by, "ppr:2:node:PE=2");
}

TEST(CommandLine, LeavesTheProgramsArgumentsAlone) {
  EXPECT_EQ(parse("-n 2 a -n 3 --help '' = x:y").apps.at(0).command, (Words{"a", "-n", "3", "--help", "", "=", "x:y"}));
  EXPECT_EQ(parse("-- -odd-name").apps.at(0).command, Words{"-odd-name"});
}

TEST(CommandLine, KeepsEachProgramsOptionsApart) {
  const Invocation it = parse("-n 1 -x A=1 -genv G 0 -H h1 a : -n 2 --wdir /w -env B=2 b c");
  ASSERT_EQ(it.apps.size(), 2);
  EXPECT_EQ(it.exports, Words{"G=0"});
  EXPECT_EQ(it.apps[0].exports, Words{"A=1"});
  EXPECT_EQ(it.apps[1].exports, Words{"B=2"});
  EXPECT_EQ(it.apps[0].directory, "");
  EXPECT_EQ(it.apps[1].directory, "/w");
  EXPECT_TRUE(it.apps[1].placement.hosts.empty());
  EXPECT_EQ(it.apps[1].command, (Words{"b", "c"}));
}

TEST(CommandLine, TellsOutputQualifiersFromColonsInAPath) {
  const Invocation it = parse("--output tag,dir=run:12:30:NOCOPY:raw a");
  EXPECT_EQ(it.job.output.directory, "run:12:30");
  EXPECT_FALSE(it.job.output.copy_to_console);
  EXPECT_TRUE(it.raw_output);
  EXPECT_TRUE(it.job.output.style.tag);
}

TEST(CommandLine, SaysWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "no program"},
      {"a :", "one side of a ':'"},
      {"-n", "-n needs COUNT"},
      {"-n two a", "two"},
      {"-n -1 a", "-1"},
      {"--mca btl", "--mca needs NAME VALUE"},
      {"--map-bye core a", "the nearest is --map-by"},
      {"- a", "unknown option"},
      {"--tag-output=no a", "takes no value"},
      {"--bynode --map-by core a", "contradicts"},
      {"--map-by node a : --map-by core b", "contradicts"},
      {"--oversubscribe --nooversubscribe a", "contradicts --oversubscribe"},
      {"--wdir '' a", "empty"},
      {"-x -n 2 a", "name of a variable"},
      {"--timeout 1.5 a", "whole number"},
      {"--output loud a", "not a way to write output"},
      {"--output tag:nocopy a", "go nowhere"},
      {"--output dir=d,file=f a", "not both"},
      {"--display map:parseable a", "map:json"},
      {"--runtime-options recoverable a", "not supported"},
      {"--forward-signals KILL a", "cannot be caught"},
      {"--forward-signals LOUD a", "not a signal"},
      {"--app file a", "cannot also"},
  };
  for (const auto& [line, cause] : cases) {
    EXPECT_NE(refusal(line).find(cause), std::string::npos) << line << " gave: " << refusal(line);
  }
}

TEST(Command, IsQuotedForAShell) {
  EXPECT_EQ(quote_command(Words{"-I/a,b", "two words", "", "it's", "$x"}), R"(-I/a,b 'two words' '' 'it'\''s' '$x')");
}

}  // namespace
}  // namespace halyard::launcher
