#include "tasks/worker.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/stopwatch.hpp"
#include "fields/runtime.hpp"
#include "tasks/result_directory.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {

Worker::Worker(const Job& job, const Layout& layout, Mailboxes& mail, comm::Streams& streams)
    : job_(job), layout_(layout), mail_(mail), streams_(streams) {}

ExitStatus Worker::work() {
  while (true) {
    Instruction instruction = next_instruction();
    if (const auto* dismissal = std::get_if<Dismissal>(&instruction)) return dismissal->status;
    if (const auto* failure = std::get_if<comm::Failure>(&instruction)) failure->raise();
    try {
      const Stopwatch stopwatch;
      Report report = carry_out(std::get<Assignment>(std::move(instruction)));
      report.seconds = stopwatch.seconds();
      if (layout_.lattice.communicator.is_leader()) {
        mail_.reports.send(layout_.coordinator, encode(report));
      }
    } catch (const StoppedEarly&) {
      // The next instruction says why.
    }
  }
}

Instruction Worker::next_instruction() {
  const comm::Communicator& ranks = layout_.lattice.communicator;
  if (!ranks.is_leader()) return decode_instruction(ranks.broadcast_text({}));

  const auto waiting = std::exchange(interruption_, {});
  Instruction instruction =
      decode_instruction(waiting ? waiting->text : mail_.instructions.receive().text);
  // Only the leader writes results, so only it needs them.
  const auto* assignment = std::get_if<Assignment>(&instruction);
  static_cast<void>(ranks.broadcast_text(
      assignment != nullptr ? encode(Assignment{assignment->order}) : encode(instruction)));
  return instruction;
}

/// A group that is at work is sent nothing but news that the job is ending.
bool Worker::is_interrupted() {
  if (!layout_.lattice.communicator.is_leader()) return false;
  if (!interruption_) interruption_ = mail_.instructions.poll();
  return interruption_.has_value();
}

Report Worker::carry_out(Assignment assignment) {
  const Order& order = assignment.order;
  for (const Item object : order.to_free) objects_.erase(object);
  switch (order.action) {
    case Order::Action::run:
      return run(order.item);
    case Order::Action::send:
      send(order.item, order.peer);
      break;
    case Order::Action::receive:
      receive(order.item, order.peer);
      break;
    case Order::Action::publish:
      layout_.lattice.communicator.agree([&] {
        if (!layout_.lattice.communicator.is_leader()) return;
        publish_results(job_, order.item.configuration, std::move(assignment.to_publish));
      });
      break;
  }
  return {};
}

Report Worker::run(Item step) {
  const Plan::Step& planned = job_.plan.steps[step.number];
  const TaskGraph::Entry& task = job_.tasks[planned.task];
  TaskContext::Given given{task.name, layout_.lattice,
                           job_.ensemble.configurations[step.configuration]};
  given.should_stop = [this] { return is_interrupted(); };
  for (const int input : planned.inputs) {
    given.inputs.push_back(&objects_.at({step.configuration, input}));
  }
  for (const int output : planned.outputs) {
    given.wanted_outputs.push_back(!job_.plan.objects[output].consumers.empty());
  }

  TaskContext::Left left;
  TaskContext context(given, left);
  try {
    task.task->run(planned.index, context);
    wait_for_kernels();
  } catch (const Error& error) {
    const bool is_collective = dynamic_cast<const SolveError*>(&error) != nullptr ||
                               dynamic_cast<const InputError*>(&error) != nullptr;
    if (!is_collective || !task.declaration.may_be_skipped) throw;
    return {.skipped_because = error.what()};
  }

  for (std::size_t output = 0; output < planned.outputs.size(); ++output) {
    if (!given.wanted_outputs[output]) continue;
    if (!left.outputs[output].has_value()) {
      throw Error(fmt::format("task '{}' did not set its output {}", task.name, output));
    }
    objects_[{step.configuration, planned.outputs[output]}] = std::move(left.outputs[output]);
  }
  return {.results = std::move(left.results), .progress = std::move(left.progress)};
}

void Worker::send(Item object, comm::GroupIndex to) {
  const ObjectType& type = type_of(object);
  streams_.send({to}, {name_of(object), type.record}, layout_.lattice.decomposition,
                comm::share(type.pack(objects_.at(object))));
}

void Worker::receive(Item object, comm::GroupIndex from) {
  const std::string name = name_of(object);
  const auto offer = streams_.wait_for_offer({{from}});
  if (!offer || offer->field.name != name) {
    throw Error(fmt::format("{} did not send {}", layout_.groups[from].name, name));
  }
  const ObjectType& type = type_of(object);
  objects_[object] = type.unpack(
      layout_.lattice, streams_.receive(*offer, type.record, layout_.lattice.decomposition));
}

const ObjectType& Worker::type_of(Item object) const {
  const Plan::Object& planned = job_.plan.objects[object.number];
  return job_.tasks[job_.plan.steps[planned.producer].task].declaration.outputs[planned.output];
}

std::string Worker::name_of(Item object) const {
  const Plan::Step& producer = job_.plan.steps[job_.plan.objects[object.number].producer];
  return fmt::format("{}[{}] on {}", job_.tasks[producer.task].name, producer.index,
                     job_.ensemble.configurations[object.configuration].name);
}

}  // namespace modqcd
