//! What the program that started this process has said about it, and given it.

/// How many ranks a launcher started, or at least so many where it does not say. `None` if there was no launcher.
pub(super) fn ranks() -> Option<usize> {
    ranks_from(|name| std::env::var(name).ok()?.parse().ok())
}

fn ranks_from(number: impl Fn(&str) -> Option<usize>) -> Option<usize> {
    if let Some(ranks) = number("OMPI_COMM_WORLD_SIZE") {
        return Some(ranks);
    }
    // `srun --pty` starts one shell, whatever the number of tasks.
    if number("SLURM_PTY_PORT").is_some() && number("PMI_SIZE").is_none() && number("PMI_ID").is_none() {
        return None;
    }
    match number("PMI_SIZE").or_else(|| number("SLURM_STEP_NUM_TASKS").filter(|_| number("PMI_ID").is_none()))
    {
        // A step of one task is often a shell, in which MPI may be unable to start.
        Some(ranks) => (ranks > 1).then_some(ranks),
        // With `-pmi-port`, MPICH's launcher gives only the rank, as `PMI_ID`.
        None => ["PMIX_RANK", "PMI_RANK", "PALS_RANKID", "PMI_ID"]
            .into_iter()
            .find_map(number)
            .map(|rank| rank + 1),
    }
}

/// The first core that this process may use. Ranks that agree on it are taken to share their cores.
#[cfg(target_os = "linux")]
pub(super) fn first_core() -> u64 {
    // SAFETY: an empty set is all zeros, and the call is told its size.
    unsafe {
        let mut cores = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of::<libc::cpu_set_t>(), &mut cores);
        (0..libc::CPU_SETSIZE as usize).find(|&core| libc::CPU_ISSET(core, &cores)).unwrap_or(0) as u64
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn first_core() -> u64 {
    0
}

#[cfg(test)]
mod tests {
    #[test]
    fn launchers_are_told_from_shells() {
        let ranks = |set: &[(&str, usize)]| {
            super::ranks_from(|name| set.iter().find(|(known, _)| *known == name).map(|&(_, value)| value))
        };
        assert_eq!(ranks(&[("SLURM_NTASKS", 8)]), None);
        assert_eq!(ranks(&[("SLURM_STEP_NUM_TASKS", 1), ("PMIX_RANK", 0)]), None);
        assert_eq!(ranks(&[("SLURM_STEP_NUM_TASKS", 8), ("PMIX_RANK", 0)]), Some(8));
        // mpirun starts its daemons as a step with one task for each node.
        assert_eq!(ranks(&[("SLURM_STEP_NUM_TASKS", 2), ("OMPI_COMM_WORLD_SIZE", 8)]), Some(8));
        assert_eq!(ranks(&[("PMI_SIZE", 3)]), Some(3));
        assert_eq!(ranks(&[("PMIX_RANK", 5)]), Some(6));
        assert_eq!(ranks(&[("PMI_ID", 0)]), Some(1));
        assert_eq!(ranks(&[("PMI_ID", 2), ("SLURM_STEP_NUM_TASKS", 1)]), Some(3));
        assert_eq!(ranks(&[("SLURM_STEP_NUM_TASKS", 4), ("SLURM_PTY_PORT", 40_000)]), None);
        assert_eq!(ranks(&[("SLURM_PTY_PORT", 40_000), ("OMPI_COMM_WORLD_SIZE", 2)]), Some(2));
    }
}
