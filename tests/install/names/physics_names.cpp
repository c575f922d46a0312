// Fields, contractions and smearing. See checks.hpp.

#include <modqcd/task/task.hpp>

#include "install/names/checks.hpp"

using namespace modqcd;

// field
static_assert(std::is_class_v<Field::Storage>);
GIVES((Field(an<Lattice>(), an<int>(), an<int>())), Field);
GIVES((an<const Field>().lattice()), const Lattice&);
GIVES((an<const Field>().components()), int);
GIVES((an<const Field>().halo_depth()), int);
GIVES((an<const Field>().storage()), Field::Storage&);
GIVES((an<const Field>().exchange_halo()), void);
static_assert(std::derived_from<GaugeField, Field>);
GIVES((GaugeField::site_components), int);
GIVES((GaugeField(an<Lattice>())), GaugeField);
GIVES((GaugeField(an<Lattice>(), an<int>())), GaugeField);
static_assert(std::derived_from<FermionField, Field>);
GIVES((FermionField::site_components), int);
GIVES((FermionField(an<Lattice>())), FermionField);
GIVES((FermionField(an<Lattice>(), an<int>())), FermionField);
static_assert(std::derived_from<PropagatorField, Field>);
GIVES((PropagatorField::site_components), int);
GIVES((PropagatorField(an<Lattice>())), PropagatorField);
GIVES((PropagatorField(an<Lattice>(), an<int>())), PropagatorField);

// lattice
GIVES((an<const Lattice>().extents()), const Coordinate&);
GIVES((an<const Lattice>().local_box()), Box);
GIVES((an<const Lattice>().is_split(an<int>())), bool);
GIVES((an<const Lattice>().neighbour_rank(an<int>(), an<int>())), int);
MEMBERS(Lattice, .communicator = an<comm::Communicator>(), .decomposition = an<Decomposition>());
MEMBERS(Lattice, an<comm::Communicator>(), an<Decomposition>());

// baryon
GIVES((baryon_correlators(an<std::span<const PropagatorField>>(), an<BaryonTerms>(),
                          an<Projection>())),
      std::vector<std::complex<double>>);
GIVES((baryon_derivative_adjoint(an<std::span<const PropagatorField>>(), an<BaryonTerms>(),
                                 an<int>(), an<int>())),
      PropagatorField);

// baryon terms
MEMBERS(BaryonOperator::Product, .weight = an<double>(), .flavours = an<std::array<int, 3>>());
MEMBERS(BaryonOperator::Product, an<double>(), an<std::array<int, 3>>());
MEMBERS(BaryonOperator, .products = an<std::vector<BaryonOperator::Product>>(),
        .has_spin_three_halves = an<bool>());
MEMBERS(BaryonOperator, an<std::vector<BaryonOperator::Product>>(), an<bool>());
MEMBERS(SpinProjector::Part, .weight = an<std::complex<double>>(), .gamma = an<Gamma>());
MEMBERS(SpinProjector::Part, an<std::complex<double>>(), an<Gamma>());
GIVES((SpinProjector::parity(an<int>())), SpinProjector);
GIVES((SpinProjector::parity(an<int>(), an<std::optional<int>>())), SpinProjector);
MEMBERS(SpinProjector, .parts = an<std::vector<SpinProjector::Part>>());
MEMBERS(SpinProjector, an<std::vector<SpinProjector::Part>>());
GIVES((baryon_channels), int);
static_assert(
    std::is_same_v<BaryonTerms, std::map<std::array<int, 3>,
                                         std::array<std::complex<double>, baryon_channels>>>);
GIVES((baryon_terms(an<BaryonOperator>(), an<std::array<SpinProjector, baryon_channels>>())),
      BaryonTerms);

// columns
GIVES((set_point_source(an<FermionField>(), an<Coordinate>(), an<int>())), void);
GIVES((set_diagonal_source(an<FermionField>(), an<Profile>(), an<int>())), void);
GIVES((store_column(an<PropagatorField>(), an<int>(), an<FermionField>())), void);
GIVES((load_column(an<PropagatorField>(), an<int>(), an<FermionField>())), void);
static_assert(std::is_same_v<ColumnFunction, std::function<void(int, const FermionField&)>>);
GIVES((columns_of(an<PropagatorField>())), ColumnFunction);
GIVES((from_columns(an<Lattice>(), an<ColumnFunction>())), PropagatorField);
GIVES((multiply(an<Field>(), an<Profile>())), void);
GIVES((between_gammas(an<Gamma>(), an<PropagatorField>(), an<Gamma>())), PropagatorField);

// gamma
GIVES((an<const Gamma>().column(an<int>())), int);
GIVES((an<const Gamma>().power_in_row(an<int>())), int);
GIVES((an<const Gamma>().entry_in_row(an<int>())), std::complex<double>);
GIVES((an<Gamma>() * an<Gamma>()), Gamma);
static_assert(std::equality_comparable<Gamma>);
MEMBERS(Gamma, .flip = an<int>(), .signs = an<int>(), .power_of_i = an<int>());
MEMBERS(Gamma, an<int>(), an<int>(), an<int>());
GIVES((adjoint(an<Gamma>())), Gamma);
GIVES((gamma_x), Gamma);
GIVES((gamma_y), Gamma);
GIVES((gamma_z), Gamma);
GIVES((gamma_t), Gamma);
GIVES((gamma_5), Gamma);
GIVES((parse_gamma(an<std::string_view>())), std::optional<Gamma>);
GIVES((numbered_gammas), int);
GIVES((numbered_gamma(an<int>())), Gamma);
GIVES((numbered_gamma_name(an<int>())), std::string);

// gauge observables
GIVES((plaquette(an<GaugeField>())), double);
GIVES((link_trace(an<GaugeField>())), double);
GIVES((unitarity_deviation(an<GaugeField>())), double);

// meson
MEMBERS(GammaPair, .sink = an<Gamma>(), .source = an<Gamma>());
MEMBERS(GammaPair, an<Gamma>(), an<Gamma>());
GIVES((meson_correlators(an<PropagatorField>(), an<PropagatorField>(),
                         an<std::span<const GammaPair>>(), an<Projection>())),
      std::vector<std::complex<double>>);

// momentum projection
static_assert(std::is_same_v<Momentum, std::array<int, 3>>);
MEMBERS(Projection, .momenta = an<std::vector<Momentum>>(), .origin = an<Coordinate>(),
        .batch_bytes = an<std::optional<std::size_t>>());
MEMBERS(Projection, an<std::vector<Momentum>>(), an<Coordinate>(),
        an<std::optional<std::size_t>>());
static_assert(std::is_class_v<SiteBatch>);
GIVES((project_on_momenta(an<Lattice>(), an<Projection>(), an<int>(),
                          an<std::function<void(const SiteBatch&)>>())),
      std::vector<std::complex<double>>);
GIVES((slice_norms(an<Field>())), std::vector<double>);
GIVES((slice_norms(an<Field>(), an<int>())), std::vector<double>);

// profiles
static_assert(std::derived_from<Profile, Field>);
static_assert(
    std::is_same_v<Profile::Function, std::function<std::complex<double>(const Coordinate&)>>);
GIVES((Profile(an<Lattice>(), an<Profile::Function>())), Profile);
GIVES((an<const PlaneWave>().operator()(an<Coordinate>())), std::complex<double>);
MEMBERS(PlaneWave, .n = an<std::array<double, dimensions>>(), .origin = an<Coordinate>(),
        .lattice = an<Coordinate>());
MEMBERS(PlaneWave, an<std::array<double, dimensions>>(), an<Coordinate>(), an<Coordinate>());
GIVES((wave_on_slice(an<Lattice>(), an<std::array<int, 3>>(), an<Coordinate>(), an<int>())),
      Profile);
GIVES((wave_on_slice(an<Lattice>(), an<std::array<int, 3>>(), an<Coordinate>(), an<int>(),
                     an<double>())),
      Profile);

// slice sums
GIVES((wall_sink(an<PropagatorField>(), an<Momentum>(), an<Coordinate>())), PropagatorField);
MEMBERS(TwoPionDiagrams, .direct = an<std::vector<std::complex<double>>>(),
        .crossed = an<std::vector<std::complex<double>>>());
MEMBERS(TwoPionDiagrams, an<std::vector<std::complex<double>>>(),
        an<std::vector<std::complex<double>>>());
GIVES((two_pion_diagrams(an<PropagatorField>(), an<PropagatorField>(), an<Projection>())),
      TwoPionDiagrams);

// smearing
GIVES((std::array{LinkSmearing::Kind::ape, LinkSmearing::Kind::stout}[0]), LinkSmearing::Kind);
MEMBERS(LinkSmearing::EarlyEnd, .accuracy = an<double>(), .most_sweeps = an<int>());
MEMBERS(LinkSmearing::EarlyEnd, an<double>(), an<int>());
MEMBERS(LinkSmearing, .kind = an<LinkSmearing::Kind>(), .weight = an<double>(), .steps = an<int>(),
        .is_spatial = an<bool>(), .early_end = an<std::optional<LinkSmearing::EarlyEnd>>());
MEMBERS(LinkSmearing, an<LinkSmearing::Kind>(), an<double>(), an<int>(), an<bool>(),
        an<std::optional<LinkSmearing::EarlyEnd>>());
GIVES((smeared_links(an<GaugeField>(), an<LinkSmearing>())), GaugeField);
MEMBERS(Gaussian, .width = an<double>(), .steps = an<int>());
MEMBERS(Gaussian, an<double>(), an<int>());
GIVES((GaussianSmearing(an<GaugeField>(), an<Gaussian>())), GaussianSmearing);
GIVES((an<const GaussianSmearing>().operator()(an<FermionField>())), void);
GIVES((an<const GaussianSmearing>().operator()(an<FermionField>(), an<std::optional<int>>())),
      void);
