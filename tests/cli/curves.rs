//! `report` on an experiment.

use damzero_arena::mean_interval;

use crate::support::{Lab, number};

const STUDY: &str = r#"
variant = "english"
preset = "smoke"
seeds = [1, 2, 3]
budget.evaluations = 1_200_000
rating = { simulations = 8, games = 20 }
[[arms]]
name = "50% & <b>_"
[[arms]]
name = "=slow"
learner.learning_rate = 1e-5
"#;

#[test]
fn curves_are_the_means_of_the_seeds_and_are_rated_once() {
    let lab = Lab::new();
    lab.write("study.toml", STUDY);
    lab.refuses("report study.toml", &["no finished experiment"]);
    lab.ok("experiment study.toml");
    let result = lab.read("runs/study/result.json");
    lab.write("runs/study/curves-games.csv", "my notes");
    lab.refuses("report runs/study", &["curves-games.csv", "--force"]);
    assert!(!lab.path("runs/study/curve-games.log").exists());
    lab.ok("report runs/study --force");

    let runs = lab.table("runs/study/curves-runs.csv");
    for (name, column) in [("cpu", "cpu_s"), ("evaluations", "evaluations"), ("games", "games")] {
        let means = lab.table(&format!("runs/study/curves-{name}.csv"));
        for arm in ["50% & <b>_", "'=slow"] {
            let curve: Vec<_> = means.iter().filter(|row| row["series"] == arm).collect();
            let own: Vec<_> = runs.iter().filter(|row| row["arm"] == arm).collect();
            assert!(curve.len() >= 4 && own.len() == 3 * curve.len());
            for (place, point) in curve.iter().enumerate() {
                let of = |column: &str| -> Vec<f64> {
                    own.iter().skip(place).step_by(curve.len()).map(|row| row[column].parse().unwrap()).collect()
                };
                let (x, elo) = (mean_interval(&of(column)), mean_interval(&of("elo")));
                for (key, due) in [(column, x.value), ("elo", elo.value)] {
                    assert!((point[key].parse::<f64>().unwrap() - due.unwrap()).abs() < 0.2, "{key}: {point:?}");
                }
                assert!(point["low"].parse::<f64>().unwrap() < elo.low.unwrap() + 0.2, "{point:?}");
            }
            let table = lab.table("runs/study/result.csv").into_iter().find(|row| row["arm"] == arm).unwrap();
            for (key, in_table) in [("elo", "elo"), ("low", "elo_low"), ("high", "elo_high")] {
                assert_eq!(curve[curve.len() - 1][key], table[in_table]);
            }
        }
        let picture = lab.text(&format!("runs/study/curves-{name}.svg"));
        assert!(picture.contains("50% &amp; &lt;b&gt;_") && picture.contains("<polygon"));
    }
    let elo = |row: usize| lab.table("runs/study/curves-cpu.csv")[row]["elo"].parse::<f64>().unwrap();
    assert!(elo(runs.iter().filter(|row| row["arm"] != "'=slow").count() / 3 - 1) > elo(0) + 100.0);
    let first_losses =
        [1, 2, 3].map(|seed| number(&lab.metrics(&format!("runs/study/runs/=slow/seed-{seed}"))[0]["value_loss"]));
    let drawn =
        lab.table("runs/study/curves-value-loss.csv").into_iter().find(|row| row["series"] == "'=slow").unwrap();
    assert!((3.0 * drawn["value_loss"].parse::<f64>().unwrap() - first_losses.iter().sum::<f64>()).abs() < 1e-5);
    assert!(lab.text("runs/study/result.tex").contains(r"{50\% \& \textless{}b\textgreater{}\_} & $"));
    assert!(!lab.text("runs/study/report.html").contains("<b>"));

    let games = lab.read("runs/study/curve-games.log");
    lab.ok("report study.toml --charts figures --out figures/page.html");
    lab.ok("experiment study.toml");
    assert!(lab.read("runs/study/curve-games.log") == games && lab.read("runs/study/result.json") == result);
    assert!(lab.table("figures/curves-runs.csv") == runs);
    lab.refuses("report runs/study runs/study/runs/=slow/seed-1", &["experiment", "alone"]);
}
