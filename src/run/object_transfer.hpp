#pragma once

#include <any>
#include <memory>
#include <optional>
#include <string>

#include "comm/streams/streams.hpp"
#include "fields/lattice.hpp"
#include "tasks/task.hpp"

/// Sends and receives the objects of tasks through comm::Streams.
namespace modqcd {

/// One rank's part of an object as it travels, in the host's memory.
struct PackedObject {
  SiteRecords records;
  std::size_t whole_bytes = 0;  ///< of a WholeObject, on the leader
};

std::shared_ptr<const PackedObject> pack_object(const std::any& object, const ObjectType& type,
                                                const Lattice& lattice);

/// Collective over the lattice's group.
void send_object(const std::shared_ptr<const PackedObject>& packed, const ObjectType& type,
                 const std::string& name, comm::GroupIndex to, const Lattice& lattice,
                 comm::Streams& streams);

/// An object that has been offered, with host memory for it. All calls are collective over the
/// lattice's group. The type, the lattice and the streams must outlive it.
class IncomingObject {
 public:
  IncomingObject(comm::Offer offer, const ObjectType& type, const Lattice& lattice,
                 comm::Streams& streams);

  /// Lets it arrive and be verified in the background, after those that were fetched before.
  void fetch();
  /// Waits until the fetched object has arrived. Returns the seconds that it was under way.
  double wait();
  /// Receives it unless it has been fetched, and unpacks it.
  [[nodiscard]] std::any take();

 private:
  comm::Offer offer_;
  const ObjectType& type_;
  const Lattice& lattice_;
  comm::Streams& streams_;
  std::size_t whole_bytes_;
  comm::Distribution distribution_;
  SiteRecords records_;
  std::optional<comm::PendingReceive> pending_;  ///< last, since it writes to the records
};

}  // namespace modqcd
