#include "transport/pml/network/sequence.h"

#include <algorithm>

#include "transport/pml/network/link_header.h"

namespace halyard::pml::network {

Copy::Copy(Bytes header, const btl::Payload& payload)
    : bytes_(new std::byte[header.size() + payload.size]), header_size_(header.size()), payload_size_(payload.size) {
  std::copy(header.begin(), header.end(), bytes_.get());
  payload.copy_to(bytes_.get() + header_size_);
}

void Outbox::keep(Kept sent) {
  weight_ += weight_of(sent.fragment.payload().size());
  kept_.push_back(std::move(sent));
  ++next_;
}

bool Outbox::drop_below(std::uint32_t below) {
  const std::uint64_t end = widen(below, acknowledged_);
  if (static_cast<std::int64_t>(end - acknowledged_) <= 0) return false;
  for (; acknowledged_ < end && !kept_.empty(); ++acknowledged_, kept_.pop_front()) {
    weight_ -= weight_of(kept_.front().fragment.payload().size());
    if (kept_.front().rail == unsent) --unsent_;
  }
  acknowledged_ = end;
  first_unsent_ = std::max(first_unsent_, end);
  return true;
}

void Outbox::repeat(std::size_t index) {
  Kept& kept = kept_[index];
  if (std::exchange(kept.rail, unsent) == unsent) return;
  first_unsent_ = unsent_++ == 0 ? acknowledged_ + index : std::min(first_unsent_, acknowledged_ + index);
}

void Outbox::repeat_oldest() {
  if (!kept_.empty()) repeat(0);
}

void Outbox::repeat_those_on(int rail) {
  for (std::size_t index = 0; index < kept_.size(); ++index) {
    if (kept_[index].rail == rail) repeat(index);
  }
}

bool Outbox::send_unsent(FunctionRef<int(std::uint64_t, const Kept&)> send) {
  const std::size_t before = unsent_;
  for (; unsent_ != 0; ++first_unsent_) {
    Kept& kept = kept_[first_unsent_ - acknowledged_];
    if (kept.rail != unsent) continue;
    kept.rail = send(first_unsent_, kept);
    if (kept.rail == unsent) break;
    --unsent_;
  }
  return unsent_ != before;
}

bool Inbox::sort_in(std::uint32_t number, Bytes header, Bytes payload, bool in_order, Deliver deliver) {
  const std::uint64_t whole_number = widen(number, expected_);
  if (whole_number != expected_) {
    if (static_cast<std::int64_t>(whole_number - expected_) < 0 || early_.contains(whole_number)) return false;
    const auto bytes = layout::Buffer::of(payload.data(), payload.size());
    early_.emplace(whole_number, in_order ? Copy(header, {&bytes, 0, bytes.size}) : Copy());
    if (!in_order) deliver(header, payload);
    return true;
  }
  ++expected_;
  deliver(header, payload);
  while (!early_.empty() && early_.begin()->first == expected_) {
    const auto next = early_.extract(early_.begin());
    ++expected_;
    if (in_order) deliver(next.mapped().header(), next.mapped().payload());
  }
  return true;
}

}  // namespace halyard::pml::network
