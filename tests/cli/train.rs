//! `train`: learning, repeatability, settings and refusals.

use crate::support::{Lab, number};

#[test]
fn a_short_run_learns_in_every_rule_set() {
    let lab = Lab::new();
    for variant in damzero_env::RULE_SETS {
        lab.ok(&format!("train smoke --variant {variant} --generations 14 --set rating.share=0"));
        let result = lab.json(&format!("eval runs/{variant} runs/{variant}@1 --sims 16 --games 100"));
        assert!(number(&result["score"]) > 0.55, "{variant}: {result}");
    }
}

#[test]
fn threads_and_interruptions_change_no_byte() {
    let lab = Lab::new();
    // Several slices, every table and enough threads for games to give way, so that every parallel path runs.
    let settings =
        "smoke --seed 9 --set learner.batch_size=600 --set network.patterns=true --set selfplay.endgame_pieces=3";
    lab.ok(&format!("train {settings} --out a --generations 5 --threads 1"));
    lab.ok(&format!("train {settings} --out b --generations 3 --threads 12"));
    std::fs::rename(lab.path("b"), lab.path("moved, é@1")).unwrap();
    lab.ok("train --out 'moved, é@1' --generations 5 --threads 2");
    assert!(lab.exported("a") == lab.exported("'moved, é@1'"));
    assert_eq!(lab.timeless_metrics("a"), lab.timeless_metrics("moved, é@1"));
    assert!(lab.exported("a@3") == lab.exported("'moved, é@1@3'"));

    lab.ok(&format!("train {} --out c --generations 5", settings.replace('9', "10")));
    assert_ne!(lab.timeless_metrics("a"), lab.timeless_metrics("c"));
}

#[test]
fn a_run_records_what_the_contract_names() {
    let lab = Lab::after("train smoke --variant English");
    let lines = lab.metrics("runs/english");
    assert_eq!(lines.len(), 6);
    for key in ["generation", "games", "positions", "simulations", "evaluations", "elapsed_s", "cpu_s"] {
        assert!(lines.windows(2).all(|pair| number(&pair[0][key]) < number(&pair[1][key])), "{key}");
    }
    assert!(lines[5]["value_loss"].as_f64() < lines[0]["value_loss"].as_f64() && lines[0]["policy_loss"].is_f64());
    assert!(lines.iter().any(|line| line["elo"].is_object()));
    assert!(lab.ok("train smoke --variant english").contains("budget is used up"));
}

#[test]
fn a_fork_starts_from_the_weights_of_its_parent() {
    let lab = Lab::after("train smoke --variant english --out parent --generations 8");
    lab.ok("train --from parent@8 --variant russian --out fork --generations 1");
    lab.ok("train smoke --variant russian --out fresh --generations 1");
    let result = lab.json("eval fork fresh --sims 16 --games 100");
    assert!(number(&result["score"]) > 0.55, "{result}");
    lab.refuses("train --from parent --variant international --out x", &["english", "international", "board"]);
    lab.refuses("train --from parent@7 --out fork", &["--from"]);
}

#[test]
fn bad_input_changes_nothing_on_disk() {
    let lab = Lab::after("train smoke --out run --generations 1");
    std::fs::create_dir(lab.path("photos")).unwrap();
    lab.write("photos/cat.jpg", "cat");
    lab.write("broken.toml", "[network]\nwidth = wide\n");
    lab.write("typo.toml", "[lerner]\nreuse = 2\n");
    let before = lab.snapshot("");
    let cases: &[(&str, &[&str])] = &[
        ("smok", &["`smoke`"]),
        ("english", &["--variant english"]),
        ("missing.toml", &["missing.toml"]),
        ("broken.toml", &["broken.toml", "line 2"]),
        ("typo.toml", &["typo.toml", "`learner`"]),
        ("--set varient=english", &["`variant`"]),
        ("--set network.widht=64", &["`network.width`"]),
        ("--set learning_rate=0.1", &["`learner.learning_rate`"]),
        ("--set network.width=100", &["network.width = 100", "multiple of 32"]),
        ("--set learner.batch_size=-1", &["learner.batch_size", "-1"]),
        ("--set learner.learning_rate=nan", &["learner.learning_rate"]),
        ("--set selfplay.tree.minimax=2", &["selfplay.tree.minimax = 2", "0 to 1"]),
        ("--set selfplay.search=best", &["gumbel", "classic"]),
        ("--set budget.time=0", &["no limit"]),
        ("--set seed", &["key=value"]),
        ("--time soon", &["soon", "90s"]),
        ("--threads 0", &["--threads"]),
        ("smoke --out photos", &["photos", "cat.jpg"]),
        ("smoke --out photos/cat.jpg/run", &["cat.jpg is a file"]),
        ("--out run --seed 2", &["seed = 1, not 2"]),
        ("--out run --variant russian", &["international, not russian"]),
        ("default --out run", &["network.width = 64"]),
    ];
    for (arguments, words) in cases {
        lab.refuses(&format!("train {arguments}"), words);
    }
    assert!(lab.snapshot("") == before && !lab.path("runs").exists());
}

#[test]
fn divergence_stops_the_run_and_keeps_the_last_checkpoint() {
    let lab = Lab::new();
    lab.exits_with(1, "train smoke --out run --set learner.learning_rate=1e6", &["learner.learning_rate"]);
    assert!(!lab.path("run/checkpoints/000001.safetensors").exists());

    // Weight decay this strong overshoots zero further with each step, so the run lasts a few generations.
    let slow = "--set learner.learning_rate=0.22 --set learner.weight_decay=10 --set learner.decay_steps=1000000 --set learner.reuse=0.3";
    let line = format!("train smoke --out late --generations 50 --set network.surroundings=false {slow}");
    lab.exits_with(1, &line, &[]);
    assert_eq!(lab.json("eval late random --games 2 --sims 4")["games"], 2);
}

#[test]
fn a_resume_remembers_its_budget_and_storage() {
    let lab = Lab::new();
    let start = "train smoke --out run --set selfplay.games=2";
    lab.ok(&format!("{start} --generations 3 --set storage.recent_checkpoints=2 --set storage.spaced_checkpoints=0"));
    lab.ok(&format!("{start} --generations 4 --set storage.recent_checkpoints=50"));
    lab.ok(&format!("{start} --generations 5 --set budget.generations=14"));
    lab.ok("train --out run");
    assert_eq!(std::fs::read_dir(lab.path("run/checkpoints")).unwrap().count(), 13);
    assert!(lab.text("run/config.toml").contains("recent_checkpoints = 50"));
}

#[test]
fn retention_bounds_the_directory() {
    let lab = Lab::new();
    let small = "--set selfplay.games=2 --set storage.spaced_checkpoints=3 --set storage.recent_checkpoints=2 --set rating.share=0";
    lab.ok(&format!("train smoke --out run --generations 32 {small} --set learner.window_max=300"));
    lab.refuses("eval run@7 random", &["no generation 7", "10, 20, 30, 31, 32"]);
    let count = |folder: &str| std::fs::read_dir(lab.path(folder)).unwrap().count();
    assert!(count("run/state") == 2 && count("run/replay") < 8 && count("run/games") == 5);
}

#[test]
fn builtin_starts_a_run_of_house_rules_and_inherited_schedules_are_shown() {
    let lab = Lab::new();
    lab.write("house.toml", "base = 'suicide'\nflying_kings = true");
    let small = "--generations 1 --set selfplay.games=2 --set selfplay.simulations=4 --set learner.window_max=100";
    lab.ok(&format!("train --from builtin --variant house.toml --out run {small}"));
    let nearest = lab.json("info builtin --variant suicide");
    assert_eq!(lab.json("info run")["origin"]["parent"], nearest["sha256"]);
    assert!(lab.metrics("run")[0]["window"].as_u64().unwrap() <= 100);

    lab.ok("train smoke --out a --generations 3 --set selfplay.games=4 --set selfplay.games_growth=2");
    assert!(lab.ok("train --from a --out b --print-config").contains("the first generation has 10 games"));
}

#[test]
fn a_run_is_timed_on_the_cores_that_are_there() {
    let lab = Lab::new();
    let cores = std::thread::available_parallelism().unwrap().get().min(2);
    let scaling = lab.json(&format!("bench smoke --cores 1,{cores} --generations 4"));
    let runs = &scaling["measurements"];
    assert!(scaling["generations"] == 4 && runs[0]["speed_up"] == 1.0 && runs[1]["cores"] == cores, "{scaling}");
    assert!(runs[1]["seconds"].as_f64().unwrap() > 0.0, "{scaling}");
    lab.refuses("bench smoke --cores 1024", &["1024 cores", "this machine has"]);
    lab.refuses("bench --cores 8 --threads 2", &["--cores", "--threads"]);
    lab.refuses("bench --generations 8", &["--cores"]);
}

#[test]
fn the_stored_and_the_printed_config_repeat_a_run_with_house_rules_and_its_switches_off() {
    let lab = Lab::new();
    lab.write("odd.toml", "base = \"italian\"\nflying_kings = true\n[draws]\nno_progress = 20\n");
    let switches = "--set network.mirrored=false --set network.phases=false --set selfplay.search=classic";
    let command = format!("train smoke --variant odd.toml --generations 2 --seed 4 {switches}");
    lab.ok(&format!("{command} --out run"));
    lab.write("printed.toml", lab.ok(&format!("{command} --print-config")));
    lab.ok("train printed.toml");
    std::fs::remove_file(lab.path("odd.toml")).unwrap();
    lab.ok("train run/config.toml --generations 2 --out copied");
    assert!(lab.exported("runs/odd") == lab.exported("run") && lab.exported("copied") == lab.exported("run"));
    let without = |line: &&str| !["parts", "surroundings", "mirrored"].iter().any(|key| line.starts_with(key));
    lab.write("copied/edited.toml", lab.text("run/config.toml").lines().filter(without).collect::<Vec<_>>().join("\n"));
    let edited = lab.ok("train copied/edited.toml --print-config");
    assert!(edited.contains("mirrored = true") && edited.contains("minimax = 0.468"), "{edited}");
    lab.refuses("train --out run --set network.phases=true", &["network.phases = false, not true"]);
}
