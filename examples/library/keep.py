"""Stores the pion correlator of each propagator in kept/, and loses none to a failure or a kill:
when the launch is repeated, the job sends again what this script has not acknowledged.

    export PYTHONPATH=$(pkg-config --variable=pythondir modqcd)
    mpirun -n 2 modqcd run keep.toml : -n 2 python3 keep.py
"""
import os
from pathlib import Path

import numpy as np

import modqcd

with modqcd.Session(colour=9) as session:
    session.promise_acknowledgements()
    for offer in session.offers():
        layout = session.split(offer.lattice)
        squares = np.abs(session.receive(offer, layout)) ** 2
        pion = np.zeros(offer.lattice[3])
        pion[layout.origin[3]:][:len(squares)] = squares.sum(axis=tuple(range(1, squares.ndim)))
        pion = session.communicator.allreduce(pion)

        if session.communicator.rank == 0:
            result = Path("kept", offer.name + ".txt")
            result.parent.mkdir(parents=True, exist_ok=True)
            with result.with_suffix(".partial").open("w") as file:
                np.savetxt(file, pion)
                file.flush()
                os.fsync(file)
            result.with_suffix(".partial").replace(result)
        session.acknowledge(offer)  # it waits for all ranks, and so for the file
