find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

modqcd_layer(comm
  SOURCES
    backoff.cpp communicator.cpp distribution.cpp failure.cpp field_description.cpp groups.cpp
    hosted.cpp mailbox.cpp message_queues.cpp mpi_handles.cpp raw_mpi.cpp roll_call.cpp
    library.cpp runtime.cpp shared_file.cpp shutdown.cpp slabs.cpp streams.cpp
    stream/context.cpp stream/courier.cpp stream/delivery.cpp stream/gateway.cpp
    stream/offer_board.cpp stream/packets.cpp stream/receiver.cpp stream/reception.cpp
    stream/sender.cpp stream/standstill.cpp stream/watched_wait.cpp stream/wire.cpp
  USES base
  LIBRARIES MPI::MPI_CXX Threads::Threads fmt::fmt ${CMAKE_DL_LIBS})
target_include_directories(modqcd_comm SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
