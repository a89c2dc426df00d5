#pragma once

// The reductions in which a rank combines whole operands. Ranks that disagree about the size may choose different ones,
// or `Split`. In each, a rank's first post is in step 0 and bears its size, so they find out.

#include "mpi/coll/shared/fold.h"

namespace halyard::mpi::coll::shared {

/// Ranks post their inputs, and each that wants a result combines those of its sources.
class Flat : public Fold {
 public:
  enum class Posts { nothing, size, input };

  [[gnu::always_inline]] Flat(Site& site, const Reduction& reduction, const Data& input, const Data* output,
                              std::span<const int> sources, Posts posts)
      : Fold(site, reduction, input, output),
        sources_(sources),
        chunk_(chunk_size()),
        unposted_(posts == Posts::input ? size_ : 0) {
    if (posts == Posts::nothing) next_post_ = never;
    if (output == nullptr) next_read_ = never;
  }

  [[gnu::always_inline]] static bool try_at_once(Area& area, const auto& find, const Reduction& reduction,
                                                 const Data& input, const Data* output, std::span<const int> sources,
                                                 Posts posts) {
    const layout::Buffer own = input.buffer();
    const Kernel kernel = reduction.packed_kernel();
    if (own.size > cache_line || own.size == 0 || !own.is_contiguous() || kernel == nullptr) return false;
    const std::size_t posted = posts == Posts::input ? own.size : 0;
    if (posts != Posts::nothing && !try_post_bytes(area, 0, own.size, own.base, posted)) return false;
    if (output == nullptr) return true;
    std::byte sum[cache_line];
    const std::byte* right = nullptr;
    for (std::size_t index = sources.size(); index-- != 0;) {
      const Area::Post post = sources[index] == area.rank() ? Area::Post{own.base, own.size} : find(sources[index]);
      if (post.label != own.size) return false;
      if (right != nullptr) kernel(post.data, right, sum, own.size);
      right = right != nullptr ? sum : post.data;
    }
    if (right != output->buffer().base) copy_few(output->buffer().base, right, own.size);
    return true;
  }

  [[gnu::always_inline]] bool advance() {
    return conclude(post_and_read([this] { return try_post(); }, [this] { return try_read(); }));
  }

 private:
  [[gnu::always_inline]] bool try_post() {
    const std::size_t size = std::min(chunk_, unposted_);
    if (!try_post_bytes(area_, next_post_, label_, input_ + next_post_ * chunk_, size)) return false;
    unposted_ -= size;
    next_post_ = unposted_ != 0 ? next_post_ + 1 : never;
    return true;
  }

  [[gnu::always_inline]] bool try_read() {
    if (!have_posted_alike(sources_, next_read_)) return false;
    if (has_failed()) return give_up();
    const std::size_t at = next_read_ * chunk_;
    fold(sources_, next_read_, input_ + at, output_ + at, std::min(chunk_, size_ - at));
    read_next(at + chunk_ < size_ ? next_read_ + 1 : never);
    return true;
  }

  std::span<const int> sources_;
  std::size_t chunk_;
  std::size_t unposted_;
};

/// By the site's tree. The input fits into one post.
class ByTree : public Fold {
 public:
  ByTree(Site& site, const Reduction& reduction, const Data& input, const Data* output)
      : Fold(site, reduction, input, output), own_(input_) {
    if (output == nullptr) next_read_ = never;
  }

  bool advance() {
    const Tree& tree = site_.tree;
    if (!has_summed_group_ && tree.group.size() > 1) {
      if (!have_posted_alike(tree.group, 0)) return false;
      own_ = spare(size_);
      if (!has_failed()) fold(tree.group, 0, input_, spare(size_), size_);
    }
    has_summed_group_ = true;
    if (next_post_ != never && !try_post_result(0, own_, size_)) return false;
    next_post_ = never;
    if (next_read_ == never || has_failed()) return true;
    if (!have_posted_alike(tree.leaders, 0)) return false;
    if (!has_failed()) fold(tree.leaders, 0, own_, output_, size_);
    return conclude(true);
  }

 private:
  const std::byte* own_;
  bool has_summed_group_ = false;
};

/// A scan in which each rank adds its input to the running total and passes that on, chunk by chunk.
class Chain : public Fold {
 public:
  Chain(Site& site, const Reduction& reduction, const Data& input, const Data* output, bool is_inclusive)
      : Fold(site, reduction, input, output),
        link_(site.everyone().first(site.rank() + 1).last(site.rank() == 0 ? 1 : 2)),
        chunk_(chunk_size()),
        is_inclusive_(is_inclusive),
        is_last_(site.rank() == site.size() - 1) {}

  bool advance() {
    for (; at_ < size_; at_ += chunk_, ++next_post_) {
      const std::size_t size = std::min(chunk_, size_ - at_);
      if (next_read_ == next_post_ && !try_read(size)) return false;
      if (!is_last_ && !try_post_result(next_post_, total_, size)) return false;
      if (has_failed()) break;
    }
    return conclude(true);
  }

 private:
  bool try_read(std::size_t size) {
    if (!have_posted_alike(link_, next_read_)) return false;
    if (!has_failed()) add(size);
    read_next(next_read_ + 1);
    return true;
  }

  void add(std::size_t size) {
    total_ = input_ + at_;
    if (is_inclusive_ || (link_.size() == 2 && !is_last_)) {
      std::byte* const sum = is_inclusive_ ? output_ + at_ : spare(size);
      fold(link_, next_read_, input_ + at_, sum, size);
      total_ = sum;
    }
    if (!is_inclusive_ && link_.size() == 2) {
      const Area::Post before = area_.find(link_[0], next_read_);
      std::memcpy(output_ + at_, before.data, size);
    }
  }

  std::span<const int> link_;  ///< The rank before, if there is one, and this.
  std::size_t chunk_;
  bool is_inclusive_;
  bool is_last_;
  std::size_t at_ = 0;
  const std::byte* total_ = nullptr;
};

}  // namespace halyard::mpi::coll::shared
