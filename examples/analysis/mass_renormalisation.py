"""Z_m in the RI/SMOM scheme with the projector γ_μ, from jobs/ri_smom.toml.

The amputated vertex of Γ is (γ5 legs[out]† γ5)⁻¹ bilinears legs[in]⁻¹. Its projection on Γ is
Λ = Z_q / Z_Γ, and so Z_m = 1 / Z_S = Λ_S / (Z_V Λ_V). Each pair of momenta gives Z_m at the scale
μ² = p², and in the scheme RI/SMOM only if p_in² = p_out² = (p_in - p_out)². The error leaves out
that of Z_V.
"""
import numpy as np
import pyerrors
from common import ENSEMBLE, command_line, show
from pyerrors.linalg import inv, matmul

import modqcd

GAMMA_5 = np.repeat(np.diag(pyerrors.dirac.gamma5).real, 3)  # its diagonal, on spin and colour
MATRICES = dict(zip(["1", "gx", "gy", "gz", "gt"], [np.eye(4), *pyerrors.dirac.gamma]))

parser = command_line(__doc__, with_plateau=False)
parser.add_argument("--z-v", type=float, required=True, help="Z_V, or the nearly equal Z_A")
options = parser.parse_args()
results = modqcd.load(options.results)
legs = results.labelled("vertex/legs")
bilinears = results.labelled("vertex/bilinears")

for pair in bilinears.labels["pair"]:
    into, out = (inv(legs.select(momentum=n).to_pyerrors(ENSEMBLE)) for n in legs.momenta[pair])
    barred_out = out.conj().T * np.outer(GAMMA_5, GAMMA_5)
    projected = {}
    for name, matrix in MATRICES.items():
        bilinear = bilinears.select(pair=pair, gamma=name).to_pyerrors(ENSEMBLE)
        vertex = matmul(barred_out, bilinear, into)
        projected[name] = np.sum(vertex * np.kron(matrix, np.eye(3)).conj()).real / 12
    scalar = projected.pop("1")
    show(f"Z_m({pair[0]},{pair[1]})", scalar / (options.z_v * np.mean(list(projected.values()))))
