//! `experiment`: results, resuming, extending and refusals.

use serde_json::{Value, json};

use crate::support::{Lab, kill, number};

const SMALL: &str = r#"
variant = "english"
preset = "smoke"
seeds = [1, 2]
budget.evaluations = 40_000
rating = { simulations = 4, games = 4 }
settings.selfplay.games = 16

[grid]
"network.width" = [64, 32]
"#;

fn arms(result: &Value) -> &[Value] {
    result["arms"].as_array().unwrap()
}

fn runs(result: &Value) -> impl Iterator<Item = &Value> {
    arms(result).iter().flat_map(|arm| arm["runs"].as_array().unwrap())
}

/// What no clock can change.
pub fn timeless(result: &Value) -> Vec<Value> {
    runs(result).map(|run| json!([run["path"], run["generation"], run["evaluations"], run["elo"]])).collect()
}

#[test]
fn an_arm_that_cannot_learn_is_found_worse_in_every_file() {
    let lab = Lab::new();
    let named = "[[arms]]\nname = 'usual'\n[[arms]]\nname = '=<b>|frozen'\nlearner.learning_rate = 1e-9";
    let head =
        "variant = 'english'\npreset = 'smoke'\nbudget.evaluations = 350_000\nrating = { simulations = 8, games = 16 }";
    lab.write("e.toml", format!("{head}\n{named}"));
    let result = lab.json("experiment e.toml");
    let [usual, frozen] = arms(&result) else { panic!("{result}") };
    assert!(usual["difference"].is_null() && number(&frozen["difference"]["value"]) < -50.0, "{result}");
    let elo = |run: &Value| number(&run["elo"]);
    let samples: Vec<f64> = frozen["runs"].as_array().unwrap().iter().map(elo).collect();
    let of_seeds = damzero_arena::mean_interval(&samples);
    assert!((number(&frozen["elo"]["value"]) - of_seeds.value.unwrap()).abs() < 1e-6);
    assert!(number(&frozen["elo"]["low"]) < of_seeds.low.unwrap(), "the anchor's error is missing");
    // Five other runs and the anchor.
    assert!(runs(&result).all(|run| run["games"] == 6 * 16 && run["evaluations"].as_u64().unwrap() >= 350_000));
    assert!(!lab.text("runs/e/runs/usual/seed-3/metrics.jsonl").contains("rating_matches"));

    assert_eq!(lab.text("runs/e/result.json").parse::<Value>().unwrap(), result);
    let table = lab.read("runs/e/result.csv");
    let rows: Vec<_> = csv::Reader::from_reader(&table[..]).into_records().map(Result::unwrap).collect();
    assert_eq!((&rows[0][0], &rows[0][5], &rows[1][0]), ("usual", "", "'=<b>|frozen"));
    assert!((rows[1][5].parse::<f64>().unwrap() - number(&frozen["difference"]["value"])).abs() < 0.01);
    assert!(lab.text("runs/e/result.md").contains(r"| =\<b\>\|frozen |"));
    assert!(lab.text("runs/e/result.svg").contains("=&lt;b&gt;|frozen"));
}

#[test]
fn kills_threads_and_growing_in_steps_change_no_result() {
    let lab = Lab::new();
    lab.write("e.toml", SMALL);
    let whole = lab.json("experiment e.toml --out whole --threads 1");
    // The fuller terms keep it from finishing first.
    lab.write("long.toml", SMALL.replace("[1, 2]", "[1]").replace("games = 4 ", "games = 100000 "));
    let child = lab.start_until("experiment long.toml --out killed", "killed/rating-games.log", 2);
    lab.refuses("experiment e.toml --out killed", &["in use"]);
    kill(child);
    std::fs::remove_file(lab.path("killed/rating-games.log")).unwrap();
    assert_eq!(timeless(&lab.json("experiment e.toml --out killed --threads 2")), timeless(&whole));

    lab.write("start.toml", SMALL.replace("[1, 2]", "[1]").replace("[64, 32]", "[64]"));
    assert!(lab.ok("experiment start.toml --out grown").contains("One seed"));
    let first = lab.snapshot("grown/runs/width=64/seed-1");
    assert_eq!(timeless(&lab.json("experiment e.toml --out grown")), timeless(&whole));
    assert!(first == lab.snapshot("grown/runs/width=64/seed-1"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_says_how_to_resume_and_writes_no_result() {
    let lab = Lab::new();
    lab.write("e.toml", SMALL.replace("40_000", "40_000_000_000"));
    let child = lab.start_until("experiment e.toml --out o", "o/runs/width=64/seed-1/metrics.jsonl", 2);
    crate::support::send_signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("same command"));
    assert!(!lab.path("o/result.md").exists() && lab.json("verify o/runs/width=64/seed-1")["faults"] == json!([]));
}

#[test]
fn contradictions_are_refused_but_a_larger_budget_is_not() {
    let lab = Lab::new();
    lab.write("e.toml", SMALL);
    let result = lab.json("experiment e.toml");
    let before = lab.snapshot("runs/e");
    for (old, new, words) in [
        ("games = 16", "games = 17", "selfplay.games = 16, not 17"),
        ("english", "italian", "other rules"),
        ("seeds = [1, 2]", "seeds = [1, 2]\nsettings.network.phases = false", "network.phases = true, not false"),
        ("40_000", "100", "beyond the budget"),
        ("seeds = [1, 2]", "seeds = [3, 1]\nsettings.learner.reuse = 3", "learner.reuse"),
    ] {
        lab.write("e.toml", SMALL.replace(old, new));
        lab.refuses("experiment e.toml", &["e.toml", "width=64", words, "--out"]);
    }
    assert!(before == lab.snapshot("runs/e"));
    lab.ok("report runs/e");
    let names = ["result.json", "result.md", "curves-cpu.svg", "report.html"];
    let earlier = names.map(|name| lab.read(&format!("runs/e/{name}")));
    lab.write("e.toml", SMALL.replace("40_000", "400_000"));
    let longer = lab.json("experiment e.toml");
    assert!(runs(&longer).zip(runs(&result)).all(|(new, old)| new["generation"].as_u64() > old["generation"].as_u64()));
    lab.ok("experiment e.toml");
    assert!(names.map(|name| lab.read(&format!("runs/e/earlier/1/{name}"))) == earlier);
    assert!(["curves-cpu.svg", "report.html", "earlier/2"].iter().all(|name| !lab.path("runs/e").join(name).exists()));
    for run in runs(&result) {
        lab.ok(&format!("info runs/e/{}@{}", run["path"].as_str().unwrap().replace('\\', "/"), run["generation"]));
    }
}

#[test]
fn a_diverged_run_is_named_and_the_rest_are_finished() {
    let lab = Lab::new();
    lab.write("e.toml", SMALL.replace("\"network.width\" = [64, 32]", "learner.learning_rate = [0.006, 1e9, 0.003]"));
    let result = lab.json("experiment e.toml");
    let [_, wild, last] = arms(&result) else { panic!("{result}") };
    assert!(wild["diverged"] == json!([1, 2]) && wild["elo"]["value"].is_null() && runs(&result).count() == 4);
    assert!(last["difference"]["value"].is_number() && result["warnings"][1].to_string().contains("lacks seed 2"));
    assert!(lab.ok("experiment e.toml").contains("(2 of 2 diverged)"));
    lab.ok("report runs/e");
    lab.ok("verify runs/e");
}

#[test]
fn every_run_forks_from_a_bot_and_equals_the_same_training_by_hand() {
    let lab = Lab::after("train smoke --variant russian --out parent --generations 2");
    let rest = "seeds = [5]\nbudget.cpu_time = '50ms'\n\
        rating = { move_time = '0.2ms', games = 2 }\ngrid.learner.reuse = [1, 3]";
    lab.write("e.toml", format!("from = 'parent@1'\n{rest}"));
    let result = lab.json("experiment e.toml");
    assert!(result["variant"] == "russian" && result["budget"] == json!({ "cpu_time": "0.05s" }));
    assert!(runs(&result).all(|run| number(&run["cpu_s"]) >= 0.05));
    let generations = &arms(&result)[1]["runs"][0]["generation"];
    lab.ok(&format!("train --from parent@1 --out same --seed 5 --set learner.reuse=3 --generations {generations}"));
    assert!(lab.exported("same") == lab.exported("runs/e/runs/reuse=3/seed-5"));
    lab.write("e.toml", format!("from = 'parent@2'\n{rest}"));
    lab.refuses("experiment e.toml", &["other starting weights"]);
    lab.write("wide.toml", format!("from = 'parent'\n{rest}\ngrid.network.width = [64, 128]"));
    lab.ok("experiment wide.toml");
    let is_pupil =
        |width| lab.text(&format!("runs/wide/runs/reuse=1-width={width}/seed-5/run.json")).contains("teacher");
    assert!(is_pupil(128) && !is_pupil(64));
}

#[test]
fn arms_have_their_own_parent_or_data_and_the_anchor_is_any_player() {
    let lab = Lab::after("train smoke --variant english --out parent --generations 2 --set storage.keep_rows=true");
    lab.ok("export parent --out rows.csv");
    lab.ok("export parent --out anchor.safetensors");
    let head = "from = 'parent'\npreset = 'smoke'\nseeds = [1, 2]\nbudget.games = 300\n\
        rating = { simulations = 4, games = 8, anchor = 'anchor.safetensors' }";
    let arms =
        "arms = [{ name = 'branch' }, { name = 'new', from = '' }, { name = 'taught', from = '', data = 'rows.csv' }]";
    lab.write("e.toml", format!("{head}\n{arms}"));
    let result = lab.json("experiment e.toml");
    assert!(result["anchor"] == "anchor.safetensors" && result["from"].is_null(), "{result}");
    assert!(runs(&result).all(|run| (300.0..360.0).contains(&number(&run["selfplay_games"]))), "{result}");
    let generation = &result["arms"][2]["runs"][1]["generation"];
    lab.ok("train smoke --variant english --data rows.csv --seed 2 --out taught --generations 99");
    lab.ok(&format!("train --out taught --generations {generation}"));
    assert!(lab.exported("taught") == lab.exported("runs/e/runs/taught/seed-2"));
    assert!(
        ["branch", "new"].map(|arm| lab.path(&format!("runs/e/runs/{arm}/seed-2/parent")).exists()) == [true, false]
    );
    lab.write("other.toml", format!("{head}\n{}", arms.replace(", data = 'rows.csv'", ", learner.reuse = 1")));
    lab.refuses("experiment other.toml --out runs/e", &["taught", "other data"]);

    std::fs::remove_file(lab.path("anchor.safetensors")).unwrap();
    lab.ok("report runs/e");
    let end = &lab.table("runs/e/curves-games.csv").pop().unwrap()["elo"];
    assert!(
        *end == lab.table("runs/e/result.csv")[2]["elo"] && lab.text("runs/e/curves-cpu.svg").contains("over anchor")
    );
}

#[test]
fn rules_are_compared_by_the_games_of_each_bot_against_itself() {
    let lab = Lab::new();
    lab.write("race.toml", "base = 'russian'\ngoal = 'breakthrough'");
    let terms = "preset = 'smoke'\nseeds = [1, 2]\nbudget.generations = 5\nrating = { simulations = 16, games = 30 }";
    lab.write("e.toml", format!("{terms}\ngrid.variant = ['english', 'race.toml']"));
    let result = lab.json("experiment e.toml");
    let [english, race] = arms(&result) else { panic!("{result}") };
    assert!(result["anchor"].is_null() && runs(&result).all(|run| run["elo"].is_null() && run["generation"] == 5));
    assert!(number(&race["statistics"]["draw_rate"]["high"]) > 0.0, "sixty games prove no impossibility");
    assert!(race["statistics"]["draw_rate"]["value"] == 0.0 && race["statistics"]["king_in_men"].is_null());
    assert!(number(&english["statistics"]["king_in_men"]["value"]) > 0.0, "{english}");
    for (arm, first_mover) in [(english, "black_wins"), (race, "white_wins")] {
        let folder = format!("runs/e/games/{}/seed-1", arm["name"].as_str().unwrap());
        let (name, bytes) =
            lab.snapshot(&folder).into_iter().find(|file| file.0.to_str().unwrap().contains("sims-16-")).unwrap();
        let journal = format!("{folder}/{}", name.display());
        let games = lab.json(&format!("eval --out '{journal}'"));
        let [wins, draws, plies] = [first_mover, "draws", "mean_plies"].map(|key| number(&games[key]));
        let found =
            ["first_mover_score", "draw_rate", "mean_plies"].map(|key| number(&arm["runs"][0]["statistics"][key]));
        assert!(
            found.iter().zip([(wins + draws / 2.0) / 30.0, draws / 30.0, plies]).all(|(a, b)| (a - b).abs() < 1e-9)
        );
        assert_eq!(games["distinct_games"], 30);
        lab.write(&journal, &bytes[..bytes.len() / 2]);
    }
    assert_eq!(lab.json("experiment e.toml --threads 1"), result);
    lab.ok("report runs/e");
    assert!(lab.table("runs/e/curves-draws.csv").len() == 6 && !lab.text("runs/e/report.html").contains("Elo"));
}

#[test]
fn arms_are_crossed_with_the_grid_and_the_shipped_files_are_valid() {
    let lab = Lab::new();
    let grid = "selfplay.simulations = [8]\nplay.simulations = [9]\nnetwork.hidden = [[16, 16]]";
    let text = format!("{SMALL}{grid}\n[[arms]]\nname = 'a'\n[[arms]]\nname = 'b'\npreset = 'classic'");
    lab.write("e.toml", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let plan = lab.ok("experiment e.toml --dry-run");
    let last = "  b hidden=[16,16] width=32 play.simulations=9 selfplay.simulations=8\n";
    assert!(plan.starts_with("8 runs of english") && plan.ends_with(last), "{plan}");
    let shipped = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/experiments")).unwrap().flatten();
    for file in shipped.filter(|file| file.file_name().to_string_lossy().ends_with(".toml")) {
        lab.write("e.toml", std::fs::read(file.path()).unwrap());
        assert!(lab.ok("experiment e.toml --dry-run").contains("The arms:"));
    }
    assert!(!lab.path("runs").exists());
}

#[test]
fn a_bad_file_is_refused_before_any_work() {
    let lab = Lab::new();
    let many = format!("{:?}", Vec::from_iter(1..=600));
    let arm = |lines: &str| format!("[[arms]]\n{lines}\n[grid]");
    let cases: &[(&str, &str, &[&str])] = &[
        ("seeds", "seed", &["unknown key `seed`", "`seeds`"]),
        ("network.width", "network.widht", &["`network.width`"]),
        ("selfplay.games", "selfplay.game", &["[settings]", "`selfplay.games`"]),
        ("simulations = 4", "sims = 4", &["rating.sims"]),
        ("simulations = 4", "simulations = 4, move_time = '1s'", &["either"]),
        ("games = 4 ", "games = 0 ", &["rating.games"]),
        ("games = 4 ", "openings = 'absent.fen'", &["absent.fen"]),
        ("english", "englsh", &["english"]),
        ("smoke", "smok", &["`smoke`"]),
        ("[1, 2]", "[]", &["0 seeds"]),
        ("[1, 2]", "3", &["seeds", "list"]),
        ("[1, 2]", "[1, 2, 1]", &["1 twice"]),
        ("[1, 2]", &many, &["1000"]),
        ("[64, 32]", "[]", &["network.width", "list the values"]),
        ("[64, 32]", "64", &["network.width", "list the values"]),
        ("[64, 32]", "[64, 64]", &["same settings"]),
        ("[64, 32]", "[64]\nselfplay.classic.temperature = [1, 2]", &["selfplay.classic has no effect", "search"]),
        ("[64, 32]", "[64]\nselfplay.starts_share = [0.2, 0.8]", &["starts_share has no effect"]),
        ("[64, 32]", "[64]\nlearner.epochs = [1, 2]", &["learner.epochs has no effect"]),
        ("[64, 32]", "[64, 33]", &["width=33", "multiple of 32"]),
        ("[64, 32]", &format!("[64, 32]\nselfplay.games = {many}"), &["1000"]),
        ("[64, 32]", "[64]\nseed = [1, 2]", &["`seed` does not belong"]),
        ("\"network.width\" = [64, 32]", "", &["nothing to compare"]),
        ("budget.evaluations = 40_000", "", &["[budget]"]),
        ("40_000", "40_000\nbudget.cpu_time = '1s'", &["exactly one"]),
        ("40_000", "40_000\nbudget.time = '1s'", &["exactly one"]),
        ("games = 4 ", "anchor = 'randm'", &["rating.anchor", "`random`"]),
        (
            "simulations = 4, games = 4 }",
            "anchor = 'random' }\narms = [{ name = 'a', variant = 'pool' }]",
            &["is for Elo"],
        ),
        ("[64, 32]", "[64]\nvariant = ['pool']", &["rating.simulations", "16"]),
        ("[64, 32]", "[64]\ndata = ['absent.csv']", &["absent.csv"]),
        ("[grid]", "[grid", &["line 9"]),
        ("[grid]", &arm("learner.reuse = 1"), &["no name"]),
        ("[grid]", &arm("name = 'a'\nnetwork.width = 96"), &["set twice"]),
        ("[grid]", &arm("name = 'a b'\n[[arms]]\nname = 'A/B'\nlearner.reuse = 1"), &["too much alike"]),
    ];
    for (old, new, words) in cases {
        lab.write("e.toml", SMALL.replace(old, new));
        lab.refuses("experiment e.toml", &[&["e.toml"], *words].concat());
    }
    lab.write("e.toml", SMALL);
    lab.refuses("experiment e.toml --out .", &["holds files"]);
    lab.refuses("experiment e.toml --out e.toml/x", &["is a file"]);
    assert!(!lab.path("runs").exists());
}

#[test]
fn verify_notices_a_damaged_missing_or_foreign_run() {
    let lab = Lab::new();
    lab.write("e.toml", SMALL);
    lab.ok("experiment e.toml --out e");
    let (name, sound) = lab.snapshot("e/runs/width=64/seed-2/checkpoints").pop_last().unwrap();
    let checkpoint = format!("e/runs/width=64/seed-2/checkpoints/{}", name.display());
    lab.write(&checkpoint, "scribble");
    assert!(lab.outcome("verify e").1["faults"][0].as_str().unwrap().contains("seed-2"));
    lab.write(&checkpoint, sound);

    let swap = |a: &str, b: &str| {
        let [a, b] = [a, b].map(|run| lab.path(&format!("e/runs/{run}")));
        let aside = lab.path("aside");
        [(&a, &aside), (&b, &a), (&aside, &b)].into_iter().for_each(|(from, to)| std::fs::rename(from, to).unwrap());
    };
    let check_swap = |a: &str, b: &str, count: usize| {
        swap(a, b);
        let (code, report, _) = lab.outcome("verify e");
        let foreign = report["faults"].to_string().matches("foreign").count();
        assert_eq!((code, foreign), (Some(2), count), "{report}");
        swap(a, b);
        lab.ok("verify e");
    };
    check_swap("width=64", "width=32", 4);
    std::fs::rename(lab.path("e/runs"), lab.path("gone")).unwrap();
    assert_eq!(lab.outcome("verify e").1["faults"].to_string().matches("is missing").count(), 4);
    std::fs::rename(lab.path("gone"), lab.path("e/runs")).unwrap();
    for has_results in [true, false] {
        if !has_results {
            std::fs::remove_file(lab.path("e/result.json")).unwrap();
        }
        check_swap("width=64/seed-1", "width=64/seed-2", 2);
        check_swap("width=64/seed-1", "width=32/seed-1", 2);
    }
}
