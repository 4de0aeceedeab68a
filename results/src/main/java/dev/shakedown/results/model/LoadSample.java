package dev.shakedown.results.model;

import java.time.Instant;

/**
 * What the host did during one interval of a run. The CPU times are sums over the CPUs that the run
 * may use. The kernel gives them in steps of 10 ms, so they are exact only over many samples.
 *
 * @param busyNs the CPU time of everything on the host, the run included
 * @param ownNs the CPU time of Shakedown and of every process that it started
 * @param stolenNs the time for which a hypervisor kept those CPUs waiting
 * @param computeNs how long a fixed computation took, or 0 if it was not timed in this interval
 * @param memoryNs the same for a fixed copy of memory
 */
public record LoadSample(
    long durationNs,
    int cpus,
    long busyNs,
    long ownNs,
    long stolenNs,
    long computeNs,
    long memoryNs,
    Instant ended) {}
