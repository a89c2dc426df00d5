#include "transport/btl/limits.h"

#include "runtime/text.h"

namespace halyard::btl {

LimitParams::LimitParams(std::string_view btl, const Limits& defaults)
    : eager_{{
          .name = format("btl_{}_eager_limit", btl),
          .help =
              "Largest message, in bytes and with its 16-byte header, that is sent before the receiver has matched it",
          .default_value = defaults.eager,
          .range = {0, 1 * GiB},
          .level = 4,
          .scope = Scope::local,
      }},
      rendezvous_head_{{
          .name = format("btl_{}_rndv_eager_limit", btl),
          .help = "Bytes of a longer message that are sent ahead of the match; at most what the eager limit allows",
          .default_value = defaults.rendezvous_head,
          .range = {0, 1 * GiB},
          .level = 4,
          .scope = Scope::local,
      }},
      fragment_{{
          .name = format("btl_{}_max_send_size", btl),
          .help = "Largest fragment, in bytes, of a message that is copied in several; not a limit on messages",
          .default_value = defaults.fragment,
          .range = {1, 1 * GiB},
          .level = 4,
          .scope = Scope::local,
      }},
      pipeline_from_(defaults.pipeline_from) {}

void LimitParams::on_change(const std::function<void()>& callback, std::vector<Watch>& watches) const {
  for (const auto* limit : {&eager_, &rendezvous_head_, &fragment_}) watches.push_back(limit->on_change(callback));
}

}  // namespace halyard::btl
