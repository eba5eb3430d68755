use std::fs;
use std::path::Path;

use damzero_env::Rules;
use rayon::ThreadPoolBuilder;

use super::*;
use crate::{Budget, Job, Run, Trainer};

/// Plays ranges of seven games, and may then tamper with the parts.
struct Sevens(fn(&Order, &mut Vec<Vec<u8>>));

impl Workers for Sevens {
    fn play(&self, order: &Order, _: &AtomicBool) -> Result<Vec<Vec<u8>>, String> {
        let play = |start: u32| play_on_cpu(&order.terms, &order.weights, start..order.games.min(start + 7));
        let mut parts = (0..order.games).step_by(7).map(|start| play(start).unwrap().unwrap()).collect();
        self.0(order, &mut parts);
        Ok(parts)
    }
}

const SPARSE: &str = "network = { width = 32, hidden = [16], patterns = false }\nrating.share = 0\n\
    selfplay = { games = 12, games_growth = 2, simulations = 4, opponent = 'earlier' }\nstorage.sample_games = 9";

fn train(changes: &str, directory: &Path, generations: u32, workers: Option<Sevens>) -> Result<Run, TrainError> {
    let config = Config::default().changed(changes.parse().unwrap()).unwrap();
    let mut trainer = Trainer::open(&Job::new(directory, Rules::named("three-move").unwrap(), config))?;
    if let Some(workers) = workers {
        trainer = trainer.with_workers(Box::new(workers));
    }
    let (budget, pool) = (Budget { generations, ..Budget::default() }, ThreadPoolBuilder::new().num_threads(1).build());
    trainer.train(budget, &pool.unwrap(), &AtomicBool::new(false), &mut |_| {})?;
    Run::open(directory)
}

#[test]
fn workers_change_no_byte_and_bad_parts_leave_the_run_resumable() {
    let folder = tempfile::tempdir().unwrap();
    let (here, there) = (folder.path().join("here"), folder.path().join("there"));
    train(SPARSE, &there, 2, Some(Sevens(|_, _| {}))).unwrap();
    for (workers, problem) in [
        (Sevens(|_, parts| parts.swap(0, 1)), "starts at game 7, where game 0 is due"),
        (Sevens(|_, parts| parts.truncate(1)), "sent 7 of 18 games"),
        (Sevens(|_, parts| *parts[1].last_mut().unwrap() ^= 1), "is damaged"),
        (Sevens(|_, parts| parts[0].clear()), "unreadable"),
        (Sevens(|order, parts| parts[0] = play_edited(order, ":4,", ":3,").unwrap().unwrap()), "another generation"),
    ] {
        let error = train(SPARSE, &there, 3, Some(workers)).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
    let (remote, local) =
        (train(SPARSE, &there, 4, Some(Sevens(|_, _| {}))).unwrap(), train(SPARSE, &here, 4, None).unwrap());
    for file in ["checkpoints/000004.safetensors", "replay/000005.rows", "games/000004.pdn"] {
        assert!(fs::read(here.join(file)).unwrap() == fs::read(there.join(file)).unwrap(), "{file}");
    }
    let figures = |run: Run| {
        let last = run.metrics().unwrap().0.pop().unwrap();
        let shares = [last.draw_rate, last.score_against_opponent].map(Option::unwrap);
        (last.totals.evaluations, last.totals.simulations, last.policy_entropy, shares, last.calibration)
    };
    assert_eq!(figures(remote), figures(local));
}

#[test]
fn ranges_that_cut_through_a_batch_change_no_byte() {
    let changes = "network = { kind = 'resnet', width = 4, blocks = 1 }\nrating.share = 0\nlearner.batch_size = 64\n\
                   selfplay = { games = 18, games_growth = 0, simulations = 2 }\nlearner.reuse = 0.5";
    let folder = tempfile::tempdir().unwrap();
    let (here, there) = (folder.path().join("here"), folder.path().join("there"));
    let is_cut = |order: &Order, _: &mut Vec<Vec<u8>>| assert!((8..order.games).contains(&order.group));
    train(changes, &there, 2, Some(Sevens(is_cut))).unwrap();
    train(changes, &here, 2, None).unwrap();
    for file in ["checkpoints/000002.safetensors", "replay/000003.rows"] {
        assert!(fs::read(here.join(file)).unwrap() == fs::read(there.join(file)).unwrap(), "{file}");
    }
}

#[test]
fn a_worker_refuses_another_version_and_other_weights() {
    let refuse = |order: &Order, _: &mut Vec<Vec<u8>>| {
        let error = play_edited(order, VERSION, "9.9.9").unwrap_err().to_string();
        assert!(error.contains("9.9.9") && error.contains(VERSION), "{error}");
        assert!(play_on_cpu(&order.terms, &order.weights[1..], 0..1).is_err());
        assert!(play_on_cpu(&order.terms, &order.weights, 0..order.games + 1).is_err());
    };
    train(SPARSE, &tempfile::tempdir().unwrap().path().join("run"), 1, Some(Sevens(refuse))).unwrap();
}

fn play_edited(order: &Order, old: &str, new: &str) -> Result<Option<Vec<u8>>, TrainError> {
    let terms = String::from_utf8_lossy(&order.terms).replace(old, new);
    play_on_cpu(terms.as_bytes(), &order.weights, 0..7)
}

fn play_on_cpu(terms: &[u8], weights: &[u8], games: Range<u32>) -> Result<Option<Vec<u8>>, TrainError> {
    play_games(&Device::default(), terms, weights, games, &AtomicBool::new(false))
}
