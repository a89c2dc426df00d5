#include "transport/pml/matcher.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <random>

namespace halyard::pml {
namespace {

/// Keeps both queues as plain lists too, and expects the matcher to agree with a linear search of them.
class MatcherModel : public testing::TestWithParam<int> {
 protected:
  int below(int bound) { return static_cast<int>(random_() % bound); }
  int any_key() { return below(GetParam()); }

  void arrive() {
    const int source = any_key();
    const int tag = any_key();
    const auto expected =
        std::ranges::find_if(posted_, [&](const Posted& each) { return each.pattern.matches(source, tag); });
    ASSERT_EQ(matcher_.take_receive(source, tag), expected != posted_.end() ? &*expected : nullptr);
    if (expected != posted_.end()) {
      posted_.erase(expected);
    } else {
      Unexpected& message = unexpected_.emplace_back();
      message.source = source;
      message.tag = tag;
      matcher_.add(message);
    }
  }

  void receive() {
    const Pattern pattern{below(8) == 0 ? any_source : any_key(), below(8) == 0 ? any_tag : any_key()};
    const auto expected = std::ranges::find_if(
        unexpected_, [&](const Unexpected& each) { return pattern.matches(each.source, each.tag); });
    ASSERT_EQ(matcher_.find_message(pattern), expected != unexpected_.end() ? &*expected : nullptr);
    if (expected != unexpected_.end()) {
      matcher_.remove(*expected);
      unexpected_.erase(expected);
    } else {
      posted_.emplace_back().pattern = pattern;
      matcher_.post(posted_.back());
    }
  }

  template <class Entry>
  void cancel_one(std::list<Entry>& entries) {
    if (entries.empty()) return;
    const auto entry = std::next(entries.begin(), below(static_cast<int>(entries.size())));
    matcher_.remove(*entry);
    entries.erase(entry);
  }

  std::mt19937 random_{static_cast<unsigned>(GetParam())};
  Matcher matcher_;
  std::list<Posted> posted_;
  std::list<Unexpected> unexpected_;
};

TEST_P(MatcherModel, AgreesWithALinearSearch) {
  for (int phase = 0; phase < 25 && !HasFailure(); ++phase) {
    const int share_of_arrivals = below(101);
    for (int step = 0; step < 400; ++step) {
      below(100) < share_of_arrivals ? arrive() : receive();
      if (below(20) == 0) below(2) == 0 ? cancel_one(posted_) : cancel_one(unexpected_);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Keys, MatcherModel, testing::Values(1, 3, 20, 300));

}  // namespace
}  // namespace halyard::pml
