#include "transport/layout/external32.h"

#include <algorithm>

#include "runtime/text.h"
#include "transport/layout/conversion.h"
#include "transport/layout/layout.h"

namespace halyard::layout {
namespace {

constexpr Representation external{true, Representation::LongDouble::quad};
constexpr std::size_t batch_limit = 4 * KiB;

/// Some elements of one kind, and where they lie in the two streams.
struct Batch {
  Basic basic;
  std::size_t native_offset;
  std::size_t native_size;
  std::size_t external_offset;
  std::size_t external_size;
};

void for_each_batch(const Buffer& buffer, FunctionRef<void(const Batch&)> visit) {
  Batch batch{};
  buffer.layout->signature().for_each_run(static_cast<std::int64_t>(buffer.size), [&](Basic basic, std::int64_t count) {
    batch.basic = basic;
    for (std::int64_t taken = 0; count != 0; count -= taken) {
      taken = std::min(count, std::int64_t{batch_limit} / size_of(basic));
      batch.native_offset += std::exchange(batch.native_size, taken * size_of(basic));
      batch.external_offset += std::exchange(batch.external_size, taken * size_of(external_form(basic)));
      visit(batch);
    }
  });
}

/// Stops at the first value that does not fit, and returns it.
template <class From, class To>
std::optional<std::string> resize_each(const std::byte* from, std::byte* to, std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) {
    const auto value = load<From>(from + index * sizeof(From));
    if (value != static_cast<To>(value)) return format("{}", value);
    store(to + index * sizeof(To), static_cast<To>(value));
  }
  return std::nullopt;
}

/// Calls `action` with a native and an external integer, for an element whose size differs.
template <class Action>
auto with_integers_of(Basic basic, Action action) {
  if (basic == Basic::signed_long) return action(std::int64_t{}, std::int32_t{});
  if (basic == Basic::unsigned_long) return action(std::uint64_t{}, std::uint32_t{});
  return action(std::uint32_t{}, std::uint16_t{});
}

}  // namespace

std::optional<std::string> pack_external(const Buffer& from, MutableBytes to) {
  std::optional<std::string> misfit;
  for_each_batch(from, [&](const Batch& batch) {
    if (misfit) return;
    const MutableBytes out = to.subspan(batch.external_offset, batch.external_size);
    if (batch.external_size == batch.native_size) {
      pack(from, batch.native_offset, out);
    } else {
      std::byte wide[batch_limit];
      pack(from, batch.native_offset, {wide, batch.native_size});
      misfit = with_integers_of(batch.basic, [&]<class Wide, class Narrow>(Wide, Narrow) {
        return resize_each<Wide, Narrow>(wide, out.data(), batch.native_size / sizeof(Wide));
      });
    }
    Conversion{native_representation, external}.apply(external_form(batch.basic), out);
  });
  return misfit;
}

void unpack_external(Bytes from, const Buffer& to) {
  for_each_batch(to, [&](const Batch& batch) {
    std::byte converted[batch_limit];
    std::copy_n(&from[batch.external_offset], batch.external_size, converted);
    Conversion{external, native_representation}.apply(external_form(batch.basic), {converted, batch.external_size});
    if (batch.external_size == batch.native_size)
      return unpack({converted, batch.native_size}, to, batch.native_offset);

    std::byte wide[batch_limit];
    with_integers_of(batch.basic, [&]<class Wide, class Narrow>(Wide, Narrow) {
      return resize_each<Narrow, Wide>(converted, wide, batch.native_size / sizeof(Wide));
    });
    unpack({wide, batch.native_size}, to, batch.native_offset);
  });
}

}  // namespace halyard::layout
