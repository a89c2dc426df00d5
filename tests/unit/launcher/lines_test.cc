#include <gtest/gtest.h>

#include <random>

#include "launcher/host/line_buffer.h"
#include "launcher/job/line_format.h"

namespace halyard::launcher {
namespace {

TEST(LineBuffer, DeliversOnlyWholeLinesHoweverTheTextIsCut) {
  std::mt19937 random(1);
  std::string text(100'000, 'x');
  for (char& letter : text) letter = random() % 50 == 0 ? '\n' : static_cast<char>(random());
  text += "\ntail";

  LineBuffer lines;
  std::string delivered;
  for (std::size_t start = 0, size = 0; start < text.size(); start += size) {
    size = random() % 200;
    lines.add(std::string_view(text).substr(start, size), [&](std::string_view piece) {
      EXPECT_TRUE(piece.ends_with('\n'));
      delivered += piece;
    });
  }
  EXPECT_EQ(lines.held(), 4);
  lines.flush([&](std::string_view piece) { delivered += piece; });
  EXPECT_EQ(delivered, text);
}

TEST(LineBuffer, HoldsABoundedAmount) {
  LineBuffer lines;
  std::size_t delivered = 0;
  const std::string piece(64 * KiB, 'x');
  for (int i = 0; i < 100; ++i) {
    lines.add(piece, [&](std::string_view text) { delivered += text.size(); });
    EXPECT_LE(lines.held(), LineBuffer::longest_line);
  }
  EXPECT_EQ(delivered + lines.held(), 100 * piece.size());
}

TEST(LineFormatter, GivesEachLineOneTag) {
  const LineSource first{0, Stream::out, "n1", 7};
  const LineSource second{1, Stream::out, "n1", 8};
  LineFormatter formatter({.tag = true});
  EXPECT_EQ(formatter.format(first, "a\n\nname? "), "[1,0]<stdout>:a\n[1,0]<stdout>:\n[1,0]<stdout>:name? ");
  EXPECT_EQ(formatter.format(first, "more"), "more");
  EXPECT_EQ(formatter.format(second, "b\n"), "\n[1,1]<stdout>:b\n");
  EXPECT_EQ(formatter.format(first, "end\n"), "[1,0]<stdout>:end\n");
}

TEST(EscapeXml, KeepsUtf8AndReplacesWhatXmlForbids) {
  EXPECT_EQ(escape_xml("<a&\"\t\n"), "&lt;a&amp;&quot;\t&#010;");
  EXPECT_EQ(escape_xml("é€😀"), "é€😀");
  EXPECT_EQ(escape_xml("\x1b"), "&#xFFFD;");
  EXPECT_EQ(escape_xml("\xc0\x80"), "&#xFFFD;&#xFFFD;");
  EXPECT_EQ(escape_xml("\xe2\x82"), "&#xFFFD;&#xFFFD;");
  EXPECT_EQ(escape_xml("\xed\xa0\x80"), "&#xFFFD;&#xFFFD;&#xFFFD;");
}

}  // namespace
}  // namespace halyard::launcher
