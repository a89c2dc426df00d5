#include "mpi/coll/shared/split.h"

namespace halyard::mpi::coll::shared {

Split::Split(Site& site, const Shares& shares)
    : Fold(site, shares.reduction, shares.input, &shares.output), joins_(0), collects_(false) {
  Area::Label digest = 0;
  if (shares.starts == nullptr) {
    longest_share_ = packed_size(shares.output);
  } else {
    auto* const starts = reinterpret_cast<std::size_t*>(scratch_.take((site.size() + 1) * sizeof(std::size_t)));
    starts[0] = 0;
    for (const int member : site.everyone()) {
      const std::size_t share = packed_size(shares.of(member, shares.input));
      starts[member + 1] = starts[member] + share;
      longest_share_ = std::max(longest_share_, share);
      digest = (digest * 31 + share) % 16381;
    }
    starts_ = starts;
  }
  label_ = longest_share_ | digest << size_bits;
  plan();
}

Split::Split(Site& site, const Reduction& reduction, const Data& input, const Data* output)
    : Fold(site, reduction, input, output), joins_(1), collects_(output != nullptr) {
  longest_share_ = round_up((size_ + site.size() - 1) / site.size(), unit_of(reduction));
  plan();
}

void Split::plan() {
  const std::size_t others = area_.size() - 1;
  piece_ = longest_share_;
  steps_ = 1 << joins_;
  if (const std::size_t wanted = std::size_t{1} << longest_chunk_bits;
      piece_ > wanted || piece_ * others > Area::largest_post) {
    piece_ = whole_units(std::min(wanted, Area::largest_post / others));
    steps_ = static_cast<Step>((longest_share_ + piece_ - 1) / piece_) << joins_;
  }
}

inline Split::Extent Split::piece_of(int member, Step step) const {
  const auto start_of = [&](int share) {
    return starts_ != nullptr ? starts_[share] : std::min(share * longest_share_, size_);
  };
  const std::size_t end = start_of(member + 1);
  const std::size_t offset = std::min(start_of(member) + (step >> joins_) * piece_, end);
  return {offset, std::min(piece_, end - offset)};
}

inline std::size_t Split::slot(int writer, int reader) const { return (reader - (reader > writer ? 1 : 0)) * piece_; }

[[gnu::flatten]] bool Split::advance() {
  return conclude(
      post_and_read([this] { return is_for_results(next_post_) ? try_post_own_result() : try_post_pieces(); },
                    [this] { return is_for_results(next_read_) ? try_collect() : try_combine(); }));
}

bool Split::try_post_pieces() {
  std::byte* const to = area_.try_reserve(next_post_, piece_ * (area_.size() - 1));
  if (to == nullptr) return false;
  const auto input = layout::Buffer::of(input_, size_);
  for (const int member : site_.everyone()) {
    const auto [offset, size] = piece_of(member, next_post_);
    if (member != area_.rank()) area_.write(to + slot(area_.rank(), member), input, offset, size);
  }
  area_.publish(next_post_, label_);
  next_post_ = after(next_post_, 1);
  return true;
}

bool Split::try_combine() {
  if (!have_posted_alike(site_.everyone(), next_read_)) return false;
  if (has_failed()) return give_up();
  const auto [offset, size] = piece_of(area_.rank(), next_read_);
  if (size != 0) {
    own_result_ = joins_ == 0 ? output_ + next_read_ * piece_ : collects_ ? output_ + offset : spare(size);
    const auto offset_in = [&](int member) { return slot(member, area_.rank()); };
    fold(site_.everyone(), next_read_, offset_in, input_ + offset, own_result_, size);
  }
  read_next(after(next_read_, collects_ ? 1 : 1 << joins_));
  return true;
}

bool Split::try_post_own_result() {
  if (next_read_ < next_post_) return false;
  if (!try_post_bytes(area_, next_post_, label_, own_result_, piece_of(area_.rank(), next_post_).size)) return false;
  next_post_ = after(next_post_, 1);
  return true;
}

bool Split::try_collect() {
  const auto collect = [&](int member, const Area::Post& post) {
    const Extent piece = piece_of(member, next_read_);
    area_.read(member, post, piece.size, [&] { std::memcpy(output_ + piece.offset, post.data, piece.size); });
  };
  if (!have_posted(site_.everyone(), next_read_, collect)) return false;
  read_next(after(next_read_, 1));
  return true;
}

}  // namespace halyard::mpi::coll::shared
