#include "bench/pipeline_variants.hpp"

#include <algorithm>
#include <cstdint>
#include <random>
#include <utility>

#include "bench/sample_fields.hpp"
#include "comm/files/shared_file.hpp"
#include "comm/files/slabs.hpp"
#include "fields/field_records.hpp"
#include "measurements/gauge/links.hpp"
#include "tasks/task_context.hpp"

namespace modqcd::bench {
namespace {

namespace fs = std::filesystem;

/// Another task's work under a changed declaration.
class Redeclared : public Task {
 public:
  Redeclared(const Task& task, TaskDeclaration declaration)
      : task_(task), declaration_(std::move(declaration)) {}

  [[nodiscard]] TaskDeclaration declare() const override { return declaration_; }
  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return task_.inputs(index);
  }
  void run(int index, TaskContext& context) const override { task_.run(index, context); }

 private:
  const Task& task_;
  TaskDeclaration declaration_;
};

class RepeatedLinks : public Redeclared {
 public:
  RepeatedLinks(const Task& task, fs::path file)
      : Redeclared(task, task.declare()), file_(std::move(file)) {}

  void run(int /*index*/, TaskContext& context) const override {
    const GaugeField links = repeated_links(file_, context.lattice());
    links.exchange_halo();
    context.set_output(0, links);
  }

 private:
  fs::path file_;
};

constexpr std::size_t site_bytes = comm::RecordType::propagator().bytes();

/// Returns once it is on the disk. Its file's number is all that then travels.
SiteRecords write_propagator(const PropagatorField& propagator, const fs::path& folder) {
  const Lattice& lattice = propagator.lattice();
  std::random_device random;
  const std::uint64_t number =
      lattice.communicator.bitwise_xor(std::uint64_t{random()} << 32 | random());
  const auto file = comm::SharedFile::create(lattice.communicator, folder / std::to_string(number));
  const SiteRecords records = to_records(propagator);
  comm::gather_slabs(lattice.communicator, lattice.decomposition, site_bytes, records.bytes(),
                     [&](const comm::Run& sites, std::span<const std::byte> slab) {
                       file.write(sites.first * site_bytes, slab);
                     });
  file.sync();
  SiteRecords ticket(lattice.local_box(), sizeof(number));
  std::fill(ticket.as<std::uint64_t>().begin(), ticket.as<std::uint64_t>().end(), number);
  return ticket;
}

PropagatorField read_propagator(const Lattice& lattice, const SiteRecords& ticket,
                                const fs::path& folder) {
  const auto file = comm::SharedFile::open(
      lattice.communicator, folder / std::to_string(ticket.as<std::uint64_t>().front()));
  SiteRecords records(lattice.local_box(), site_bytes);
  comm::scatter_slabs(lattice.communicator, lattice.decomposition, site_bytes, records.bytes(),
                      [&](const comm::Run& sites, std::span<std::byte> slab) {
                        file.read(sites.first * site_bytes, slab);
                      });
  lattice.communicator.barrier();
  if (lattice.communicator.is_leader()) fs::remove(file.path());
  PropagatorField propagator(lattice);
  copy_from_records(propagator, records);
  return propagator;
}

ObjectType propagator_on_disk(const fs::path& folder) {
  return {"propagator file",
          {comm::FieldKind::user, comm::Element::byte, sizeof(std::uint64_t)},
          [folder](const std::any& object) {
            return write_propagator(std::any_cast<const PropagatorField&>(object), folder);
          },
          [folder](const Lattice& lattice, const SiteRecords& ticket) {
            return std::any(read_propagator(lattice, ticket, folder));
          }};
}

}  // namespace

TaskGraph reroute(const TaskGraph& tasks, Route route, const fs::path& gauge,
                  const fs::path& folder) {
  TaskGraph rerouted;
  for (int number = 0; number < tasks.size(); ++number) {
    const TaskGraph::Entry& entry = tasks[number];
    if (entry.name == gauge_links().task && !gauge.empty()) {
      rerouted.add(entry.name, std::make_unique<RepeatedLinks>(*entry.task, gauge));
      continue;
    }
    TaskDeclaration declaration = entry.declaration;
    if (route == Route::in_solver_group && declaration.role == Role::contract)
      declaration.role = Role::solve;
    for (ObjectType& output : declaration.outputs) {
      if (route == Route::through_disk && output.record == comm::RecordType::propagator())
        output = propagator_on_disk(folder);
    }
    rerouted.add(entry.name, std::make_unique<Redeclared>(*entry.task, declaration));
  }
  return rerouted;
}

}  // namespace modqcd::bench
