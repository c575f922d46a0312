#pragma once

#include "base/parameter.hpp"
#include "kernels/gauge/link_smearing.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {

/// What smeared links are for. It decides whether APE leaves out the time direction by default.
enum class LinkUse { quark_smearing, dirac_operator };

/// Reads a `links` table.
LinkSmearing read_link_smearing(const Parameter& table, LinkUse use);

/// How many steps of the Wilson flow lead to a time. Refuses one that lies between two steps.
int flow_steps_to(const Parameter& time, double step);

/// Adds the task that smears any links, unless it is there already.
ObjectName add_smeared_links(const ObjectName& links, const LinkSmearing& smearing,
                             TaskGraph& tasks);

/// The links of a quark's operator, given its Quark::links. Equal smearings share one task.
ObjectName operator_links(const std::optional<LinkSmearing>& smearing, TaskGraph& tasks);

/// The links of a spatial Laplacian: those that the table's `links` asks for, or the plain ones.
ObjectName read_laplacian_links(const Parameter& table, TaskGraph& tasks);

}  // namespace modqcd
