#include "launcher/job/referee.h"

#include <gtest/gtest.h>

namespace halyard::launcher {
namespace {

class RefereeTest : public testing::Test {
 protected:
  Referee referee_{{"n1", "n2"}, {0, 0, 0, 1, 1}};
};

TEST_F(RefereeTest, PassesAJobThatNeverUsesMpi) {
  for (int rank = 0; rank < 5; ++rank) EXPECT_FALSE(referee_.judge(RankExited{rank, {}}));
}

TEST_F(RefereeTest, PassesARankThatFinalizes) {
  EXPECT_FALSE(referee_.judge(RankConnected{0}));
  referee_.judge(RankFinalized{0});
  EXPECT_FALSE(referee_.judge(RankExited{0, {}}));
}

TEST_F(RefereeTest, NamesAnAbsenteeThatLeftBeforeAnotherArrived) {
  referee_.judge(RankStarted{3, 77});
  EXPECT_FALSE(referee_.judge(RankExited{3, {}}));
  EXPECT_TRUE(referee_.judge(RankConnected{0})
                  .value()
                  .message.starts_with("rank 3 on n2 (pid 77) exited without calling MPI_Init"));
}

TEST_F(RefereeTest, NamesAnAbsenteeThatLeftAfterAnotherArrived) {
  EXPECT_FALSE(referee_.judge(RankConnected{0}));
  EXPECT_TRUE(referee_.judge(RankExited{3, {}}).value().message.starts_with("rank 3 on n2"));
}

TEST_F(RefereeTest, NamesARankThatRanFewerProgramsThanAnother) {
  for (const int rank : {0, 1}) {
    EXPECT_FALSE(referee_.judge(RankConnected{rank}));
    referee_.judge(RankFinalized{rank});
  }
  EXPECT_FALSE(referee_.judge(RankExited{1, {}}));
  EXPECT_EQ(
      referee_.judge(RankConnected{0}).value().message,
      "rank 1 on n1 (pid 0) exited after 1 MPI program, without calling MPI_Init again, in which rank 0 waits for it");
}

TEST_F(RefereeTest, NeverGivesAnAbortStatusZero) {
  for (const auto& [code, status] : {std::pair{0, 1}, {256, 1}, {-256, 1}, {3, 3}, {259, 3}, {-1, 255}}) {
    EXPECT_EQ(referee_.judge(RankAborted{0, code, ""})->status, status) << code;
  }
}

TEST_F(RefereeTest, GroupsRanksByStage) {
  for (const int rank : {0, 1, 2, 4}) referee_.judge(RankConnected{rank});
  EXPECT_EQ(referee_.describe_stages(),
            "\n  rank 3: running, before MPI_Init"
            "\n  ranks 0-2, 4: running, between MPI_Init and MPI_Finalize");
}

}  // namespace
}  // namespace halyard::launcher
