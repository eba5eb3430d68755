//! Draws the README's chart from the CSV that `benches/strength.py curve` writes.
//!
//! `cargo run -p damzero-lab --example strength <runs/strength/curve.csv >docs/strength.svg`

use std::error::Error;
use std::io::stdin;

use damzero_lab::charts::{Axis, Guide, LineChart, Point, Series};

fn main() -> Result<(), Box<dyn Error>> {
    let mut points = Vec::new();
    for row in csv::Reader::from_reader(stdin()).deserialize() {
        let (minutes, elo, low, high) = row?;
        points.push(Point { interval: Some((low, high)), ..Point::new(minutes, elo) });
    }
    let time = Axis::new("Training (CPU minutes)", "minutes").logarithmic();
    let elo = Axis::new("Elo over Scan 2.0", "elo");
    let mut chart = LineChart::new("Strength from random weights", time, elo, vec![Series::new("damzero", 0, points)]);
    chart.guide = Some(Guide::Zero("Scan 2.0, at 0.1 s a move each".into()));
    print!("{}", chart.svg());
    Ok(())
}
