#pragma once

// Every collective that only moves data. A rank writes what it sends as one stream, chunk by chunk, and the others copy
// out the part that is theirs. A reader goes by the sizes that the writer states, so sizes that disagree can neither
// hang a call nor overrun a buffer.

#include "mpi/coll/blocks.h"
#include "mpi/coll/shared/call.h"
#include "mpi/coll/shared/stream.h"

namespace halyard::mpi::coll::shared {

/// A rank's part in a movement.
struct Part {
  const Blocks* sent = nullptr;
  const Blocks* received = nullptr;
  /// The members whose streams it reads. It may be among them.
  std::span<const int> sources = {};
  bool posts = false;
  bool copies_own = false;
  /// See `SizeCheck::allow_short_messages`.
  bool allows_short = false;
};

/// Blocks as buffers, which outlive the caller's arrays and handles.
class Places {
 public:
  [[gnu::always_inline]] Places(const Blocks* blocks, int members, Scratch& scratch) {
    if (blocks == nullptr) return;
    if (blocks->is_regular()) {
      first_ = blocks->buffer_of(0);
      stride_ = index_of((*blocks)[1].address) - index_of((*blocks)[0].address);
      return;
    }
    each_ = reinterpret_cast<layout::Buffer*>(scratch.take(members * sizeof(layout::Buffer)));
    for (int member = 0; member < members; ++member) std::construct_at(each_ + member, blocks->buffer_of(member));
  }

  [[gnu::always_inline]] layout::Buffer operator()(int member) const {
    if (each_ != nullptr) return each_[member];
    layout::Buffer block = first_;
    block.base = static_cast<std::byte*>(displaced(block.base, static_cast<Count>(member * stride_)));
    return block;
  }

 private:
  layout::Buffer first_;
  std::uintptr_t stride_ = 0;
  layout::Buffer* each_ = nullptr;
};

[[noreturn, gnu::cold]] void throw_too_long(std::size_t bytes);

template <Contents contents>
class Movement : public Call {
 public:
  [[gnu::always_inline]] Movement(Site& site, const Part& part)
      : Call(site),
        streams_(area_),
        is_mutual_(part.posts && !part.sources.empty()),
        sent_(part.sent, site.size(), scratch_),
        received_(part.received, site.size(), scratch_),
        sources_(part.sources),
        copies_own_(part.copies_own) {
    if (part.allows_short) sizes_.allow_short_messages();
    if (sources_.empty()) next_read_ = never;
    if (!part.posts) next_post_ = never;
    if (part.posts) measure();
  }

  [[gnu::always_inline]] static bool try_at_once(Area& area, const auto& find, const Part& part) {
    if (part.posts && !try_post_at_once(area, *part.sent)) return false;
    if (part.copies_own) {
      const layout::Buffer from = part.sent->buffer_of(area.rank());
      if (!from.is_contiguous() || !try_copy_few(from.base, from.size, part.received->buffer_of(area.rank())))
        return false;
    }
    const Streams<contents> streams(area);
    for (const int member : part.sources) {
      if (member == area.rank()) continue;
      const layout::Buffer target = part.received->buffer_of(member);
      const Area::Post head = find(member);
      if (head.data == nullptr) return false;
      const auto [begin, end] = streams.locate(member, head);
      if (end > shortest_chunk || !try_copy_few(head.data + begin, end - begin, target)) return false;
    }
    return true;
  }

  static void keep_types(KeptTypes& kept, int members, const Part& part) {
    for (const Blocks* blocks : {part.sent, part.received}) {
      if (blocks == nullptr) continue;
      for (int member = blocks->is_regular() ? 1 : members; member-- != 0;) {
        Datatype& type = *(*blocks)[member].type;
        if (!type.is_predefined() && (kept.empty() || kept.back().get() != &type)) kept.emplace_back(type);
      }
    }
  }

  [[gnu::always_inline]] bool advance() {
    const bool is_over = post_and_read(
        [this] __attribute__((always_inline)) { return try_post(); }, [this]
        __attribute__((always_inline)) { return has_read_heads_ ? try_read_chunk() : try_read_heads(); });
    // At the first pause, when it holds nobody up.
    if (std::exchange(copies_own_, false)) sizes_.copy(sent_(area_.rank()), received_(area_.rank()));
    return is_over;
  }

 private:
  [[gnu::always_inline]] static bool try_post_at_once(Area& area, const Blocks& sent) {
    const Streams<contents> streams(area);
    const auto block_for = [&](int member) { return sent.buffer_of(member); };
    const Area::Label label = streams.own_label(block_for);
    std::byte* to =
        streams.total_for(label) <= shortest_chunk ? area.try_reserve(0, streams.total_for(label)) : nullptr;
    if (to == nullptr) return false;
    to = streams.write_table(to, block_for);
    for (int index = 0; index < streams.blocks(); ++index) {
      const layout::Buffer block = block_for(streams.member_at(index));
      area.write(to, block, 0, block.size);
      to += block.size;
    }
    area.publish(0, label);
    return true;
  }

  [[gnu::always_inline]] static bool try_copy_few(const std::byte* from, std::size_t size, const layout::Buffer& to) {
    if (size != to.size || size > cache_line || !to.is_contiguous()) return false;
    if (from != to.base) copy_few(to.base, from, size);
    return true;
  }

  int chunk_bits(Area::Label label) const {
    return is_mutual_ ? longest_chunk_bits : chunk_bits_for(streams_.total_for(label));
  }

  void measure() {
    label_ = streams_.own_label(sent_);
    unposted_ = streams_.total_for(label_);
    if (unposted_ >> longest_chunk_bits >= Area::step_limit) [[unlikely]]
      throw_too_long(unposted_);
  }

  [[gnu::always_inline]] bool try_post() {
    const std::size_t size = std::min(unposted_, std::size_t{1} << chunk_bits(label_));
    std::byte* to = area_.try_reserve(next_post_, size);
    if (to == nullptr) return false;
    std::byte* const end = to + size;
    if (next_post_ == 0) to = streams_.write_table(to, sent_);
    while (to != end) {
      const layout::Buffer block = sent_(streams_.member_at(block_));
      const std::size_t part = std::min<std::size_t>(block.size - within_block_, end - to);
      area_.write(to, block, within_block_, part);
      to += part;
      within_block_ += part;
      if (within_block_ == block.size) ++block_, within_block_ = 0;
    }
    area_.publish(next_post_, label_);
    unposted_ -= size;
    next_post_ = unposted_ != 0 ? next_post_ + 1 : never;
    return true;
  }

  [[gnu::always_inline]] bool try_read_heads() {
    const auto read_head = [&](int member, const Area::Post& head) __attribute__((always_inline)) {
      const layout::Buffer target = received_(member);
      const auto [begin, end] = streams_.locate(member, head);
      if (end - begin != target.size) note_size(member, end - begin, target.size);
      Remainder rest{member, chunk_bits(head.label), begin, begin, std::min(end, begin + target.size)};
      if (step_of(rest) == 0) read(rest, head, target);
      if (rest.position != rest.end) site_.remainders.push_back(rest);
    };
    if (!have_posted(sources_, 0, read_head)) return false;
    has_read_heads_ = true;
    choose_next_chunk();
    return true;
  }

  bool try_read_chunk() {
    Remainder& rest = site_.remainders[earliest_];
    const Area::Post post = area_.find(rest.member, next_read_);
    if (post.data == nullptr) return false;
    read(rest, post, received_(rest.member));
    if (rest.position == rest.end) {
      rest = site_.remainders.back();
      site_.remainders.pop_back();
    }
    choose_next_chunk();
    return true;
  }

  static Step step_of(const Remainder& rest) { return static_cast<Step>(rest.position >> rest.chunk_bits); }

  void choose_next_chunk() {
    const std::vector<Remainder>& all = site_.remainders;
    if (all.empty()) return read_next(never);
    const auto is_earlier = [](const Remainder& a, const Remainder& b) { return step_of(a) < step_of(b); };
    earliest_ = std::min_element(all.begin(), all.end(), is_earlier) - all.begin();
    read_next(step_of(all[earliest_]));
  }

  [[gnu::always_inline]] void read(Remainder& rest, const Area::Post& post, const layout::Buffer& target) {
    const std::size_t chunk = std::size_t{1} << rest.chunk_bits;
    const std::size_t within = rest.position % chunk;
    const Bytes bytes(post.data + within, std::min(rest.end - rest.position, chunk - within));
    const std::size_t offset = rest.position - rest.begin;
    if (bytes.size() <= cache_line && target.is_contiguous()) {
      copy_few(target.base + offset, bytes.data(), bytes.size());
    } else if (!bytes.empty()) {
      area_.read(rest.member, post, bytes.size(), [&] { layout::unpack(bytes, target, offset); });
    }
    rest.position += bytes.size();
  }

  Streams<contents> streams_;
  bool is_mutual_;
  Places sent_;
  Places received_;
  std::span<const int> sources_;
  bool copies_own_;
  bool has_read_heads_ = false;
  std::size_t earliest_ = 0;  ///< Of the site's remainders.

  Area::Label label_ = 0;
  std::size_t unposted_ = 0;
  int block_ = 0;
  std::size_t within_block_ = 0;
};

}  // namespace halyard::mpi::coll::shared
