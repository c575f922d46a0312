modqcd_layer(report
  SOURCES
    collect.cpp
    drawing/page.cpp
    drawing/plot.cpp
    findings.cpp
    hadrons_export.cpp
    histories/chain_section.cpp
    histories/flow_section.cpp
    histories/gauge_section.cpp
    histories/history.cpp
    histories/solver_section.cpp
    mixture.cpp
    physics/correlator_kinds.cpp
    physics/correlators.cpp
    physics/currents.cpp
    physics/effective_mass.cpp
    physics/eigenvalue_section.cpp
    physics/masses.cpp
    physics/matrix_elements.cpp
    physics/plain_correlators.cpp
    physics/polarisation_section.cpp
    physics/recorded_jobs.cpp
    physics/vertex_section.cpp
    provenance.cpp
    report.cpp
    results.cpp
    runs/balance.cpp
    runs/run_section.cpp
    runs/timeline.cpp
    runs/timeline_figure.cpp
    statistics/jackknife.cpp
    statistics/plateau.cpp
  USES input io
  LIBRARIES Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)
# For the reasons that the solvers' layer gives.
target_compile_definitions(modqcd_report PRIVATE Eigen=ModqcdEigen)
set_source_files_properties(physics/vertex_section.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
