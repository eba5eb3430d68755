//! Every kind of job under every fault from outside. Each must resume to the result of an unbroken job.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Output, Stdio};
use std::time::{Duration, Instant};

use damzero_env::seeded;
use rand::RngExt;

use crate::support::{Lab, number, own_engine, send_signal, slashed};

const EXPERIMENT: &str = "variant = 'english'\npreset = 'smoke'\nseeds = [1, 2]\nbudget.evaluations = 60_000\n\
    rating = { simulations = 8, games = 20 }\nsettings.selfplay.games = 16\ngrid.network.width = [64, 32]";

/// A command, and a pattern for the files that hold its result.
struct Job(&'static str, fn(&str) -> bool);

const JOBS: [Job; 5] = [
    Job("train smoke --out run --generations 8", |name| name.starts_with("run/") && !is_timed(name)),
    Job("eval alphabeta:3 builtin,sims=20 --games 200 --out match --pdn games.pdn", |name| !name.contains('/')),
    Job("experiment e.toml --out study", |name| name.starts_with("study/runs/") && !is_timed(name)),
    Job("accuracy random --variant russian --pieces 3 --positions 10", |name| name.starts_with("cache/")),
    Job("export builtin,level=5 --format engine --out engine", |name| name.starts_with("engine/")),
];

/// Files that hold readings of the clock.
fn is_timed(name: &str) -> bool {
    ["/state/", "metrics.jsonl", "report.html", "progress.svg", "/tensorboard/"].iter().any(|part| name.contains(part))
}

struct Outcome {
    files: BTreeMap<PathBuf, Vec<u8>>,
    figures: Vec<serde_json::Value>,
}

impl Job {
    fn lab(&self) -> Lab {
        let lab = Lab::new();
        lab.write("e.toml", EXPERIMENT);
        lab
    }

    /// Runs it to its end.
    fn finish(&self, lab: &Lab) -> Outcome {
        lab.ok(self.0);
        self.outcome(lab)
    }

    fn outcome(&self, lab: &Lab) -> Outcome {
        let mut files = lab.snapshot("");
        // Outside a run, nobody can tell a killed writer's hidden file from a live one's.
        let counts = |name: &str| self.1(name) && !name.starts_with('.');
        files.retain(|path, _| counts(&slashed(path.to_str().unwrap())));
        for name in ["match", "games.pdn"] {
            files.entry(name.into()).and_modify(|bytes| *bytes = lab.timeless_games(name).into());
        }
        assert!(files.len() > 1, "{}", self.0);
        let mut figures = if lab.path("run").exists() { lab.timeless_metrics("run") } else { Vec::new() };
        if lab.path("study").exists() {
            figures = crate::experiment::timeless(&lab.text("study/result.json").parse().unwrap());
        }
        Outcome { files, figures }
    }

    #[track_caller]
    fn assert_same(&self, found: &Outcome, whole: &Outcome, fault: &str) {
        // A kill just after the last commit leaves what retention was about to remove.
        let is_spent = |name: &PathBuf| {
            let is_later = |other: &PathBuf| other.parent() == name.parent() && other > name;
            let is_numbered = name.file_stem().unwrap().to_str().unwrap().parse::<u32>().is_ok();
            is_numbered && !whole.files.contains_key(name) && whole.files.keys().any(is_later)
        };
        let mut names = found.files.keys().filter(|name| !is_spent(name)).chain(whole.files.keys());
        let differing = names.find(|name| found.files.get(*name) != whole.files.get(*name));
        assert!(
            differing.is_none() && found.figures == whole.figures,
            "{} after {fault}: {differing:?} differs",
            self.0
        );
    }

    /// Signals it at random moments until `quota` signals have ended it early.
    fn survives(&self, signals: &[&str], quota: u32) {
        let (started, mut random, mut stops) = (Instant::now(), seeded(&[7]), 0);
        let (whole, usual_time) = (self.finish(&self.lab()), started.elapsed());
        while stops < quota {
            let lab = self.lab();
            for _ in 0..4 {
                let mut child = lab.command(self.0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
                std::thread::sleep(usual_time.mul_f64(random.random::<f64>().powi(2)));
                if child.try_wait().unwrap().is_some() {
                    break;
                }
                let signal = signals[stops as usize % signals.len()];
                if signal == "KILL" {
                    child.kill().unwrap()
                } else {
                    send_signal(&child, signal)
                }
                let status = child.wait().unwrap();
                assert!(matches!(status.code(), None | Some(0 | 1)), "{} after {signal}: {status}", self.0);
                stops += u32::from(signal != "KILL" || !status.success());
            }
            self.assert_same(&self.finish(&lab), &whole, &format!("{signals:?}"));
        }
        println!("{stops} x {signals:?}: {}", self.0);
    }

    /// Runs it on a private disk of this size, and copies what it left back into `lab`.
    fn on_disk(&self, lab: &Lab, kib: usize, access: &str) -> Output {
        let script = format!(
            r#"lab=$PWD && mount -t tmpfs -o size={kib}k disk "$DISK" && cd "$DISK" && cp -R "$lab/." . &&
            mount -o remount,{access} "$DISK" && DAMZERO_CACHE=$DISK/cache "$0" "$@"
            status=$?; cp -R . "$lab"; exit $status"#
        );
        let disk = Lab::new();
        lab.wrapped(&["unshare", "-rm", "sh", "-c", &script], self.0).env("DISK", disk.path("")).output().unwrap()
    }
}

#[test]
fn kills_at_random_moments_change_nothing() {
    let kills: u32 = std::env::var("DAMZERO_KILLS").map_or(25, |count| count.parse().unwrap());
    JOBS.iter().for_each(|job| job.survives(&["KILL"], kills / JOBS.len() as u32));
}

#[cfg_attr(windows, ignore = "needs signals")]
#[test]
fn signals_at_random_moments_change_nothing() {
    JOBS.iter().for_each(|job| job.survives(&["TERM", "HUP", "INT"], 3));
}

#[test]
fn closed_output_pipes_stop_no_work() {
    for job in JOBS {
        let (lab, (reader, writer)) = (job.lab(), std::io::pipe().unwrap());
        drop(reader);
        let status = lab.command(job.0).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert!(status.success(), "{}: {status}", job.0);
        job.assert_same(&job.outcome(&lab), &job.finish(&job.lab()), "closed pipes");
    }
}

#[test]
#[ignore = "needs `unshare -rm`, to mount a small disk"]
fn a_full_or_read_only_disk_is_named_and_loses_nothing() {
    for job in JOBS {
        let whole = job.finish(&job.lab());
        let kib = whole.files.values().map(Vec::len).sum::<usize>() >> 10;
        let disks =
            [(4, "ro", "Read-only"), (4, "rw", "No space"), (kib / 3, "rw", "No space"), (kib, "rw", "No space")];
        for (kib, access, cause) in disks {
            let (lab, fault) = (job.lab(), format!("{cause} with {kib} KiB"));
            let output = job.on_disk(&lab, kib.max(4), access);
            let message = String::from_utf8_lossy(&output.stderr);
            // Tables that cannot be stored are still used.
            let status = if job.0.starts_with("accuracy") { 0 } else { 1 };
            assert!(output.status.code() == Some(status) && message.contains(cause), "{} {fault}: {message}", job.0);
            job.assert_same(&job.finish(&lab), &whole, &fault);
        }
    }
}

/// Longer than the trainer takes for a suspension, and than the engine's timeout.
const NAP: Duration = Duration::from_secs(5);

#[cfg_attr(windows, ignore = "needs signals")]
#[test]
fn a_suspension_uses_no_budget_and_forfeits_no_game() {
    let (lab, started) = (Lab::new(), Instant::now());
    let contest = format!("eval random {} --games 1000000 --out match --json", own_engine("nodes=50,timeout=4s"));
    let children = [
        lab.start_until("train smoke --out run --generations 100000 --threads 1", "run/metrics.jsonl", 1),
        lab.start_until(&contest, "match", 2),
    ];
    children.iter().for_each(|child| send_signal(child, "STOP"));
    std::thread::sleep(NAP);
    let lines = |name| lab.text(name).lines().count();
    let due = ["run/metrics.jsonl", "match"].map(|name| (name, lines(name) + 3));
    children.iter().for_each(|child| send_signal(child, "CONT"));
    while due.iter().any(|&(name, due)| lines(name) < due) {
        std::thread::sleep(Duration::from_millis(10));
    }
    let [training, contest] = children.map(|child| {
        send_signal(&child, "TERM");
        child.wait_with_output().unwrap()
    });
    assert!(String::from_utf8_lossy(&training.stderr).contains("suspended for"));
    let last = lab.metrics("run").pop().unwrap();
    assert!(number(&last["elapsed_s"]) < (started.elapsed() - NAP).as_secs_f64());
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&contest.stdout).unwrap()["forfeits"], 0);
}

#[cfg_attr(windows, ignore = "needs signals")]
#[test]
fn under_nohup_a_hangup_stops_nothing() {
    let lab = Lab::new();
    let mut child = lab.wrapped(&["nohup"], "train smoke --out run --generations 12").spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        if lab.path("run/metrics.jsonl").exists() {
            send_signal(&child, "HUP");
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    assert_eq!(lab.timeless_metrics("run").len(), 12);
}
