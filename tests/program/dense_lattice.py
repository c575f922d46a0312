"""The formulas of docs/conventions.md as dense matrices, on a lattice small enough to invert."""
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

Array = Any
EXTENTS = (4, 2, 2, 4)
SITES = np.array([x[::-1] for x in np.ndindex(*EXTENTS[::-1])])  # x runs fastest
VOLUME = len(SITES)
TIMES = EXTENTS[3]

GAMMAS = {"x": np.array([[0, 0, 0, 1j], [0, 0, 1j, 0], [0, -1j, 0, 0], [-1j, 0, 0, 0]]),
          "y": np.array([[0, 0, 0, -1], [0, 0, 1, 0], [0, 1, 0, 0], [-1, 0, 0, 0]]),
          "z": np.array([[0, 0, 1j, 0], [0, 0, 0, -1j], [-1j, 0, 0, 0], [0, 1j, 0, 0]]),
          "t": np.array([[0, 0, 1, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 1, 0, 0]]),
          "5": np.diag([1, 1, -1, -1])}


def gamma(name: str) -> Array:
    """On spin and colour."""
    product = np.eye(4, dtype=complex)
    for letter in name[1::2]:
        product = product @ GAMMAS[letter]
    return np.kron(product, np.eye(3))


def dagger(matrices: Array) -> Array:
    return matrices.conj().swapaxes(-1, -2)


def site(position: Array) -> Array:
    return np.ravel_multi_index(np.transpose(position)[::-1], EXTENTS[::-1], mode="wrap")


def ahead(mu: int) -> Array:
    return site(SITES + np.eye(4, dtype=int)[mu])


def wave(momentum: Sequence[int], origin: Sequence[int]) -> Array:
    """exp(+i p·(x - x0)) on each site."""
    return np.exp(2j * np.pi * ((SITES - origin) / EXTENTS)[:, :3] @ momentum)


def slice_sums(values: Array, first: int) -> Array:
    return np.roll(values.reshape(TIMES, -1, *values.shape[1:]).sum(1), -first, axis=0)


def near_identity(seed: int, shape: tuple[int, ...], roughness: float) -> Array:
    """Random SU(3) matrices."""
    noise = np.random.RandomState(seed).normal(size=(*shape, 3, 3, 2)) @ [1, 1j]
    left, _, right = np.linalg.svd(np.eye(3) + roughness * noise)
    unitary = left @ right
    return unitary / np.linalg.det(unitary)[..., None, None] ** (1 / 3)


def rotated(links: Array, rotation: Array) -> Array:
    return np.stack([rotation @ links[:, mu] @ dagger(rotation[ahead(mu)]) for mu in range(4)], 1)


def write_nersc(path: Path, links: Array) -> None:
    def mean_trace(matrices: Array) -> float:
        return float(np.trace(matrices, axis1=-1, axis2=-2).real.mean() / 3)

    loops = [links[:, mu] @ links[ahead(mu), nu] @ dagger(links[:, nu] @ links[ahead(nu), mu])
             for mu in range(4) for nu in range(mu)]
    data = links.astype(">c16").tobytes()
    header = {"DATATYPE": "4D_SU3_GAUGE_3x3", "FLOATING_POINT": "IEEE64BIG",
              **{f"DIMENSION_{mu + 1}": extent for mu, extent in enumerate(EXTENTS)},
              "CHECKSUM": f"{np.frombuffer(data, '>u4').sum(dtype=np.uint32):x}",
              "PLAQUETTE": mean_trace(np.array(loops)), "LINK_TRACE": mean_trace(links)}
    lines = "".join(f"{key} = {value}\n" for key, value in header.items())
    path.write_bytes(f"BEGIN_HEADER\n{lines}END_HEADER\n".encode() + data)


def hop(links: Array, mu: int, spin: Array) -> Array:
    """spin U_μ(x) ψ(x+μ), as a matrix on [site, spin, colour]."""
    matrix = np.zeros((VOLUME, 12, VOLUME, 12), complex)
    for x, y in enumerate(ahead(mu)):
        matrix[x, :, y, :] = np.kron(spin, links[x, mu])
    return matrix.reshape(12 * VOLUME, -1)


def gaussian(links: Array, width: float, steps: int) -> Array:
    hops = sum(hop(links, i, np.eye(4)) for i in range(3))
    one = np.eye(12 * VOLUME)
    return np.linalg.matrix_power(one + width**2 / (4 * steps) * (hops + dagger(hops) - 6 * one),
                                  steps)


def chirality(sign: int) -> Array:
    return np.kron(np.eye(VOLUME), (np.eye(12) + sign * gamma("g5")) / 2)


def domain_wall(links: Array, mass: float, m5: float, twist: Sequence[float],
                b: Sequence[float] = (1, 1), c: Sequence[float] = (0, 0)) -> Array:
    """D on [slice, site, spin, colour] with Ls = 2, antiperiodic in time."""
    links = links * np.exp(2j * np.pi * np.divide(twist, EXTENTS))[:, None, None]
    links[SITES[:, 3] == TIMES - 1, 3] *= -1
    one = np.eye(12 * VOLUME)
    wilson = (4 - m5) * one
    for mu, letter in enumerate("xyzt"):
        wilson = wilson - (hop(links, mu, np.eye(4) - GAMMAS[letter]) +
                           dagger(hop(links, mu, np.eye(4) + GAMMAS[letter]))) / 2
    plus, minus = np.diag(chirality(1)), np.diag(chirality(-1))
    return np.block([[b[0] * wilson + one, (c[0] * wilson - one) * (minus - mass * plus)],
                     [(c[1] * wilson - one) * (plus - mass * minus), b[1] * wilson + one]])


def all_to_all(links: Array, mass: float, m5: float, twist: Sequence[float]) -> Array:
    """The 4D propagator of Shamir quarks."""
    walls = np.vstack([chirality(1), chirality(-1)])
    first, last = np.split(np.linalg.solve(domain_wall(links, mass, m5, twist), walls), 2)
    return np.where(np.diag(chirality(1))[:, None] == 1, last, first)
