#!/bin/bash
# One CPU rank reads, contracts and writes; four GPUs solve as one group.
#
#   two-partitions.sh JOB.toml [OPTION OF RUN]...
#
# MODQCD_CPU and MODQCD_GPU name the two builds. two-partitions.sbatch is the same for Slurm.
exec "${MPIRUN:-mpirun}" --bind-to none \
  -n 1 "${MODQCD_CPU:-modqcd}" run "$@" -modcolor 0 : \
  -n 4 "${MODQCD_GPU:-modqcd}" run "$@" -modcolor 1
