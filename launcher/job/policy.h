#pragma once

#include <chrono>

#include "launcher/tree/ticket.h"

// What parameters say about how a job is started and ended.
namespace halyard::launcher::policy {

/// The root's ticket, with a new secret.
Ticket new_ticket();
bool tree_spawn();
/// How long to wait for the next daemon to call in; 0 for ever.
std::chrono::seconds startup_timeout();
/// Whether the job runs on after a rank's non-zero exit.
bool is_patient();

// From SIGTERM to SIGKILL.
std::chrono::milliseconds grace_after_failure();
std::chrono::milliseconds grace_when_stopped();

}  // namespace halyard::launcher::policy
