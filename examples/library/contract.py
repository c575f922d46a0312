"""Takes propagators from modqcd's solver groups, and prints the pion correlator of each.

    export PYTHONPATH=$(pkg-config --variable=pythondir modqcd)
    mpirun -n 2 modqcd run send.toml : -n 2 python3 contract.py
"""
import numpy as np

import modqcd

with modqcd.Session(colour=9) as session:
    for offer in session.offers():
        layout = session.split(offer.lattice)
        propagator = session.receive(offer, layout)  # [t, z, y, x, spin, spin, colour, colour]

        pion = np.zeros(offer.lattice[3])
        own_slices = slice(layout.origin[3], layout.origin[3] + layout.extents[3])
        pion[own_slices] = np.einsum("tzyxijab,tzyxijab->t", propagator.conj(), propagator).real
        pion = session.communicator.allreduce(pion)
        if session.communicator.rank == 0:
            print(" ".join(["pion", offer.name, *map(str, pion)]), flush=True)
