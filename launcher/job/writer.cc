#include "launcher/job/writer.h"

#include <poll.h>

#include <cerrno>
#include <condition_variable>
#include <string>

namespace halyard::launcher {

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd room{.fd = descriptor, .events = POLLOUT, .revents = 0};
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

/// Shared with the thread, which outlives its owner if the reader never comes back.
struct Writer::Queue {
  std::mutex mutex;
  std::condition_variable changed;
  std::string text;
  Writer* owner = nullptr;  ///< Null once it is gone.
};

Writer::Writer(EventLoop& loop, int descriptor, std::function<void(int)> progressed)
    : loop_(loop), descriptor_(descriptor), progressed_(std::move(progressed)), queue_(std::make_shared<Queue>()) {
  queue_->owner = this;
}

Writer::~Writer() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(queue_->mutex);
    queue_->owner = nullptr;
  }
  queue_->changed.notify_one();
  if (backlog_ == 0) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void Writer::write(std::string_view text) {
  if (failed_ || text.empty()) return;
  if (!thread_.joinable()) thread_ = std::thread(serve, queue_, descriptor_);
  backlog_ += text.size();
  {
    const std::lock_guard lock(queue_->mutex);
    queue_->text += text;
  }
  queue_->changed.notify_one();
}

void Writer::serve(const std::shared_ptr<Queue>& queue, int descriptor) {
  std::string batch;
  std::unique_lock lock(queue->mutex);
  for (int error = 0; error == 0; batch.clear()) {
    queue->changed.wait(lock, [&] { return queue->owner == nullptr || !queue->text.empty(); });
    if (queue->owner == nullptr) return;
    batch.swap(queue->text);
    lock.unlock();
    error = write_all(descriptor, batch) ? 0 : errno;
    lock.lock();
    if (Writer* owner = queue->owner) {
      owner->loop_.post([owner, bytes = batch.size(), error] { owner->written(bytes, error); });
    }
  }
}

void Writer::written(std::size_t bytes, int error) {
  failed_ = error != 0;
  backlog_ = failed_ ? 0 : backlog_ - bytes;
  progressed_(error);
}

}  // namespace halyard::launcher
