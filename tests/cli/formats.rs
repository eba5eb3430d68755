//! What each format version stored still opens. `tests/formats/README.md` says how the files were made.

use damzero_models::Bot;
use serde_json::json;

use crate::support::Lab;

/// A lab with a copy of the files of one version.
pub fn stored(name: &str) -> Lab {
    let lab = Lab::new();
    lab.copy_folder(&format!("{}/tests/formats/{name}", env!("CARGO_MANIFEST_DIR")), "");
    lab
}

/// Checks that a run is sound, and gains a generation after those that it has. Returns the progress.
fn train_on(lab: &Lab, run: &str, arguments: &str) -> String {
    lab.ok(&format!("verify {run}"));
    let before = lab.timeless_metrics(run);
    let progress = lab.progress(&format!("train {arguments} --out {run} --generations {}", before.len() + 1));
    assert!(progress.contains("Resuming") && !progress.contains("damaged"), "{progress}");
    assert_eq!(lab.timeless_metrics(run).split_last().unwrap().1, before, "{run}");
    progress
}

#[test]
fn a_run_is_read_whole_and_trains_on() {
    let lab = stored("1");
    let info = lab.json("info run");
    assert!(info["variant"] == "house" && info["origin"]["seed"] == 5 && info["origin"]["parent"].is_string());
    lab.ok("info run@best");
    lab.ok("report run --out report.html");
    train_on(&lab, "run", "");
    lab.ok("train run/config.toml --from run/parent.safetensors --out again --generations 1");
}

#[test]
fn a_setting_that_a_run_lacks_stays_off() {
    let resumed = |settings: &str| {
        let lab = stored("1");
        let progress = lab.progress(&format!("train {settings} --out run --generations 3"));
        assert!(!progress.contains("edited"), "{progress}");
        assert_eq!(lab.json("verify run")["faults"], json!([]));
        let config = &lab.json("info run")["origin"]["config"];
        assert!(config["selfplay"]["td_lambda_warmup"] == 0 && config["network"]["mirrored"] == false, "{config}");
        (lab.read("run/checkpoints/000003.safetensors"), progress.contains("learner.gradients is ignored"))
    };
    let (checkpoint, was_warned) = resumed("");
    assert!(!was_warned);
    assert!(resumed("run/config.toml") == (checkpoint.clone(), false));
    assert!(resumed("--set learner.gradients=burn") == (checkpoint.clone(), true));
    // Another storage setting has run.json written again, in today's form.
    assert!(resumed("--set storage.sample_games=1") == (checkpoint, false));

    let lab = stored("1");
    for (settings, conflict) in [
        ("smoke --seed 5 --set network.width=32", "learner.reuse = 2.0, not 1.3"),
        ("--set selfplay.endgame_pieces=3", "selfplay.endgame_pieces = 0, not 3"),
    ] {
        lab.refuses(&format!("train {settings} --out run"), &[conflict, "`damzero train --out run`"]);
    }
    lab.write("run/copy.toml", lab.text("run/config.toml").replace("[network]", "[network]\nsurroundings = true"));
    assert!(lab.ok("train run/copy.toml --print-config").contains("minimax = 0.468"));
    assert!(lab.progress("train run/copy.toml --print-config").contains("[play.tree] is converted"));
    lab.write("run/config.toml", lab.text("run/config.toml").replace("reuse = 2.0", "reuse = 3.0"));
    assert!(lab.progress("train --out run --generations 2").contains("config.toml was edited"));
}

#[test]
fn an_experiment_of_the_first_release_keeps_its_defaults() {
    let lab = stored("king-steps");
    std::fs::create_dir_all(lab.path("study/runs/old")).unwrap();
    std::fs::rename(lab.path("run"), lab.path("study/runs/old/seed-1")).unwrap();
    lab.write("study/damzero.lock", "");
    let study = "variant = 'frysk'\npreset = 'smoke'\nseeds = [1, 2]\nbudget.evaluations = 1\nrating.games = 2\n\
                 settings = { network.width = 32, selfplay.games = 6, selfplay.early_stop_share = 0, \
                              learner.learning_rate = 0.003 }\n\
                 arms = [{ name = 'old', preset = 'smoke', network.width = 32, selfplay.games = 6 }, \
                         { name = 'new', preset = 'mine.toml', learner.value_weight = 10 }]";
    lab.write("mine.toml", "learner.reuse = 1.3");
    lab.write("study.toml", study);
    // The second call finds every run.json in today's form.
    for _ in 0..2 {
        lab.ok("experiment study.toml --out study");
    }
    let config = |run: &str| lab.json(&format!("info study/runs/{run}"))["origin"]["config"].clone();
    let (old, new) = (config("old/seed-2"), config("new/seed-1"));
    assert!(old["learner"]["reuse"] == 2.0 && old["learner"]["learning_rate"] == 0.003, "{old}");
    assert!(new["learner"]["reuse"] == 1.3 && new["selfplay"] == old["selfplay"], "{new}");
    assert!(old["learner"]["value_weight"] == 8.0 && new["learner"]["value_weight"] == 10.0, "{new}");
    assert_eq!(lab.json("verify study")["faults"], json!([]));
    lab.write("study.toml", study.replace("games = 6", "games = 7"));
    lab.refuses("experiment study.toml --out study", &["selfplay.games = 6, not 7"]);
}

#[test]
fn a_preset_still_fits_the_bots_that_it_fitted() {
    let lab = stored("1");
    let shape = "--set network.width=32 --set 'network.hidden=[16]' --set network.patterns=false";
    for generations in [1, 2] {
        lab.ok(&format!("train default {shape} --from run --out fork --generations {generations}"));
    }
    assert_eq!(lab.json("info fork")["network"], lab.json("info run")["network"]);
}

#[test]
fn a_run_with_counts_of_king_steps_trains_on() {
    let lab = stored("king-steps");
    train_on(&lab, "run", "--variant frysk");
    assert!(!lab.path("run/damaged").exists());
}

#[test]
fn a_run_with_every_setting_stored_trains_on() {
    for lab in ["run-3", "state-2", "state-3", "4"].map(stored) {
        let progress = train_on(&lab, "run", "run/config.toml");
        assert!(!progress.contains("warning"), "{progress}");
    }
}

#[test]
fn a_run_of_a_model_in_python_is_read_here_and_played_only_there() {
    let lab = stored("5");
    assert!(lab.json("verify run")["faults"] == json!([]) && lab.ok("info run").contains("python:Linear"));
    lab.ok("report run --out report.html");
    lab.ok("export run --out rows.csv");
    for line in
        ["train --out run", "eval run random", "analyze --bot run", "train --from run --set network.kind=sparse"]
    {
        lab.refuses(line, &["python:Linear", "Python program"]);
    }
    assert!(!lab.path("runs").exists());
}

#[test]
fn play_takes_the_settings_that_an_older_version_meant() {
    let lab = stored("run-3");
    lab.ok("export run@1 --out old.bot");
    lab.ok("train --out run --generations 2");
    lab.ok("export old.bot,sims=9 --out rewritten.bot");
    for player in ["old.bot", "rewritten.bot", "run"] {
        let tree = &lab.json(&format!("info {player}"))["search"]["tree"];
        assert!(tree["minimax"] == 0.468 && tree["exploration_growth"] == 0.0198, "{player}: {tree}");
    }
}

#[test]
fn the_games_of_an_earlier_search_are_kept_and_do_not_count_for_todays() {
    let lab = stored("1");
    let (journal, store) = (lab.read("match"), lab.read("run/rating-games.log"));
    let line = "eval run,sims=8 run@1,search=alphabeta,nodes=20 --games 4 --out match";
    lab.refuses(line, &["another version", "`damzero eval --out FILE`"]);
    assert!(lab.progress("info run@best").contains("damzero rate run"));
    assert!(lab.ok("info run").contains("by another version's games"));
    let curves = || {
        lab.ok("report run --charts charts");
        lab.text("charts/strength.csv")
    };
    let before = curves();
    assert!(before.contains("sims=24 by another version"), "{before}");
    let ratings = lab.json("rate run --games 4");
    assert!(lab.read("match") == journal && lab.read("run/rating-games.log").starts_with(&store));
    assert_eq!(lab.json("info run@best")["origin"]["generation"], ratings["best"][0]["generation"]);
    assert!(lab.ok("rate run --games 4").contains(" 0 played now") && lab.progress("info run@best").is_empty());
    assert_eq!(lab.json("info run")["run"]["is_best_outdated"], false);
    lab.ok("verify match");
    std::fs::remove_file(lab.path("run/rating-games.log")).unwrap();
    assert_eq!(lab.json("rate run --games 4"), ratings);
    assert!(curves().lines().count() == 3 && !curves().contains("another version"));
}

#[test]
fn a_journal_gives_its_result_without_its_players() {
    let (first, second) = (stored("1"), stored("2"));
    let result = first.json("eval --out match --pdn games.pdn");
    assert!(result["games"] == 4 && result["score"] == 0.875 && result["variant"] == "house", "{result}");
    assert_eq!(first.text("games.pdn").matches("[Round ").count(), 4);
    let result = second.json("eval --out match");
    assert!(result["games"] == 4 && result["adjudicated"] == 3 && result["seconds_per_move"][1].is_number());
    assert_eq!(second.read("match"), include_bytes!("../formats/2/match"));
    first.refuses("eval --out run/rating-games.log", &["not a damzero match journal"]);
    first.refuses("eval --out missing", &["missing"]);
}

#[test]
fn bots_give_the_answers_that_they_gave() {
    for (version, bot, name) in [
        ("1", "run", "sparse.json"),
        ("1", "resnet.safetensors", "resnet.json"),
        ("2", "mirrored.safetensors", "mirrored.json"),
        ("4", "parts.safetensors", "parts.json"),
        ("6", "opposition.safetensors", "opposition.json"),
    ] {
        let lab = stored(version);
        let numbers = |report: &serde_json::Value| -> Vec<f64> {
            let text = report["network"].to_string();
            text.split([':', ',', '[', ']', '}']).filter_map(|word| word.parse().ok()).collect()
        };
        let found = numbers(&lab.json(&format!("analyze W:W18,21-23,K30:B1,5-7,K12 --bot {bot} --sims 1")));
        let recorded = numbers(&lab.text(name).parse().unwrap());
        assert!(recorded.len() > 5 && found.len() == recorded.len(), "{bot}: {found:?}");
        assert!(found.iter().zip(recorded).all(|(found, recorded)| (found - recorded).abs() < 1e-4), "{bot}");
    }
}

#[test]
fn an_experiment_file_and_an_engine_folder_are_accepted() {
    let lab = stored("1");
    assert!(lab.ok("experiment study.toml --dry-run").contains("td_lambda=1"));
    let program = lab.path(&format!("engine/engine{}", std::env::consts::EXE_SUFFIX));
    // By another process, as a file that this one has open for writing cannot be run.
    lab.ok("export run --format engine --out fresh");
    std::fs::rename(lab.path("fresh").join(program.file_name().unwrap()), &program).unwrap();
    std::fs::copy(lab.path("run/checkpoints/000002.safetensors"), lab.path("engine/bot.safetensors")).unwrap();
    let greeting = crate::hub::Client::start(lab.program(&program)).ask("hub", "wait");
    assert!(greeting.iter().any(|line| line.get("name") == Some("level") && line.get("value") == Some("4")));
}

#[test]
fn runs_with_data_starts_a_teacher_or_a_parent_run_train_on() {
    let lab = stored("2");
    for run in ["taught", "pupil", "branch"] {
        train_on(&lab, run, "");
        assert_eq!(lab.metrics(run)[1]["is_lesson"] == true, run != "branch", "{run}");
    }
    lab.ok("export branch/parent --out again.csv");
    assert_eq!(lab.text("again.csv"), lab.text("rows.csv"));
}

#[test]
fn the_rows_of_the_first_version_are_exported_without_their_games() {
    let lab = stored("1");
    lab.ok("export run --out rows.csv");
    let rows = lab.table("rows.csv");
    assert!(rows.len() > 50 && rows.iter().all(|row| row["game"].is_empty() && row["variant"].starts_with("house#")));
    lab.ok("train run/config.toml --data rows.csv --out again --generations 1");
}

#[test]
fn a_bot_keeps_its_calibration_and_its_level() {
    let lab = stored("3");
    let info = lab.json("info rated.safetensors");
    assert!(info["elo"] == -100 && info["variety"] == 0.3 && info["search"]["simulations"] == 20_000, "{info}");
    assert_eq!(info["elo_range"], json!([-958, 290]));
    lab.ok("export rated.safetensors,level=2 --out other.safetensors");
    lab.ok("export other.safetensors,elo=-100 --out again.safetensors");
    let again = lab.json("info again.safetensors");
    assert!(["elo", "elo_range", "variety", "search", "origin"].iter().all(|key| again[key] == info[key]), "{again}");
    lab.ok("export rated.safetensors --out copy.safetensors");
    assert!(lab.read("copy.safetensors") == lab.read("rated.safetensors"));
}

#[test]
fn a_bot_varies_its_openings_unless_it_was_exported_with_a_variety_of_0() {
    for (version, name, variety) in [("6", "steady.safetensors", 0.0), ("4", "parts.safetensors", 0.12)] {
        assert_eq!(Bot::load(stored(version).path(name)).unwrap().settings().varied().variety, Some(variety));
    }
}
