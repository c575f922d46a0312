modqcd_layer(comm
  SOURCES
    backoff.cpp communicator.cpp distribution.cpp failure.cpp groups.cpp mailbox.cpp
    message_queues.cpp mpi_handles.cpp runtime.cpp shared_file.cpp shutdown.cpp slabs.cpp
  USES base
  LIBRARIES MPI::MPI_CXX Threads::Threads fmt::fmt)
