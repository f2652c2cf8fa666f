#!/bin/sh
# Shares a sweep among the tasks of a job array:  sbatch scenarios/sweep.sbatch SCENARIO DIR
# DIR must be on a file system that all nodes see. Submit it again to do the runs that a time limit cut off.
#SBATCH --job-name=collsim-sweep
#SBATCH --array=0-3
#SBATCH --ntasks=1
#SBATCH --time=00:30:00

exec "${COLLSIM:-collsim}" sweep "$1" -o "$2" --jobs "${SLURM_CPUS_PER_TASK:-1}"
