"""A group of one rank, written from docs/protocol.md alone. It sends group 9 a propagator whose
numbers on slice t are all t + 1, in shuffled packets, with the fault that its argument names.
"""
import ctypes
import random
import struct
import sys

import numpy as np
from mpi4py import MPI

FAULT = sys.argv[1]
COLOUR = 3
LATTICE = (2, 2, 2, 4)
OFFER, END, REQUEST, DECLINE, PACKET, NOTE, GOODBYE = range(1, 8)
UNKNOWN_ABILITIES = 1 << 31  # as a later release might announce
PROPAGATOR = struct.pack("<4BI", 2, 8, 0, 0, 288)

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
xxh3.restype = ctypes.c_uint64


def message(kind, sequence=0, body=b"", version=1):
    checked = struct.pack("<IiiIQ", kind, 0, 0, UNKNOWN_ABILITIES, sequence) + body
    return b"MQCD" + struct.pack("<IQ", version, xxh3(checked, len(checked))) + checked


def text(words):
    return struct.pack("<Q", len(words)) + words


def receive(communicator, tag):
    status = MPI.Status()
    match = communicator.Mprobe(MPI.ANY_SOURCE, tag, status)
    data = bytearray(status.Get_count())
    match.Recv(data)
    return status.source, struct.unpack_from("<I", data, 16)[0], data[40:]


def gather(world, *pair):
    pairs = np.empty((world.size, 2), np.intc)
    own = np.array(pair, np.intc)
    world.Iallgather(own, pairs).Wait()
    return pairs


def join():
    world, request = MPI.COMM_WORLD.Idup()
    request.Wait()
    gather(world, 2 if FAULT == "release" else 1, 1)
    world.Split(MPI.UNDEFINED)
    colours = list(gather(world, COLOUR, -1)[:, 0])
    group = world.Split(0, world.rank)
    world.Ibarrier().Wait()
    leaders = world.Split(0, 0)
    return leaders, group.Create_intercomm(0, world, colours.index(9), 0)


def packet(sites):
    runs = b"".join(struct.pack("<qq", site, 1) for site in sites)
    records = b"".join(np.full(288, site // 8 + 1.0).tobytes() for site in sites)
    return message(PACKET, 0, PROPAGATOR + struct.pack("<Q", len(sites)) + runs + records)


def packets_for(sites):
    random.Random(1).shuffle(sites)
    packets = [packet(sites[i:i + 3]) for i in range(0, len(sites), 3)]
    faulty = {"corrupt": [packets[0][:-1] + b"\1"], "duplicate": [packets[0]] * 2, "missing": [],
              "range": [packet([32])]}
    return faulty.get(FAULT, packets[:1]) + packets[1:] + [packet([])]


def main():
    leaders, link = join()
    kind = struct.pack("<4BI", 3, 8, 0, 0, 24) if FAULT == "type" else PROPAGATOR
    offer = kind + struct.pack("<4iII8i", *LATTICE, 0, 1, 0, 0, 0, 0, *LATTICE)
    offer += text(b"ramp") + text(b"") + text(b"")
    leaders.Send(message(OFFER, 0, offer, 2 if FAULT == "version" else 1), 1)

    numbers = np.arange(np.prod(LATTICE)).reshape(LATTICE[::-1])
    unrequested = numbers.size
    sends = []
    while unrequested > 0:
        rank, _, body = receive(link, 0)
        box = struct.unpack("<8i", body)
        sites = numbers[tuple(slice(box[mu], box[mu] + box[4 + mu]) for mu in (3, 2, 1, 0))]
        sends += [link.Isend(data, rank, 1) for data in packets_for(list(sites.flat))]
        unrequested -= sites.size

    farewell = [(message(END, 0), 0), (message(END, 1), 1), (message(GOODBYE), 0),
                (message(GOODBYE), 1)]
    sends += [leaders.Isend(data, to) for data, to in farewell]
    goodbyes = 0
    while goodbyes < leaders.size:
        goodbyes += receive(leaders, 0)[1] == GOODBYE
    MPI.Request.Waitall(sends)


main()
