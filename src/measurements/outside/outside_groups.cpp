#include "measurements/outside/outside_groups.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "comm/launch/own_program.hpp"
#include "fields/field_records.hpp"

namespace modqcd {

int OutsideGroups::read_colour(const Parameter& colour) {
  const int value = colour.integer(0);
  mentions_.try_emplace(value, colour.describe(fmt::format("names colour {}", value)));
  return value;
}

void OutsideGroups::connect(const comm::Groups& own, std::optional<int> group_size,
                            const comm::StreamOptions& options) {
  const std::optional<comm::RollCall> roll_call = comm::meet_outsiders();
  if (!roll_call) {
    if (mentions_.empty()) return;
    throw InputError(mentions_.begin()->second +
                     ", but no code that uses libmodqcd was launched beside the program");
  }
  groups_.emplace(roll_call->everyone, own.own().colour, group_size);
  check_launch(*roll_call);
  own_groups_ = own;
  has_deadline_ = options.deadline_seconds.has_value();
  streams_.emplace(*groups_, options, roll_call->link_sharers);
}

void OutsideGroups::check_launch(const comm::RollCall& roll_call) const {
  std::map<int, comm::Member> members;  // by colour
  for (const comm::Group& group : groups_->all()) {
    for (const int rank : group.world_ranks) {
      const comm::Member member = roll_call.members[rank];
      if (members.try_emplace(group.colour, member).first->second == member) continue;
      throw InputError(fmt::format("both modqcd and another code have colour {}; give each its own",
                                   group.colour));
    }
  }
  for (const auto& [colour, mention] : mentions_) {
    if (!members.contains(colour)) throw InputError(mention + ", but no group has that colour");
    if (members.at(colour) == comm::Member::program) {
      throw InputError(mention + ", which is one of modqcd's own groups, not an outside one");
    }
  }
}

ExitStatus OutsideGroups::finish(ExitStatus status) {
  if (!streams_) return status;
  if (has_deadline_) {  // finish() has no deadline, so deliver the last fields first
    streams_->set_interruption({});
    for (int group = 0; group < groups_->count(); ++group) streams_->end_stream(group);
    streams_->flush();
  }
  const std::vector<comm::Offer> unasked = streams_->finish();
  if (!unasked.empty() && groups_->communicator().is_leader()) {
    log::warning(fmt::format("{} had no use for \"{}\" from {}", groups_->own().name,
                             unasked.front().field.name, (*groups_)[unasked.front().from].name));
  }
  if (report_unacknowledged(status) && status == ExitStatus::done) status = ExitStatus::failed;
  streams_.reset();
  return status;
}

/// Says whether any group of the program has sent a field that was never acknowledged.
bool OutsideGroups::report_unacknowledged(ExitStatus status) const {
  const std::vector<std::string> own = streams_->unacknowledged();
  const std::uint64_t count = own_groups_->world().wrapping_sum(own.size());
  if (count == 0) return false;
  const std::vector<std::string> firsts =
      own_groups_->gather_from_leaders(own.empty() ? "" : own.front());
  if (own_groups_->world().is_leader()) {
    (status == ExitStatus::done ? log::error : log::note)(fmt::format(
        "no acknowledgement came for {}{}; run the job again to send {} again",
        std::ranges::max(firsts), count > 1 ? fmt::format(" and {} more", count - 1) : "",
        count > 1 ? "them" : "it"));
  }
  return true;
}

std::vector<comm::GroupIndex> OutsideGroups::parts(int colour) const {
  if (!groups_) throw Error("only 'modqcd run' works with outside groups");
  return groups_->with_colour(colour);
}

comm::GroupIndex OutsideGroups::partner(int colour) const {
  const std::vector<comm::GroupIndex> all = parts(colour);
  return all[own_groups_->own_index() % all.size()];
}

void OutsideGroups::send(const std::vector<comm::GroupIndex>& to,
                         const comm::FieldDescription& field, const Field& values,
                         const TaskContext& context, const comm::SendOptions& options) {
  comm::Streams& streams = streams_for(context);
  streams.wait_for_slot();
  const bool is_single = field.type.element == comm::Element::float32;
  streams.send(
      to, field, context.lattice().decomposition,
      comm::share(to_records(values, is_single ? RecordPrecision::single : RecordPrecision::full)),
      options);
}

SiteRecords OutsideGroups::receive(comm::GroupIndex from, const std::string& name,
                                   const comm::RecordType& type, const TaskContext& context) {
  comm::Streams& streams = streams_for(context);
  const comm::Offer offer = streams.require_offer({{from}, {}, fmt::format("\"{}\"", name)});
  if (offer.field.name != name) {
    throw Error(fmt::format("{} answered with \"{}\", but was asked for \"{}\"",
                            (*groups_)[from].name, offer.field.name, name));
  }
  return streams.receive(offer, type, context.lattice().decomposition);
}

comm::Streams& OutsideGroups::streams_for(const TaskContext& context) {
  streams_->set_interruption([&context] {
    if (context.should_stop()) throw StoppedEarly("stopped while waiting for an outside group");
  });
  return *streams_;
}

std::string metadata_line(const std::string& key, const std::string& text) {
  std::string line = key + " = \"";
  for (const char character : text) {
    const auto code = static_cast<unsigned char>(character);
    const bool is_plain = code >= ' ' && code != '"' && code != '\\' && code != '\x7f';
    line += is_plain ? std::string(1, character) : fmt::format("\\u{:04x}", code);
  }
  return line + "\"\n";
}

comm::FieldDescription describe_propagator(const Configuration& configuration,
                                           const std::string& quark, const std::string& source,
                                           int index, const Coordinate& origin) {
  return {fmt::format("{}/{}/{}/{}", configuration.name, quark, source, index),
          comm::RecordType::propagator(),
          metadata_line("configuration", configuration.name) + metadata_line("quark", quark) +
              metadata_line("source", source) +
              fmt::format("index = {}\norigin = [{}]\n", index, to_string(origin, ", "))};
}

}  // namespace modqcd
