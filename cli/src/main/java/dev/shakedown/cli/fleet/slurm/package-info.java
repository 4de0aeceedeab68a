/** All that knows Slurm: its commands, sbatch's options, and the states of jobs and nodes. */
@NullMarked
package dev.shakedown.cli.fleet.slurm;

import org.jspecify.annotations.NullMarked;
