#!/bin/bash
# Four solver groups of two GPUs feed one contraction group of two CPU ranks.
#
#   four-solvers.sh JOB.toml [OPTION OF RUN]...
#
# MODQCD_CPU and MODQCD_GPU name the two builds. four-solvers.sbatch is the same for Slurm.
exec "${MPIRUN:-mpirun}" --bind-to none \
  -n 2 "${MODQCD_CPU:-modqcd}" run "$@" -modcolor 0 : \
  -n 8 "${MODQCD_GPU:-modqcd}" run "$@" -modcolor 1 --group-size 2
