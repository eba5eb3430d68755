use crate::support::{Lab, number};

const TRAIN: &str = "train smoke --variant english --set selfplay.opponent";

#[test]
fn the_opponent_plays_one_side_of_its_share_of_the_games() {
    let lab = Lab::new();
    let score = |out: &str, opponent: &str| {
        let said = lab.progress(&format!("{TRAIN}={opponent} --from builtin --generations 1 --out {out}"));
        // The preset leaves the parent's games_max without effect, which is no mistake of the user's.
        assert!(!said.contains("games_max has no effect"), "{said}");
        lab.metrics(out)[0]["score_against_opponent"].as_f64()
    };
    let few = "--set selfplay.simulations_max=5";
    assert!(score("weak", &format!("random {few}")) > Some(0.9));
    assert!(score("strong", &format!("builtin,sims=1000 {few}")).unwrap() < 0.4);
    assert!(score("none", &format!("random --set selfplay.opponent_share=0 {few}")).is_none());
    for (opponent, words) in [("bultin", "builtin"), ("builtin,threads=2", "threads=2"), ("alphabeta:0", "depth")] {
        lab.refuses(&format!("{TRAIN}={opponent}"), &["selfplay.opponent", words]);
    }
    assert!(!lab.path("runs").exists());
}

#[test]
fn a_run_resumes_and_repeats_whatever_becomes_of_its_opponent() {
    let lab = Lab::after(&format!("{TRAIN}=earlier --generations 1 --out rival"));
    lab.ok(&format!("{TRAIN}=rival,sims=2 --generations 1 --out run"));
    lab.ok("train --out rival --generations 12 --set storage.recent_checkpoints=2 --set storage.spaced_checkpoints=0");
    assert!(lab.metrics("rival")[2..].iter().all(|line| number(&line["score_against_opponent"]) > 0.0));
    assert!(lab.progress(&format!("{TRAIN}=rival,sims=2 --generations 2 --out run")).contains("has trained on"));
    lab.refuses(&format!("{TRAIN}=rival@12,sims=2 --out run"), &["selfplay.opponent"]);
    std::fs::remove_dir_all(lab.path("rival")).unwrap();
    lab.ok(&format!("{TRAIN}=rival,sims=2 --generations 3 --out run"));
    lab.ok("train run/config.toml --out again --generations 3");
    assert!(lab.exported("run") == lab.exported("again"));
    lab.ok("train --from run --out branch --generations 1");
    std::fs::rename(lab.path("branch/opponent"), lab.path("lost")).unwrap();
    assert_eq!(lab.outcome("verify branch").0, Some(2));
}
