#include "runtime/text_file.h"

#include "runtime/words.h"
#include "tests/unit/param/support.h"

namespace halyard {
namespace {

using Texts = std::vector<std::string>;
using TextFile = InScratchFolder;

Texts lines_of(const std::string& path, Comments comments = Comments::between_words) {
  Texts lines;
  for_each_line("list", path, comments,
                [&](const TextLine& line) { lines.push_back(format("{} {}", line.number, line.text)); });
  return lines;
}

TEST_F(TextFile, ReadsAlikeHoweverItWasSaved) {
  for (const char* text : {"one\n\ntwo\n", "one\r\n\r\ntwo\r\n", "one\r\rtwo", "one\u00a0\n\n\u00a0two",
                           "\xEF\xBB\xBFone\n\ntwo", "\tone  # first\n # none\n two\t\n\n"}) {
    write("f", text);
    EXPECT_EQ(lines_of("f"), (Texts{"1 one", "3 two"})) << quote(text);
  }
}

TEST_F(TextFile, KeepsHashesInWordsAndQuotesUnlessToldNotTo) {
  write("f", "a#b 'c # d' # e\n");
  EXPECT_EQ(lines_of("f"), Texts{"1 a#b 'c # d'"});
  EXPECT_EQ(lines_of("f", Comments::anywhere), Texts{"1 a"});
}

TEST_F(TextFile, PutsFileAndLineBeforeErrors) {
  write("f", "a\n\nb 'c\n");
  const auto read = [] { for_each_line("list", "f", Comments::anywhere, [](const TextLine& line) { line.words(); }); };
  EXPECT_TRUE(fails_with(read, {"list f:3: a quote is not closed"}));
}

TEST_F(TextFile, RefusesWhatIsNotSmallText) {
  write("wide", std::string_view("\xFF\xFEn\0", 4));
  write("long", std::string(max_line_length + 1, 'x'));
  write("huge", "");
  std::filesystem::resize_file("huge", GiB);
  EXPECT_TRUE(fails_with([] { lines_of("wide"); }, {"list wide", "UTF-16"}));
  EXPECT_TRUE(fails_with([] { lines_of("long"); }, {"long:1", "65536"}));
  EXPECT_TRUE(fails_with([] { lines_of("huge"); }, {"limit of 64 MiB"}));
  EXPECT_TRUE(fails_with([] { lines_of("/dev/zero"); }, {"limit of 64 MiB"}));
  EXPECT_TRUE(fails_with([] { lines_of("absent"); }, {"cannot read list absent", "No such file"}));
  EXPECT_TRUE(fails_with([] { lines_of("."); }, {"Is a directory"}));
}

TEST(Words, QuotesKeepWordsTogether) {
  EXPECT_EQ(split_quoted(" a\t\"b c\"d '' 'e\"f'"), (Texts{"a", "b cd", "", "e\"f"}));
}

TEST(Words, QuotingDisarmsControlCharacters) { EXPECT_EQ(quote("a\x1b[2J"), "\"a\\x1b[2J\""); }

}  // namespace
}  // namespace halyard
