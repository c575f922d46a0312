// Coordinates, errors, records and communicators. See checks.hpp.

#include <modqcd/task/task.hpp>

#include "install/names/checks.hpp"

using namespace modqcd;

// dataset
static_assert(std::is_same_v<Dataset::Values,
                             std::variant<std::vector<double>, std::vector<std::complex<double>>,
                                          std::vector<std::int64_t>, std::vector<std::string>>>);
static_assert(std::is_same_v<Dataset::Attribute, std::variant<double, std::int64_t, std::string>>);
static_assert(std::equality_comparable<Dataset>);
MEMBERS(Dataset, .shape = an<std::vector<std::size_t>>(), .values = an<Dataset::Values>(),
        .attributes = an<std::map<std::string, Dataset::Attribute>>());
MEMBERS(Dataset, an<std::vector<std::size_t>>(), an<Dataset::Values>(),
        an<std::map<std::string, Dataset::Attribute>>());
static_assert(std::is_same_v<Datasets, std::map<std::string, Dataset>>);

// decomposition
GIVES((an<const Decomposition>().ranks()), int);
GIVES((an<const Decomposition>().box(an<int>())), Box);
GIVES((an<const Decomposition>().neighbour(an<int>(), an<int>(), an<int>())), int);
GIVES((an<const Decomposition>().is_even()), bool);
static_assert(std::equality_comparable<Decomposition>);
MEMBERS(Decomposition, .lattice = an<Coordinate>(), .grid = an<Coordinate>());
MEMBERS(Decomposition, an<Coordinate>(), an<Coordinate>());
GIVES((even_grids(an<Coordinate>(), an<int>())), std::vector<Coordinate>);
GIVES((even_decomposition(an<Coordinate>(), an<int>())), Decomposition);
GIVES((even_decomposition(an<Coordinate>(), an<int>(), an<std::optional<Coordinate>>())),
      Decomposition);
GIVES((any_decomposition(an<Coordinate>(), an<int>())), Decomposition);

// errors
GIVES((std::array{ExitStatus::done, ExitStatus::failed, ExitStatus::bad_input,
                  ExitStatus::stopped_early}[0]),
      ExitStatus);
static_assert(std::derived_from<Error, std::runtime_error>);
static_assert(std::constructible_from<Error, std::string>);
static_assert(std::constructible_from<Error, std::string, ExitStatus>);
GIVES((an<const Error>().status()), ExitStatus);
static_assert(std::derived_from<InputError, Error>);
static_assert(std::constructible_from<InputError, std::string>);
static_assert(std::derived_from<SolveError, Error>);
static_assert(std::constructible_from<SolveError, std::string>);
static_assert(std::derived_from<StoppedEarly, Error>);
static_assert(std::constructible_from<StoppedEarly, std::string>);

// geometry
GIVES((dimensions), int);
GIVES((time_direction), int);
static_assert(std::is_same_v<Coordinate, std::array<int, dimensions>>);
static_assert(std::is_same_v<SiteIndex, std::int64_t>);
GIVES((volume(an<Coordinate>())), SiteIndex);
GIVES((canonical_index(an<Coordinate>(), an<Coordinate>())), SiteIndex);
GIVES((canonical_coordinate(an<SiteIndex>(), an<Coordinate>())), Coordinate);
GIVES((an<const Box>().sites()), SiteIndex);
GIVES((an<const Box>().contains(an<Coordinate>())), bool);
static_assert(std::equality_comparable<Box>);
MEMBERS(Box, .origin = an<Coordinate>(), .extents = an<Coordinate>());
MEMBERS(Box, an<Coordinate>(), an<Coordinate>());
GIVES((intersection(an<Box>(), an<Box>())), Box);
GIVES((to_string(an<Coordinate>())), std::string);
GIVES((to_string(an<Coordinate>(), an<std::string>())), std::string);

// host buffer
GIVES((prefer_huge_pages(an<void*>(), an<std::size_t>())), void);
GIVES((HostBuffer()), HostBuffer);
GIVES((HostBuffer(an<std::size_t>())), HostBuffer);
GIVES((an<const HostBuffer>().size()), std::size_t);
GIVES((a_variable<HostBuffer>().bytes()), std::span<std::byte>);
GIVES((an<const HostBuffer>().bytes()), std::span<const std::byte>);

// quark action
GIVES((QuarkAction::moebius(an<double>(), an<double>(), an<int>(), an<double>(), an<double>())),
      QuarkAction);
GIVES((QuarkAction::wilson(an<double>())), QuarkAction);
GIVES((an<const QuarkAction>().ls()), int);
GIVES((an<const QuarkAction>().far_wall()), int);
GIVES((an<const QuarkAction>().diagonal()), double);
GIVES((an<const QuarkAction>().has_constant_coefficients()), bool);
static_assert(std::equality_comparable<QuarkAction>);
MEMBERS(QuarkAction, .mass = an<double>(), .m5 = an<double>(), .b = an<std::vector<double>>(),
        .c = an<std::vector<double>>(),
        .boundary = an<std::array<std::complex<double>, dimensions>>(),
        .hop_weights = an<std::array<double, dimensions>>(), .is_wilson = an<bool>());
MEMBERS(QuarkAction, an<double>(), an<double>(), an<std::vector<double>>(),
        an<std::vector<double>>(), an<std::array<std::complex<double>, dimensions>>(),
        an<std::array<double, dimensions>>(), an<bool>());

// site records
GIVES((SiteRecords()), SiteRecords);
GIVES((SiteRecords(an<Box>(), an<std::size_t>())), SiteRecords);
GIVES((an<const SiteRecords>().box()), const Box&);
GIVES((an<const SiteRecords>().record_bytes()), std::size_t);
GIVES((a_variable<SiteRecords>().bytes()), std::span<std::byte>);
GIVES((an<const SiteRecords>().bytes()), std::span<const std::byte>);

// solver settings
GIVES((std::array{SolverPrecision::half, SolverPrecision::single, SolverPrecision::full}[0]),
      SolverPrecision);
GIVES((solver_precision_names), std::array<std::string_view, 3>);
GIVES((name_of(an<SolverPrecision>())), std::string_view);
static_assert(std::equality_comparable<SolverSettings>);
MEMBERS(SolverSettings, .tolerance = an<double>(), .max_iterations = an<int>(),
        .precision = an<std::optional<SolverPrecision>>(), .batch = an<std::optional<int>>());
MEMBERS(SolverSettings, an<double>(), an<int>(), an<std::optional<SolverPrecision>>(),
        an<std::optional<int>>());
MEMBERS(SolveRecord, .true_residual = an<double>(), .iterations = an<int>(),
        .seconds = an<double>());
MEMBERS(SolveRecord, an<double>(), an<int>(), an<double>());

// communicator
MEMBERS(comm::NeighbourTransfer, .send_to = an<int>(), .outgoing = an<std::span<const std::byte>>(),
        .receive_from = an<int>(), .incoming = an<std::span<std::byte>>());
MEMBERS(comm::NeighbourTransfer, an<int>(), an<std::span<const std::byte>>(), an<int>(),
        an<std::span<std::byte>>());
static_assert(std::is_class_v<comm::PendingExchange::State>);
GIVES((comm::PendingExchange(an<std::unique_ptr<comm::PendingExchange::State>>())),
      comm::PendingExchange);
GIVES((comm::PendingExchange(an<comm::PendingExchange>())), comm::PendingExchange);
GIVES((a_variable<comm::PendingExchange>().test()), bool);
GIVES((a_variable<comm::PendingExchange>().wait()), void);
static_assert(std::is_class_v<comm::Communicator::State>);
GIVES((comm::Communicator(an<std::shared_ptr<comm::Communicator::State>>())), comm::Communicator);
GIVES((an<const comm::Communicator>().rank()), int);
GIVES((an<const comm::Communicator>().size()), int);
GIVES((an<const comm::Communicator>().is_leader()), bool);
GIVES((an<const comm::Communicator>().barrier()), void);
GIVES((an<const comm::Communicator>().sum(an<std::span<double>>())), void);
GIVES((an<const comm::Communicator>().sum(an<double>())), double);
GIVES((an<const comm::Communicator>().max(an<double>())), double);
GIVES((an<const comm::Communicator>().any(an<bool>())), bool);
GIVES((an<const comm::Communicator>().bitwise_xor(an<std::uint64_t>())), std::uint64_t);
GIVES((an<const comm::Communicator>().wrapping_sum(an<std::uint64_t>())), std::uint64_t);
GIVES((an<const comm::Communicator>().broadcast(an<std::span<std::byte>>())), void);
GIVES((an<const comm::Communicator>().broadcast(an<std::span<std::byte>>(), an<int>())), void);
GIVES((an<const comm::Communicator>().broadcast_text(an<std::string>())), std::string);
GIVES((an<const comm::Communicator>().broadcast_text(an<std::string>(), an<int>())), std::string);
GIVES((an<const comm::Communicator>().all_gather_text(an<std::string>())),
      std::vector<std::string>);
GIVES((an<const comm::Communicator>().agree(an<std::function<void()>>())), void);
GIVES(
    (an<const comm::Communicator>().start_exchange(an<std::span<const comm::NeighbourTransfer>>())),
    comm::PendingExchange);
GIVES((an<const comm::Communicator>().state()), const comm::Communicator::State&);

// field description
GIVES((std::array{comm::FieldKind::user, comm::FieldKind::gauge, comm::FieldKind::propagator,
                  comm::FieldKind::fermion, comm::FieldKind::fermion_5d,
                  comm::FieldKind::eigenvectors, comm::FieldKind::complex}[0]),
      comm::FieldKind);
GIVES((std::array{comm::Element::byte, comm::Element::float32, comm::Element::float64}[0]),
      comm::Element);
GIVES((comm::RecordType::gauge()), comm::RecordType);
GIVES((comm::RecordType::gauge(an<comm::Element>())), comm::RecordType);
GIVES((comm::RecordType::propagator()), comm::RecordType);
GIVES((comm::RecordType::propagator(an<comm::Element>())), comm::RecordType);
GIVES((comm::RecordType::fermion()), comm::RecordType);
GIVES((comm::RecordType::fermion(an<comm::Element>())), comm::RecordType);
GIVES((an<const comm::RecordType>().bytes()), std::size_t);
GIVES((an<const comm::RecordType>().with(an<comm::Element>())), comm::RecordType);
GIVES((an<const comm::RecordType>().converts_to(an<comm::RecordType>())), bool);
GIVES((an<const comm::RecordType>().validate()), void);
static_assert(std::equality_comparable<comm::RecordType>);
MEMBERS(comm::RecordType, .kind = an<comm::FieldKind>(), .element = an<comm::Element>(),
        .elements = an<std::uint32_t>());
MEMBERS(comm::RecordType, an<comm::FieldKind>(), an<comm::Element>(), an<std::uint32_t>());
GIVES((comm::describe(an<comm::RecordType>())), std::string);
static_assert(std::equality_comparable<comm::FieldDescription>);
MEMBERS(comm::FieldDescription, .name = an<std::string>(), .type = an<comm::RecordType>(),
        .metadata = an<std::string>(), .attachment = an<std::string>());
MEMBERS(comm::FieldDescription, an<std::string>(), an<comm::RecordType>(), an<std::string>(),
        an<std::string>());

// templates
GIVES((a_variable<SiteRecords>().as<double>()), std::span<double>);
GIVES((an<const SiteRecords>().as<double>()), std::span<const double>);
