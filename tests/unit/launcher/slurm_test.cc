#include "launcher/slurm.h"

#include <gtest/gtest.h>

#include "runtime/error.h"

namespace halyard::launcher::slurm {
namespace {

TEST(Slurm, ExpandsHostLists) {
  EXPECT_EQ(expand_hosts("a,n[08-10,7]-ib"), (Words{"a", "n08-ib", "n09-ib", "n10-ib", "n7-ib"}));
  EXPECT_EQ(expand_hosts("r[1-2]x[9-10]"), (Words{"r1x9", "r1x10", "r2x9", "r2x10"}));
}

TEST(Slurm, RefusesBadHostLists) {
  for (const char* list : {"", "a,", "a,,b", "n[1", "n1]", "n[]", "n[2-1]", "n[1-2-3]", "n[a]", "-n", "n[0-4294967295]",
                           "a[1-1001]b[1-1000]"}) {
    EXPECT_THROW(expand_hosts(list), Error) << list;
  }
}

TEST(Slurm, ExpandsCounts) {
  EXPECT_EQ(expand_counts("4(x2),3", 3), (std::vector{4, 4, 3}));
  for (const char* list : {"", "x", "-1", "4(x)", "4(x2", "4(2)", "4(x4)", "1,1(x18446744073709551615)"}) {
    EXPECT_THROW(expand_counts(list, 3), Error) << list;
  }
}

}  // namespace
}  // namespace halyard::launcher::slurm
