#include "launcher/tree/codec.h"

#include <gtest/gtest.h>

#include "runtime/error.h"

namespace halyard::launcher {
namespace {

using namespace std::string_literals;

Ready two_threads() {
  Ready host{.topology = {.threads = {0, 1}, .levels = {}, .devices = {{"ib0", Device::Kind::rdma, {7}}}},
             .representation = native_representation};
  host.topology.levels.fill({{0, 2}});
  host.topology.levels[0] = {{0, 1}, {1, 2}};
  return host;
}

std::vector<Message> samples() {
  JobPlan plan;
  plan.job_size = 2;
  plan.programs = {{{"a.out", ""}, "/home", "", {"A=b"}, 2}};
  return {two_threads(),
          plan,
          Share{"n1", {{1, 0, {4, 5}, "ib0", true}}, 2},
          Output{1, Stream::err, "a\0b"s},
          Redirect{{3, {IpAddress::loopback(6)}, 80}, true},
          Start{}};
}

TEST(Codec, WritesLittleEndianOnEveryHost) {
  EXPECT_EQ(encode({2, Tree::job, Lost{0x0102, "ab"}}), "\2\0\0\0\xff\xff\xff\xff\7\2\1\0\0\2\0\0\0ab"s);
}

TEST(Codec, ReadsWhatItWrote) {
  for (const Message& message : samples()) {
    const std::string bytes = encode({1, 2, message});
    EXPECT_EQ(encode(decode_envelope(bytes)), bytes);
  }
  const Share share = std::get<Share>(decode_envelope(encode({1, 2, samples()[2]})).message);
  EXPECT_EQ(share.ranks.at(0).cpus, (std::vector{4, 5}));
}

TEST(Codec, RefusesAMessageOfAnotherLength) {
  for (const Message& message : samples()) {
    const std::string bytes = encode({1, 2, message});
    for (std::size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(decode_envelope(bytes.substr(0, size)), Error);
    EXPECT_THROW(decode_envelope(bytes + "x"), Error);
  }
}

TEST(Codec, ReadsADamagedMessageExactlyOrNotAtAll) {
  for (const Message& message : samples()) {
    const std::string original = encode({1, 2, message});
    for (std::size_t bit = 0; bit < original.size() * 8; ++bit) {
      std::string bytes = original;
      bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << bit % 8));
      try {
        EXPECT_EQ(encode(decode_envelope(bytes)), bytes);
      } catch (const Error&) {
      }
    }
  }
}

TEST(Codec, RefusesValuesOutOfRange) {
  Ready overlapping = two_threads();
  overlapping.topology.levels[1] = {{0, 2}, {1, 2}};
  Ready unmeasured = two_threads();
  unmeasured.topology.devices[0].distances.clear();
  for (const Message& message : std::vector<Message>{overlapping, unmeasured, Signal{0}, RunAgent{1, {}}, Failed{0, ""},
                                                     Output{0, Stream{2}, ""}, Share{"", {{0, 0, {-1}, "", false}}}}) {
    EXPECT_THROW(decode_envelope(encode({1, 2, message})), Error) << message.index();
  }
}

}  // namespace
}  // namespace halyard::launcher
