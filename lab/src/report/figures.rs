use std::collections::BTreeSet;

use damzero_train::health::recent;
use damzero_train::{ANCHOR_DEPTH, Metrics, StrengthPoint, Totals};

use super::history::{History, is_one_game, rating_simulations};
use crate::Work;
use crate::charts::{Axis, Guide, LineChart, Point, STYLES, Series};

pub(super) const PICTURE: &str = "progress.svg";

/// Ratings that span this factor of work are shown over its logarithm.
const LOGARITHMIC_SPAN: f64 = 10.0;
/// A range of values with fewer positions than this says too little to be drawn.
const MIN_CALIBRATION_COUNT: u64 = 20;
/// TensorBoard shows any more of a Python model's metrics.
const MOST_OWN_METRICS: usize = 12;

pub(crate) struct Figure {
    /// The stem of its files' names.
    pub(super) name: String,
    pub(super) chart: LineChart,
    pub(super) caption: String,
}

impl Figure {
    pub(crate) fn new(name: &str, chart: LineChart, caption: &str) -> Self {
        Self { name: name.into(), chart, caption: caption.into() }
    }

    /// Its SVG and its CSV, by file name.
    pub(crate) fn files(&self) -> [(String, String); 2] {
        [(format!("{}.svg", self.name), self.chart.svg()), (format!("{}.csv", self.name), self.chart.csv())]
    }
}

pub(super) fn figures(runs: &[History], work: Work) -> Vec<Figure> {
    // Lessons have no figures of self-play.
    let played = |title, y, of: fn(&Metrics) -> Option<f32>| {
        over_work(runs, work, title, y, |line| of(line).filter(|_| !line.is_lesson))
    };
    let from_zero = |label, column| Axis::new(label, column).showing(&[0.0]);
    let percent = |column| from_zero("Share of games (%)", column).in_units_of(0.01);
    let [policy_loss, value_loss] = losses(runs, work);
    let speed = from_zero("Evaluations/s (thousands)", "evaluations_per_s").in_units_of(1e3);
    let mut figures = vec![
        Figure::new(
            "strength",
            strength(runs, work),
            &format!(
                "Elo relative to alphabeta:{ANCHOR_DEPTH}, with {}, and its 95% band, from one fit of each run's \
                 rating games and those of `damzero rate`. Each gain is measured between checkpoints, since a direct match \
                 with the anchor stops showing gains far above it. A hollow point rests on perfect scores only: the truth \
                 may be any distance further from zero.",
                rating_effort(runs).unwrap_or("each run's own rating.simulations".into())
            ),
        ),
        Figure::new(
            "calibration",
            calibration(runs),
            "How the games of the newest generations ended, for ten ranges of the network's value. A win is 1 and a \
             loss −1. A curve that is flatter than the diagonal means overconfidence.",
        ),
        Figure::new(
            "policy-loss",
            policy_loss,
            "How far the network's choice of moves is from the search's. Fresh positions are the newest, before any \
             training on them.",
        ),
        Figure::new(
            "value-loss",
            value_loss,
            "How well the network foresees win, draw and loss. Its targets change as play improves, so a level loss \
             is no stall.",
        ),
        Figure::new(
            "policy-entropy",
            played("Policy entropy", from_zero("Entropy (nats)", "policy_entropy"), |line| Some(line.policy_entropy)),
            "The entropy of the search's targets. Near zero, self-play has stopped trying other moves.",
        ),
        Figure::new(
            "draw-rate",
            played("Draw rate", percent("draw_rate"), |line| line.draw_rate),
            "Draws among the self-play games that may not stop early. Those have random openings, noise and a short \
             search, so careful play draws more often.",
        ),
        Figure::new(
            "wrong-stops",
            played("Wrong early stops", percent("wrong_stop_rate"), |line| line.wrong_stop_rate),
            "How often those games ended otherwise than an early stop would have ruled. Higher values of \
             selfplay.early_stop_value and early_stop_draw make that rarer, and the games longer.",
        ),
        Figure::new(
            "game-length",
            played("Game length", from_zero("Mean length (plies)", "game_length"), |line| line.game_length),
            "The length of the self-play games that may not stop early.",
        ),
        Figure::new(
            "speed",
            over_work(runs, work, "Self-play speed", speed, |line| Some(line.evaluations_per_s)),
            "Network evaluations for each second of wall time, over all threads. Rating games cause dips.",
        ),
    ];
    let names: BTreeSet<_> =
        runs.iter().flat_map(|history| &history.lines).flat_map(|line| line.model.keys()).collect();
    // The user's own text names no file.
    for (name, number) in names.into_iter().zip(1..=MOST_OWN_METRICS) {
        let chart = over_work(runs, work, name, Axis::new(name, "value"), |line| line.model.get(name).copied());
        figures.push(Figure::new(&format!("model-{number}"), chart, "The mean of what the model's steps returned."));
    }
    figures
}

pub(super) fn progress_svg(runs: &[History], work: Work) -> String {
    strength(runs, work).svg_beside(&losses(runs, work))
}

fn x_axis(runs: &[History], work: Work, is_logarithmic: bool) -> Axis {
    let ends = runs.iter().filter_map(|history| Some(work.of(history.past.added_to(history.lines.last()?.totals))));
    work.axis(ends.fold(0.0, f64::max), is_logarithmic)
}

fn each_run<P: IntoIterator<Item = Point>>(runs: &[History], points: impl Fn(&History) -> P) -> Vec<Series> {
    runs.iter().enumerate().map(|(style, history)| Series::new(&history.label, style, points(history))).collect()
}

fn points(history: &History, work: Work, of: impl Fn(&Metrics) -> Option<f32>) -> Vec<Point> {
    let point = |line: &Metrics, totals, generation| {
        Some(Point { generation, ..Point::new(work.of(totals), of(line)?.into()) })
    };
    let earlier = history.past.lines.iter().map(|line| point(line, line.totals, None));
    let own = history.lines.iter().map(|line| point(line, history.past.added_to(line.totals), Some(line.generation)));
    earlier.chain(own).flatten().collect()
}

fn over_work(runs: &[History], work: Work, title: &str, y: Axis, of: impl Fn(&Metrics) -> Option<f32>) -> LineChart {
    LineChart::new(title, x_axis(runs, work, false), y, each_run(runs, |history| points(history, work, &of)))
}

/// A single run also shows its fresh losses.
fn losses(runs: &[History], work: Work) -> [LineChart; 2] {
    let chart = |title, column, training: fn(&Metrics) -> f32, fresh: fn(&Metrics) -> f32| {
        let mut chart = over_work(runs, work, title, Axis::new("Loss (nats)", column), |line| Some(training(line)));
        if let [only] = runs {
            chart.series[0].label = "training".into();
            let has_data = only.lines.iter().any(|line| line.held_out_value_loss.is_some());
            let label = if has_data { "held-out, then fresh positions" } else { "fresh positions" };
            chart.series.push(Series::new(label, 1, points(only, work, |line| Some(fresh(line)))));
        }
        chart
    };
    [
        chart("Policy loss", "policy_loss", |line| line.policy_loss, |line| line.fresh_policy_loss),
        chart("Value loss", "value_loss", |line| line.value_loss, |line| line.fresh_value_loss),
    ]
}

fn rating_effort(runs: &[History]) -> Option<String> {
    rating_simulations(runs).map(|simulations| format!("{simulations} simulations a move"))
}

fn strength(runs: &[History], work: Work) -> LineChart {
    let point = |rated: &StrengthPoint, totals: Totals| Point {
        interval: Some((rated.rating.low, rated.rating.high)),
        is_unbounded: !rated.rating.bounded,
        ..Point::new(work.of(totals), rated.rating.elo)
    };
    let own = |history: &History, curve: &[StrengthPoint]| {
        let numbered = |rated: &StrengthPoint| Point {
            generation: Some(rated.generation),
            ..point(rated, history.past.added_to(rated.totals))
        };
        curve.iter().map(numbered).collect::<Vec<_>>()
    };
    let mut series = each_run(runs, |history| {
        let earlier = history.past.strength.iter().map(|rated| point(rated, rated.totals));
        earlier.chain(own(history, &history.strength.own)).collect::<Vec<_>>()
    });
    let others = runs.iter().filter_map(|history| Some((history, history.strength.other.as_ref()?)));
    for ((history, (limits, curve)), style) in others.zip(runs.len()..STYLES) {
        series.push(Series::new(format!("{}, rated with {limits}", history.label), style, own(history, curve)));
    }
    let times = || series.iter().flat_map(|series| &series.points).map(|point| point.x);
    let first = times().fold(f64::INFINITY, f64::min);
    let last = times().fold(0.0, f64::max);
    let x = x_axis(runs, work, first > 0.0 && last >= LOGARITHMIC_SPAN * first);
    let rules = is_one_game(runs).then(|| runs[0].run.rules().name().to_owned());
    let effort = rating_effort(runs).filter(|_| runs.iter().any(|history| !history.strength.own.is_empty()));
    let details: Vec<String> = rules.into_iter().chain(effort).collect();
    let title = if details.is_empty() { "Strength".into() } else { format!("Strength: {}", details.join(", ")) };
    let anchor = format!("alphabeta:{ANCHOR_DEPTH}");
    let y = Axis::new(format!("Elo over {anchor}, 95% band"), "elo");
    let mut chart = LineChart::new(title, x, y, series);
    chart.guide = Some(Guide::Zero(anchor));
    chart.if_empty = "No rating games were played yet";
    chart
}

fn calibration(runs: &[History]) -> LineChart {
    let series = each_run(runs, |history| {
        let lately = recent(&history.lines);
        let point = |range: usize| {
            let bins = || lately.iter().filter_map(|line| line.calibration.get(range));
            let count: u64 = bins().map(|bin| bin.count).sum();
            let forecast = bins().map(|bin| f64::from(bin.forecast)).sum::<f64>() / count as f64;
            let result = bins().map(|bin| f64::from(bin.result)).sum::<f64>() / count as f64;
            (count >= MIN_CALIBRATION_COUNT).then_some(Point::new(forecast, result))
        };
        (0..lately.last().map_or(0, |line| line.calibration.len())).filter_map(point).collect::<Vec<_>>()
    });
    let axis = |label, column| Axis::new(label, column).showing(&[-1.0, 1.0]);
    let mut chart =
        LineChart::new("Value calibration", axis("Network's value", "value"), axis("Mean result", "result"), series);
    chart.guide = Some(Guide::Diagonal("perfect calibration".into()));
    chart.if_empty = "Too few games were played to their end";
    chart
}
