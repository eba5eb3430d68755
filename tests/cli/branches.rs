use crate::support::{Lab, number};

fn lab_with_parent(generations: u32) -> Lab {
    let window = "--set learner.window_share=0.8 --set rating.share=0.5";
    Lab::after(&format!("train smoke --variant english --out parent --generations {generations} {window}"))
}

#[test]
fn a_branch_keeps_the_optimiser_and_the_window() {
    let lab = lab_with_parent(12);
    let branch = "train --from parent --set learner.reuse=1";
    assert!(lab.progress(&format!("{branch} --out whole --generations 3")).contains("keeps its parent's optimiser"));
    let (before, own) = (lab.timeless_metrics("parent").pop().unwrap(), lab.timeless_metrics("whole"));
    assert!(
        number(&own[0]["window"]) > number(&before["window"]) && number(&own[0]["steps"]) < number(&before["steps"])
    );
    assert!(number(&own[0]["learning_rate"]) < number(&before["learning_rate"]));
    let steps = |run: &str| lab.json(&format!("info {run}"))["origin"]["experience"]["steps"].as_f64().unwrap();
    assert_eq!(steps("whole"), steps("parent") + number(&own[2]["steps"]));
    assert!(lab.text("whole/run.json").contains(&format!("\"optimiser_steps\":{}", before["steps"])));

    lab.ok(&format!("{branch} --out cut --generations 1"));
    assert!(lab.progress("train --from parent@9 --out older --generations 1").contains("start afresh"));
    assert!(number(&lab.timeless_metrics("older")[0]["window"]) < number(&before["window"]) / 2.0);
    std::fs::remove_dir_all(lab.path("parent")).unwrap();
    lab.ok("train --from cut --out grandchild --generations 1");
    lab.ok("train --out cut --generations 3");
    lab.ok("train whole/config.toml --from whole/parent --out again --generations 3");
    assert!(lab.exported("cut") == lab.exported("whole") && lab.exported("again") == lab.exported("whole"));

    std::fs::remove_dir_all(lab.path("cut")).unwrap();
    lab.ok("train --out grandchild --generations 2");
    assert!(number(&lab.timeless_metrics("grandchild")[1]["window"]) > number(&before["window"]));
    for run in ["whole", "older", "grandchild"] {
        assert_eq!(lab.json(&format!("verify {run}"))["faults"], serde_json::json!([]));
    }
}

#[test]
fn a_command_resumes_after_its_parent_has_trained_on_or_gone() {
    let lab = Lab::new();
    lab.write("mine.fen", "W:W21,22,23:B9,10,11\n");
    lab.ok("train smoke --variant english --out parent --generations 2 --set selfplay.starts=mine.fen");
    lab.ok("train smoke --variant english --out other --generations 3 --seed 2");
    let terms = "budget.evaluations = 1\nrating = { games = 2, simulations = 2 }\ngrid.learner.reuse = [1, 2]";
    let study = |seeds: &str| {
        lab.write("e.toml", format!("from = 'parent'\nseeds = {seeds}\n{terms}"));
        lab.json("experiment e.toml")["from"].clone()
    };
    let (branch, first) = ("train smoke --from parent --out", study("[1]"));
    lab.ok(&format!("{branch} whole --generations 3"));
    lab.ok(&format!("{branch} cut --generations 1"));

    lab.ok("train --out parent --generations 3");
    assert!(lab.progress(&format!("{branch} cut --generations 2")).contains("parent has trained on"));
    assert_eq!(study("[1, 2]"), first);
    for name in ["parent@3", "other"] {
        lab.refuses(&format!("train --from {name} --out cut"), &["other starting weights"]);
    }

    std::fs::remove_dir_all(lab.path("parent")).unwrap();
    lab.ok(&format!("{branch} cut --generations 3"));
    assert!(lab.exported("cut") == lab.exported("whole"));
    assert_eq!(study("[1, 2, 3]"), first);
    assert!(lab.path("runs/e/runs/reuse=2/seed-3/parent/state/000002.safetensors").exists());
    lab.refuses(&format!("{branch} new"), &["parent"]);
}

#[test]
fn the_curves_of_a_branch_join_those_of_its_parent() {
    let lab = lab_with_parent(12);
    lab.ok("train --from parent@10 --out branch --generations 2");
    lab.ok("train --from branch --out twig --generations 1");
    lab.ok("report parent twig --charts charts");
    let curve = |file: &str, run: &str| -> Vec<(f64, String)> {
        let rows = lab.table(&format!("charts/{file}.csv")).into_iter().filter(|row| row["series"] == run);
        rows.map(|row| (row["cpu_s"].parse().unwrap(), row.get("value_loss").cloned().unwrap_or_default())).collect()
    };
    let (parent, twig) = (curve("value-loss", "parent"), curve("value-loss", "twig"));
    assert!(twig.len() == 13 && twig[..10] == parent[..10] && twig.is_sorted_by(|a, b| a.0 < b.0));
    assert_eq!(curve("strength", "twig")[0], curve("strength", "parent")[0]);

    // Far above the anchor, only its games with the bot that it began with tie a branch to the scale.
    lab.ok("train smoke --variant english --from builtin --out strong --generations 2");
    lab.ok("train --from strong --out stronger --generations 2 --set rating.share=1");
    let rated = lab.metrics("stronger").into_iter().rfind(|line| line["elo"].is_object()).unwrap();
    assert!(!rated["rating_matches"].to_string().contains("alphabeta"), "{rated}");
    assert_eq!(lab.json("info stronger")["run"]["rated"]["elo"], rated["elo"]);
}

#[test]
fn generation_zero_is_what_a_run_began_with() {
    let lab = lab_with_parent(6);
    lab.ok("train --from parent --variant russian --out tuned --generations 2");
    lab.ok("train --from parent --out same --generations 1");
    let answer = |bot: &str| lab.json(&format!("analyze --sims 1 --bot {bot}"))["network"].clone();
    assert!(answer("same@0") == answer("parent") && answer("same") != answer("parent"));
    assert_eq!(lab.json("eval tuned tuned@0 --games 4 --sims 4")["variant"], "russian");
    let ratings = lab.json("rate tuned tuned@0 --games 4");
    assert_eq!(ratings["players"].as_array().unwrap().last().unwrap()["generation"], 0);
    assert_eq!(lab.outcome("verify tuned").0, Some(0));
    lab.refuses("info parent@0", &["no generation 0"]);
}

#[test]
fn a_network_of_another_shape_learns_from_a_teacher() {
    let lab = lab_with_parent(20);
    let grow = "train --from parent --set network.width=256 --set rating.share=0 --set learner.epochs=4";
    let progress = lab.progress(&format!("{grow} --out cut --generations 3"));
    let lessons: usize =
        progress.split("it teaches the first ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    lab.ok(&format!("{grow} --out pupil --generations {} --threads 1", lessons + 2));
    assert_eq!(lab.json("info pupil")["network"]["width"], 256);
    assert!(lab.json(&format!("eval pupil@{lessons} parent --sims 16 --games 200"))["score"].as_f64().unwrap() > 0.4);
    let lines = lab.timeless_metrics("pupil");
    assert!(lines[lessons - 1]["is_lesson"] == true && lines[lessons]["is_lesson"].is_null());
    assert_eq!(lines[7]["simulations_per_move"], lab.timeless_metrics("parent")[19]["simulations_per_move"]);

    let tower = "--set network.width=8 --set network.blocks=1 --set learner.epochs=0.2";
    lab.ok(&format!("train resnet --from parent --out tower --generations 4 {tower}"));
    assert_eq!(lab.json("info tower")["network"]["kind"], "resnet");
    lab.ok("export parent --out rows.csv");
    lab.refuses(&format!("{grow} --data rows.csv --out both"), &["teacher and data"]);

    std::fs::remove_dir_all(lab.path("parent")).unwrap();
    lab.ok(&format!("train --out cut --generations {}", lessons + 2));
    assert!(lab.exported("cut") == lab.exported("pupil"));
}

#[test]
fn added_switches_that_start_at_zero_need_no_lessons() {
    let switches =
        |on: bool| ["parts", "surroundings", "opposition"].map(|key| format!("--set network.{key}={on}")).join(" ");
    let lab = Lab::after(&format!("train smoke --variant english --out plain --generations 20 {}", switches(false)));
    lab.ok(&format!("train --from plain --out grown --generations 1 {}", switches(true)));
    assert!(lab.metrics("grown")[0]["is_lesson"].is_null() && lab.json("info grown")["network"]["parts"] == true);
    assert!(number(&lab.json("eval grown plain --sims 16 --games 200")["score"]) > 0.4);
    lab.ok(&format!("train --from grown --out cut --generations 1 {}", switches(false)));
    assert_eq!(lab.metrics("cut")[0]["is_lesson"], true);
}

#[test]
fn the_exam_follows_learning_and_changes_no_weight() {
    let lab = Lab::after("train smoke --variant english --out plain --generations 12");
    lab.ok("train smoke --variant english --out run --generations 12 --set rating.exam=true");
    lab.ok("train smoke --variant english --out slow --generations 12 --set rating.exam=true --set learner.learning_rate=1e-5");
    let (run, slow) = (lab.timeless_metrics("run"), lab.timeless_metrics("slow"));
    let [first, last, slow] = [&run[0], &run[11], &slow[11]].map(|line| number(&line["exam_error"]));
    assert!(0.0 < last && last < first - 0.2 && last < slow - 0.2, "{first}, {last}, {slow}");
    assert!(lab.exported("run") == lab.exported("plain"));
}

#[test]
fn divergence_and_a_dead_network_are_told_before_the_run_ends() {
    for (flags, warning, later) in [
        ("--generations 8 --set learner.learning_rate=1", "Training is diverging", "generation 2:"),
        ("--generations 30 --set learner.learning_rate=2 --set rating.share=0", "has stalled", "generation 30:"),
    ] {
        let progress = Lab::new().progress(&format!("train smoke {flags}"));
        assert!(progress.find(warning).expect(&progress) < progress.find(later).unwrap(), "{progress}");
    }
}
