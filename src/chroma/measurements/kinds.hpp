#pragma once

#include <memory>

#include "chroma/measurement.hpp"
#include "io/fields/field_file.hpp"

namespace modqcd::chroma {

/// Adds the tasks that make the links of <Cfg> and begin the output.
NamedObject add_configuration(Deck& deck);

/// An Element whose children are the plaquettes, link trace and Polyakov loops of some links. They
/// are measured once, however many reports repeat them.
ObjectName add_observables(const ObjectName& links, TaskGraph& tasks);
/// The same, measured now. Collective.
void write_observables(const Writer& parent, const GaugeField& links);

/// The header of the file that `name` gives. Refuses one without such a field on this lattice.
io::FieldHeader probe_file(const Element& name, io::FieldSelection selection,
                           const Coordinate& lattice);
/// The XML that a file has, or else that Chroma makes for its format.
Header header_of(const io::FieldHeader& file);

// gauge/
std::unique_ptr<Task> plaquette(const Setup& setup);
std::unique_ptr<Task> wilson_flow(const Setup& setup);
std::unique_ptr<Task> link_smear(const Setup& setup);
std::unique_ptr<Task> gauge_fix(const Setup& setup);

// quarks/
std::unique_ptr<Task> make_source(const Setup& setup);
std::unique_ptr<Task> propagator(const Setup& setup);
std::unique_ptr<Task> feynman_hellmann_propagators(const Setup& setup);
std::unique_ptr<Task> sink_smear(const Setup& setup);

// hadrons/
std::unique_ptr<Task> hadron_spectrum(const Setup& setup);
std::unique_ptr<Task> meson_spectrum(const Setup& setup);

// three_point/
std::unique_ptr<Task> sequential_source(const Setup& setup);
std::unique_ptr<Task> sequential_test(const Setup& setup);
std::unique_ptr<Task> building_blocks(const Setup& setup);
std::unique_ptr<Task> form_factors(const Setup& setup);

// objects/
std::unique_ptr<Task> read_object(const Setup& setup);
std::unique_ptr<Task> write_object(const Setup& setup);
std::unique_ptr<Task> erase_object(const Setup& setup);
std::unique_ptr<Task> erase_subspace(const Setup& setup);
std::unique_ptr<Task> send_object(const Setup& setup);
std::unique_ptr<Task> receive_object(const Setup& setup);

}  // namespace modqcd::chroma
