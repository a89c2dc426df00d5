#pragma once

#include "mpi/coll/arguments.h"
#include "mpi/coll/shared/fold.h"

namespace halyard::mpi::coll::shared {

/// A reduction in which each rank combines one share of the input. In each round, a rank posts the next piece of every
/// other rank's share, and then combines the pieces of its own. If the shares are to be put together, it posts that
/// result in a second step.
class Split : public Fold {
 public:
  /// Each rank keeps its share.
  Split(Site& site, const Shares& shares);
  /// The ranks that pass an output get the whole result.
  Split(Site& site, const Reduction& reduction, const Data& input, const Data* output);

  bool advance();

 private:
  struct Extent {
    std::size_t offset;
    std::size_t size;
  };

  void plan();
  Extent piece_of(int member, Step step) const;
  /// Where `reader` finds its piece in the post of `writer`.
  std::size_t slot(int writer, int reader) const;
  Step after(Step step, Step distance) const { return step + distance < steps_ ? step + distance : never; }
  bool is_for_results(Step step) const { return (step & joins_) != 0; }

  bool try_post_pieces();
  bool try_post_own_result();
  bool try_combine();
  bool try_collect();

  /// 1 if the shares are put together, else 0.
  const Step joins_;
  const bool collects_;
  std::size_t longest_share_ = 0;
  const std::size_t* starts_ = nullptr;  ///< Of the shares and of the end, unless all but the last are equally long.
  std::size_t piece_ = 0;
  Step steps_ = 0;
  std::byte* own_result_ = nullptr;
};

}  // namespace halyard::mpi::coll::shared
