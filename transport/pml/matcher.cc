#include "transport/pml/matcher.h"

namespace halyard::pml {
namespace {

constexpr int longest_scan = 8;

// A pattern's shape has a bit for each wildcard.
constexpr int wild_source = 1;
constexpr int wild_tag = 2;
constexpr int shapes = 4;

int shape_of(Pattern pattern) {
  return (pattern.source == any_source ? wild_source : 0) | (pattern.tag == any_tag ? wild_tag : 0);
}

KeyedQueues::Key key_of(Pattern pattern) {
  return std::uint64_t{static_cast<std::uint32_t>(pattern.source)} << 32U | static_cast<std::uint32_t>(pattern.tag);
}

/// Of the one pattern of this shape that such a message matches.
KeyedQueues::Key key_of(int shape, int source, int tag) {
  return key_of({(shape & wild_source) != 0 ? any_source : source, (shape & wild_tag) != 0 ? any_tag : tag});
}

Unexpected* owner_of(KeyedLink* link, int table) {
  if (link == nullptr) return nullptr;
  static_assert(sizeof(Link<Unexpected>) % alignof(KeyedLink) == 0, "`keyed` follows the base directly");
  return reinterpret_cast<Unexpected*>(reinterpret_cast<std::byte*>(link - table) - sizeof(Link<Unexpected>));
}

}  // namespace

void Matcher::remove(Posted& receive) {
  if (receive.age == 0) return recent_.remove(receive);
  hashed_.remove(key_of(receive.pattern), receive);
  --hashed_by_shape_[shape_of(receive.pattern)];
}

Posted* Matcher::oldest_hashed_receive(int source, int tag) const {
  Posted* oldest = nullptr;
  for (int shape = 0; shape < shapes; ++shape) {
    if (hashed_by_shape_[shape] == 0) continue;
    auto* const found = static_cast<Posted*>(hashed_.front(key_of(shape, source, tag)));
    if (found != nullptr && (oldest == nullptr || found->age < oldest->age)) oldest = found;
  }
  return oldest;
}

Posted* Matcher::search_receives(int source, int tag) {
  const bool all_are_exact =
      hashed_by_shape_[0] != 0 && (hashed_by_shape_[1] | hashed_by_shape_[2] | hashed_by_shape_[3]) == 0;
  if (auto* const exact = all_are_exact ? static_cast<Posted*>(hashed_.pop_front(key_of({source, tag}))) : nullptr) {
    --hashed_by_shape_[0];
    return exact;
  }
  return search_all_receives(source, tag);
}

Posted* Matcher::search_all_receives(int source, int tag) {
  Posted* found = oldest_hashed_receive(source, tag);
  if (found == nullptr) {
    found = recent_.front();
    for (int scanned = 1; found != nullptr && !found->pattern.matches(source, tag); ++scanned) {
      if (scanned < longest_scan) {
        found = recent_.after(*found);
        continue;
      }
      while (Posted* const receive = recent_.front()) {
        recent_.remove(*receive);
        receive->age = ++last_age_;
        hashed_.push_back(key_of(receive->pattern), *receive);
        ++hashed_by_shape_[shape_of(receive->pattern)];
      }
      found = oldest_hashed_receive(source, tag);
    }
  }
  if (found != nullptr) remove(*found);
  return found;
}

void Matcher::add(Unexpected& message) {
  message.is_hashed = {};
  messages_.push_back(message);
  if (observer != nullptr) [[unlikely]]
    observer(*this, message, true);
}

void Matcher::remove(Unexpected& message) {
  messages_.remove(message);
  for (int table = 0; table < Unexpected::tables; ++table) {
    if (!message.is_hashed[table]) continue;
    message_tables_[table].remove(key_of(table, message.source, message.tag), message.keyed[table]);
  }
  if (observer != nullptr) [[unlikely]]
    observer(*this, message, false);
}

void Matcher::for_each_receive(FunctionRef<void(const Posted&)> visit) const {
  hashed_.for_each([&](const KeyedLink& link) { visit(static_cast<const Posted&>(link)); });
  for (const Posted* receive = recent_.front(); receive != nullptr; receive = recent_.after(*receive)) visit(*receive);
}

void Matcher::for_each_message(FunctionRef<void(const Unexpected&)> visit) const {
  for (const Unexpected* message = messages_.front(); message != nullptr; message = messages_.after(*message))
    visit(*message);
}

Unexpected* Matcher::search_messages(Pattern pattern) {
  const int table = shape_of(pattern);
  Unexpected* message = messages_.front();
  for (int scanned = 0; message != nullptr; message = messages_.after(*message)) {
    if (pattern.matches(message->source, message->tag)) return message;
    if (++scanned == longest_scan || message->is_hashed[table]) break;
  }
  if (message == nullptr) return nullptr;

  Unexpected* first_unhashed = nullptr;
  for (message = messages_.back(); message != nullptr && !message->is_hashed[table];
       message = messages_.before(*message)) {
    first_unhashed = message;
  }
  for (message = first_unhashed; message != nullptr; message = messages_.after(*message)) {
    message_tables_[table].push_back(key_of(table, message->source, message->tag), message->keyed[table]);
    message->is_hashed[table] = true;
  }
  return owner_of(message_tables_[table].front(key_of(pattern)), table);
}

}  // namespace halyard::pml
