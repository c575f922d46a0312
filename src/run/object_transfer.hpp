#pragma once

#include <any>
#include <string>

#include "comm/streams/streams.hpp"
#include "fields/lattice.hpp"
#include "tasks/task.hpp"

/// Objects of tasks as streams. Both calls are collective over the lattice's group.
namespace modqcd {

void send_object(const std::any& object, const ObjectType& type, const std::string& name,
                 comm::GroupIndex to, const Lattice& lattice, comm::Streams& streams);

std::any receive_object(const comm::Offer& offer, const ObjectType& type, const Lattice& lattice,
                        comm::Streams& streams);

}  // namespace modqcd
