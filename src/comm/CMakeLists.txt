find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

modqcd_layer(comm
  SOURCES
    backoff.cpp
    communicator.cpp
    distribution.cpp
    failure.cpp
    field_description.cpp
    files/shared_file.cpp
    files/slabs.cpp
    groups.cpp
    hosted.cpp
    library.cpp
    mailbox.cpp
    message_queues.cpp
    mpi_handles.cpp
    raw_mpi.cpp
    roll_call.cpp
    runtime.cpp
    shutdown.cpp
    streams/context.cpp
    streams/courier.cpp
    streams/delivery.cpp
    streams/gateway.cpp
    streams/offer_board.cpp
    streams/packets.cpp
    streams/receiver.cpp
    streams/reception.cpp
    streams/sender.cpp
    streams/standstill.cpp
    streams/streams.cpp
    streams/watched_wait.cpp
    streams/wire.cpp
  USES base
  LIBRARIES MPI::MPI_CXX Threads::Threads fmt::fmt ${CMAKE_DL_LIBS})
target_include_directories(modqcd_comm SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
