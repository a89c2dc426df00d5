#include "runtime/modex/pmi2_text.h"

#include <gtest/gtest.h>

#include "runtime/error.h"

namespace halyard::pmi2 {
namespace {

using Pieces = std::vector<std::string>;

Record sample(std::size_t size) {
  Record record{{"", {}}, {"a;b:c", {std::byte{';'}}}, {"card", {}}};
  for (std::size_t index = 0; index < size; ++index) record["card"].push_back(static_cast<std::byte>(index));
  return record;
}

std::optional<Record> decode_all(const Pieces& pieces) {
  return decode([&](int index) { return index < std::ssize(pieces) ? std::optional(pieces[index]) : std::nullopt; });
}

TEST(Pmi2Text, CarriesAnyBytesInShortPrintablePieces) {
  for (std::size_t size = 0; size < 300; ++size) {
    const Pieces pieces = encode(sample(size), 50);
    for (const std::string& piece : pieces) {
      ASSERT_LE(piece.size(), 50);
      ASSERT_EQ(piece.find_first_not_of("0123456789abcdef:"), std::string::npos);
    }
    ASSERT_EQ(decode_all(pieces), sample(size));
  }
  EXPECT_EQ(decode_all(encode({}, 50)), Record{});
  EXPECT_EQ(decode_all({}), std::nullopt);
}

TEST(Pmi2Text, NoticesDamage) {
  const Pieces intact = encode(sample(60), 50);
  for (std::size_t index = 0; index < intact.size(); ++index) {
    for (std::size_t at = 0; at < intact[index].size(); ++at) {
      Pieces cut = intact;
      cut[index].resize(at);
      EXPECT_THROW(decode_all(cut), Error) << index << " " << at;
      Pieces changed = intact;
      changed[index][at] = changed[index][at] == '0' ? '1' : '0';
      EXPECT_THROW(decode_all(changed), Error) << index << " " << at;
    }
  }
}

TEST(Pmi2Mapping, FindsANodesRanks) {
  EXPECT_EQ(ranks_on_node_of(5, 8, "(vector,(0,2,4))"), (std::vector{4, 5, 6, 7}));
  EXPECT_EQ(ranks_on_node_of(4, 5, "(vector,(0,1,4),(1,1,1))"), std::vector{4});
  EXPECT_EQ(ranks_on_node_of(2, 5, "(vector,(0,2,1),(0,2,1),(0,1,1))"), (std::vector{0, 2, 4}));
  EXPECT_EQ(ranks_on_node_of(1, 7, "(vector,(0,3,1))"), (std::vector{1, 4}));
}

TEST(Pmi2Mapping, RefusesNonsense) {
  for (const char* text : {"", "(vector)", "(vector,(0,0,1))", "(vector,(0,1))", "(vector,(0,1,x))", "(list,(0,1,1))",
                           "(vector,(0,1,1),(1,1,1"}) {
    EXPECT_THROW(ranks_on_node_of(0, 2, text), Error) << text;
  }
}

}  // namespace
}  // namespace halyard::pmi2
