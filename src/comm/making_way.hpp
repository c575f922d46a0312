#pragma once

#include <functional>

/// Long work, such as loading a file, marks the points at which its group may interrupt it to do
/// more urgent work.
namespace modqcd::comm {

/// While it exists, this thread's offers go to `hear`, which may do any work before it returns.
class OfferListener {
 public:
  explicit OfferListener(std::function<void()> hear);
  OfferListener(const OfferListener&) = delete;
  OfferListener& operator=(const OfferListener&) = delete;
  ~OfferListener();

 private:
  std::function<void()> earlier_;
};

/// Collective over the group, which must have no message of its own under way. Without a listener
/// it does nothing.
void offer_to_make_way();

}  // namespace modqcd::comm
