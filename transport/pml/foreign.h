#pragma once

#include "transport/btl/btl.h"

namespace halyard::pml {

/// Stands before the dispatcher for peers that write numbers otherwise. Headers are in their sender's byte order, and
/// are turned round here. Payloads stay as they are until their receive completes.
class ForeignSink final : public btl::Sink {
 public:
  explicit ForeignSink(btl::Sink& next) : next_(next) {}

  bool on_fragment(btl::PeerId from, Bytes header, Bytes payload) override;

 private:
  btl::Sink& next_;
};

}  // namespace halyard::pml
