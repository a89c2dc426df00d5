#include "transport/layout/sketch.h"

#include "runtime/little_endian.h"
#include "transport/layout/conversion.h"
#include "transport/layout/layout.h"

namespace halyard::layout {
namespace {

/// A sketch is an array of these, which the message repeats.
struct Run {
  Basic word;
  LittleEndian<std::int64_t> count;
};

/// Words that are canonical already count as bytes, which makes for fewer runs.
Basic word_to_convert(Basic basic, Representation sender) {
  const Basic word = word_of(basic);
  const bool differs = word == Basic::long_double ? sender != canonical_representation
                                                  : sender.is_big_endian != canonical_representation.is_big_endian;
  return differs ? word : Basic::byte;
}

std::vector<Run> runs_of(const Signature& signature, Representation sender) {
  if (signature.is_only(Basic::packed)) return {{Basic::packed, 1}};
  std::vector<Run> runs;
  signature.for_each_run(signature.period_bytes(), [&](Basic basic, std::int64_t count) {
    if (runs.size() > Sketch::most_runs) return;
    const Basic word = word_to_convert(basic, sender);
    if (runs.empty() || runs.back().word != word) runs.push_back({word, 0});
    runs.back().count = runs.back().count + count * size_of(basic) / size_of(word);
  });
  if (runs.size() > Sketch::most_runs) return {{Basic::byte, 0}};
  if (runs.size() == 1) runs.front().count = 1;
  return runs;
}

Signature words_in(Bytes sketch) {
  std::vector<Signature> parts;
  for (; sketch.size() >= sizeof(Run); sketch = sketch.subspan(sizeof(Run))) {
    const auto run = load<Run>(sketch.data());
    parts.push_back(Signature(run.word).times(run.count));
  }
  return Signature::join(parts);
}

}  // namespace

Sketch::Sketch(const Signature& sent, Representation sender) {
  const std::vector<Run> runs = runs_of(sent, sender);
  const Bytes bytes = std::as_bytes(std::span(runs));
  bytes_.assign(bytes.begin(), bytes.end());
}

std::shared_ptr<const Sketch> Sketch::of(const Buffer& sent) {
  if (sent.layout == nullptr) return std::make_shared<Sketch>(Signature(Basic::byte), native_representation);
  if (!sent.layout->sketch_)
    sent.layout->sketch_ = std::make_shared<Sketch>(sent.layout->signature(), native_representation);
  return sent.layout->sketch_;
}

bool Sketch::convert(Representation sender, const Buffer& received, std::size_t size) const {
  const bool was_packed = load<Run>(bytes_.data()).word == Basic::packed;
  if (received.layout == nullptr || !received.layout->signature().is_only(Basic::packed)) {
    Conversion{was_packed ? canonical_representation : sender, native_representation}.apply(received, size);
    return true;
  }
  if (was_packed || size == 0) return true;
  const Signature words = words_in(bytes_);
  if (words.bytes() == 0) return false;
  Conversion{sender, canonical_representation}.apply(words, received, size);
  return true;
}

}  // namespace halyard::layout
