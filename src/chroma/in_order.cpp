#include "chroma/in_order.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "fields/back_end/runtime.hpp"
#include "tasks/task_context.hpp"

namespace modqcd::chroma {
namespace {

constexpr int results_output = -1;

/// A task's name and one of its outputs.
using Key = std::pair<std::string, int>;

std::map<Key, int> last_readers(const TaskGraph& tasks) {
  std::map<Key, int> readers;
  for (int task = 0; task < tasks.size(); ++task) {
    for (const ObjectName& input : tasks[task].task->inputs(0)) {
      readers[{input.task, input.output}] = task;
    }
  }
  return readers;
}

template <class Object>
void free_unneeded(std::map<Key, Object>& objects, const std::map<Key, int>& readers, int done) {
  std::erase_if(objects, [&](const auto& object) {
    const auto reader = readers.find(object.first);
    return reader == readers.end() || reader->second <= done;
  });
}

}  // namespace

ObjectName results_of(const std::string& task) {
  return {task, 0, results_output};
}

void run_in_order(const TaskGraph& tasks, const Lattice& lattice,
                  const Configuration& configuration, const AfterTask& after_task) {
  const std::map<Key, int> readers = last_readers(tasks);
  std::map<Key, std::any> objects;
  for (int number = 0; number < tasks.size(); ++number) {
    const TaskGraph::Entry& entry = tasks[number];
    const auto outputs = static_cast<int>(entry.declaration.outputs.size());
    TaskContext::Given given{entry.name, lattice, configuration};
    std::any kept;
    given.kept = &kept;
    given.should_stop = [] { return false; };
    for (const ObjectName& input : entry.task->inputs(0)) {
      given.inputs.push_back(&objects.at({input.task, input.output}));
    }
    for (int output = 0; output < outputs; ++output) {
      given.wanted_outputs.push_back(readers.contains({entry.name, output}));
    }

    TaskContext::Left left;
    TaskContext context(given, left);
    entry.task->run(0, context);
    wait_for_kernels();

    for (int output = 0; output < outputs; ++output) {
      objects[{entry.name, output}] = std::move(left.outputs[output]);
    }
    objects[{entry.name, results_output}] = std::move(left.results);
    free_unneeded(objects, readers, number);
    after_task(entry, left.progress);
  }
}

double peak_bytes(const TaskGraph& tasks, SiteIndex local_sites) {
  const std::map<Key, int> readers = last_readers(tasks);
  std::map<Key, std::size_t> site_bytes;
  double peak = 0;
  for (int number = 0; number < tasks.size(); ++number) {
    const TaskDeclaration& task = tasks[number].declaration;
    for (int output = 0; output < std::ssize(task.outputs); ++output) {
      site_bytes[{tasks[number].name, output}] = task.outputs[output].record.bytes();
    }
    double held = task.working_bytes ? static_cast<double>(task.working_bytes(local_sites)) : 0;
    for (const auto& object : site_bytes) held += static_cast<double>(object.second * local_sites);
    peak = std::max(peak, held);
    free_unneeded(site_bytes, readers, number);
  }
  return peak;
}

}  // namespace modqcd::chroma
