//! `zwalk check` on id's episode maps, from the file to the report.

use std::time::Instant;

use zwalk::internals::{FindingKind, Verdict};

use crate::support::{Rig, check, shared_level, shared_path};

/// Those that are there.
pub fn episode_maps() -> impl Iterator<Item = String> {
    let names =
        (1..=4).flat_map(|episode| (1..=8).map(move |map| format!("map/e{episode}m{map}.map")));
    names.filter(|name| shared_path(name).exists())
}

pub fn report(rig: &mut Rig) {
    if std::env::var_os("ZWALK_LEVELS").is_none_or(|folder| folder.is_empty()) {
        return println!("left out: the checks, because ZWALK_LEVELS is not set");
    }
    let (mut times, mut finished) = (Vec::new(), 0);
    println!(
        "map        verdict      complete  seconds  million ticks  route s  items  secrets  traps  other findings"
    );
    for name in episode_maps() {
        let began = Instant::now();
        let report = check(rig, shared_level(&name));
        let seconds = began.elapsed().as_secs_f64();
        let traps =
            report.findings.iter().filter(|finding| finding.kind == FindingKind::Trap).count();
        let [items, secrets] = [&report.items, &report.secrets]
            .map(|all| format!("{}/{}", all.iter().filter(|one| one.reached).count(), all.len()));
        println!(
            "{:<11}{:<13}{:<8}{seconds:>9.1}{:>15.1}{:>9.0}{items:>7}{secrets:>9}{traps:>7}{:>16}",
            &name[4..],
            format!("{:?}", report.verdict),
            report.complete,
            report.ticks as f64 / 1e6,
            report.proof.as_ref().map_or(f64::NAN, |proof| proof.0.route.seconds()),
            report.findings.len() - traps,
        );
        times.push(seconds);
        finished += usize::from(report.verdict == Verdict::Finished);
    }
    times.sort_by(f64::total_cmp);
    if let Some(worst) = times.last() {
        let median = times[times.len() / 2].midpoint(times[(times.len() - 1) / 2]);
        println!(
            "{finished} of {} finished; median {median:.1} s, worst {worst:.1} s",
            times.len()
        );
    }
}
