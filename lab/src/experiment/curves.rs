//! Learning curves: the Elo of an experiment's checkpoints, averaged over the seeds of each arm.

use std::path::Path;

use damzero_arena::{Baseline, Entrant, Standings, mean_interval};
use damzero_models::Bot;
use damzero_search::Limits;
use damzero_train::{ANCHOR_DEPTH, Run, Totals, TrainError, csv_text};
use serde::Serialize;

use super::conduct::entrant;
use super::results::{ArmResult, Results};
use crate::Work;
use crate::charts::{Axis, LineChart, Point, STYLES, Series, csv, csv_number};

/// The points of a curve are at least this factor of work apart, and reach back by at most the other.
const SPACING: f64 = 1.6;
const REACH: f64 = 100.0;
/// Neighbouring styles then differ in dashes as well as in colour, which survives a print in grey.
const STYLE_STEP: usize = 8;

/// A checkpoint on a curve.
#[derive(Clone, Debug, Serialize)]
struct Sample {
    arm: String,
    seed: u64,
    generation: u32,
    cpu_s: f64,
    evaluations: u64,
    games: u64,
    elo: f64,
    /// Whether its Elo rests on more than perfect scores.
    bounded: bool,
    /// The points that its curve has after it.
    #[serde(skip)]
    steps_back: usize,
    /// The margin of the error that it shares with the other seeds.
    #[serde(skip)]
    anchor_margin: f64,
}

/// The checkpoints that stand for an experiment's runs. It serialises as a list of them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Curves(Vec<Sample>);

impl Curves {
    /// Chooses checkpoints of the runs in `directory`, and has `rate` put them on one scale. It gets `alphabeta:4` first,
    /// and then the checkpoints from early to late. The experiment's own anchor may be gone by now, and is not needed.
    pub(super) fn rate(
        directory: &Path,
        results: &Results,
        limits: Limits,
        program_version: &'static str,
        rate: impl FnOnce(&[&dyn Entrant]) -> Result<Standings, TrainError>,
    ) -> Result<Self, TrainError> {
        let mut chosen = Vec::new();
        for arm in results.arms.iter().filter(|arm| !arm.runs.is_empty()) {
            chosen.extend(choose(directory, arm)?);
        }
        chosen.sort_by_key(|(sample, _)| (std::cmp::Reverse(sample.steps_back), sample.seed));
        let bots: Vec<_> = chosen.iter().map(|(_, bot)| entrant(bot, limits, program_version)).collect();
        let yardstick = Baseline::AlphaBeta(ANCHOR_DEPTH);
        let mut entrants: Vec<&dyn Entrant> = vec![&yardstick];
        entrants.extend(bots.iter().map(|bot| bot as &dyn Entrant));
        let standings = rate(&entrants)?;
        let mut samples: Vec<Sample> = chosen.into_iter().map(|(sample, _)| sample).collect();
        end_at_the_results(&mut samples, &standings, results.anchor == Some(yardstick.name()));
        samples.sort_by_key(|sample| (results.arms.iter().position(|arm| arm.name == sample.arm), sample.seed));
        Ok(Self(samples))
    }

    fn by_arm(&self) -> impl Iterator<Item = &[Sample]> {
        self.0.chunk_by(|a, b| a.arm == b.arm)
    }

    pub fn short_arms(&self) -> impl Iterator<Item = &String> {
        self.by_arm().filter(|own| own.iter().all(|sample| sample.steps_back < 2)).map(|own| &own[0].arm)
    }

    pub(super) fn chart(&self, work: Work, anchor: &str) -> LineChart {
        let place = |&Sample { cpu_s, evaluations, games, .. }: &Sample| {
            work.of(Totals { cpu_s, evaluations, games, ..Totals::default() })
        };
        let series = |(index, samples): (usize, &[Sample])| {
            let mut own: Vec<&Sample> = samples.iter().collect();
            own.sort_by_key(|sample| std::cmp::Reverse(sample.steps_back));
            let point = |seeds: &[&Sample]| {
                let elo = mean_interval(&seeds.iter().map(|sample| sample.elo).collect::<Vec<_>>());
                let elo = elo.widened(mean(seeds, |sample| sample.anchor_margin));
                let x = mean(seeds, |sample| place(sample));
                let point = Point { interval: elo.low.zip(elo.high), ..Point::new(x, elo.value?) };
                (x > 0.0).then_some(Point { is_unbounded: seeds.iter().any(|sample| !sample.bounded), ..point })
            };
            arm_series(&samples[0].arm, index, own.chunk_by(|a, b| a.steps_back == b.steps_back).filter_map(point))
        };
        let x = work.axis(self.0.iter().map(place).fold(0.0, f64::max), true);
        let elo = Axis::new(format!("Elo over {anchor}"), "elo");
        LineChart::new("", x, elo, self.by_arm().enumerate().map(series).collect())
    }

    pub(super) fn csv(&self) -> String {
        let row = |sample: &Sample| {
            let Sample { seed, generation, evaluations, games, .. } = *sample;
            let counts = [seed, generation.into(), evaluations, games].map(|count| count.to_string());
            let measures = [sample.cpu_s, sample.elo].map(|number| csv_number(Some(number)));
            [csv_text(&sample.arm)]
                .into_iter()
                .chain(counts)
                .chain(measures)
                .chain([sample.bounded.to_string()])
                .collect()
        };
        let heading = "arm seed generation evaluations games cpu_s elo bounded".split(' ').map(String::from).collect();
        csv([heading].into_iter().chain(self.0.iter().map(row)))
    }
}

pub(super) fn mean<T>(items: &[T], of: impl Fn(&T) -> f64) -> f64 {
    items.iter().map(of).sum::<f64>() / items.len() as f64
}

pub(super) fn arm_series(arm: &str, index: usize, points: impl IntoIterator<Item = Point>) -> Series {
    Series::new(arm, index * STYLE_STEP % STYLES, points)
}

/// Rates the samples, which come with the Elo and the margin of their run's result. A run's last checkpoint keeps those.
/// If the standings have the same anchor, an earlier one has its Elo from them, and follows the last as far as their
/// errors go together. Otherwise it keeps its distance from the last.
fn end_at_the_results(samples: &mut [Sample], standings: &Standings, is_same_anchor: bool) {
    let ends: Vec<(usize, Sample)> = (1..).zip(samples.to_vec()).filter(|(_, sample)| sample.steps_back == 0).collect();
    for (last, end) in ends {
        let covariances = standings.covariances(last);
        let gaps = standings.anchored_at(last).expect("the pool has been rated once");
        for (entrant, sample) in (1..).zip(&mut *samples).filter(|(_, it)| it.arm == end.arm && it.seed == end.seed) {
            let (rating, gap) = (standings.ratings[entrant], gaps[entrant]);
            if is_same_anchor {
                let share = (covariances[entrant] / covariances[last]).clamp(0.0, 1.0);
                sample.elo = share * end.elo + (rating.elo - share * standings.ratings[last].elo);
                sample.anchor_margin = share.sqrt() * end.anchor_margin;
                sample.bounded = rating.bounded;
            } else {
                sample.elo = end.elo + gap.elo;
                sample.anchor_margin = end.anchor_margin.hypot(gap.high - gap.elo);
                sample.bounded = gap.bounded;
            }
        }
    }
}

/// Each run's last checkpoint, and earlier generations that all runs of the arm have kept, so that no Elo is
/// interpolated.
fn choose(directory: &Path, arm: &ArmResult) -> Result<Vec<(Sample, Bot)>, TrainError> {
    let mut runs = Vec::new();
    for result in &arm.runs {
        let run = Run::open(directory.join(&result.path))?;
        runs.push((result, run.generations(), run.metrics()?.0, run));
    }
    let totals_at = |generation: Option<u32>| -> Option<Vec<(u32, Totals)>> {
        let totals = runs.iter().map(|(result, kept, lines, _)| {
            let generation = generation.unwrap_or(result.generation);
            let line = lines.iter().find(|line| line.generation == generation && generation <= result.generation)?;
            kept.contains(&generation).then_some((generation, line.totals))
        });
        totals.collect()
    };
    let work = |point: &[(u32, Totals)]| point.iter().map(|run| run.1.evaluations as f64).sum::<f64>();
    let Some(last) = totals_at(None).filter(|last| !last.is_empty()) else {
        let problem =
            format!("lacks the last checkpoint or the metrics of a run of {}: run the experiment again", arm.name);
        return Err(TrainError::bad_file(directory, problem));
    };
    let least = work(&last) / REACH;
    let mut points = vec![last];
    for point in runs[0].1.iter().rev().filter_map(|&generation| totals_at(Some(generation))) {
        if (least..=work(&points[points.len() - 1]) / SPACING).contains(&work(&point)) {
            points.push(point);
        }
    }
    let mut chosen = Vec::new();
    for (steps_back, point) in points.into_iter().enumerate() {
        for ((generation, Totals { cpu_s, evaluations, games, .. }), (result, .., run)) in point.into_iter().zip(&runs)
        {
            let sample = Sample {
                arm: arm.name.clone(),
                seed: result.seed,
                generation,
                cpu_s,
                evaluations,
                games,
                elo: result.elo.unwrap_or_default(),
                bounded: false,
                steps_back,
                anchor_margin: arm.anchor_margin(),
            };
            chosen.push((sample, run.checkpoint(generation)?));
        }
    }
    Ok(chosen)
}
