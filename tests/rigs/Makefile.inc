EXTRA_DIST += tests/rigs/big-endian tests/rigs/cluster tests/rigs/slurm tests/rigs/verbs-vm
