find_package(pugixml REQUIRED)

modqcd_layer(chroma
  SOURCES
    deck.cpp
    document.cpp
    element.cpp
    exchange.cpp
    generator.cpp
    measurement.cpp
    measurements/baryons.cpp
    measurements/configuration.cpp
    measurements/currents.cpp
    measurements/fermion_action.cpp
    measurements/gauge.cpp
    measurements/hadron_spectrum.cpp
    measurements/make_source.cpp
    measurements/momenta.cpp
    measurements/named_objects.cpp
    measurements/propagator.cpp
    measurements/sink_smear.cpp
    measurements/smearing.cpp
    output.cpp
    pairing.cpp
    records.cpp
    run_deck.cpp
    writer.cpp
  USES run
  LIBRARIES fmt::fmt pugixml::pugixml
  UNOPTIMISED)

# These compute, or read a deck byte by byte; the others only handle elements and call kernels.
set_source_files_properties(document.cpp generator.cpp measurements/baryons.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2> SKIP_PRECOMPILE_HEADERS ON)
