//! Charts as SVG, and their data as CSV. They are sized for one column of a paper, and need no fonts to be drawn.
//!
//! A [`LineChart`] draws [`Series`] of [`Point`]s between two [`Axis`] values. An [`interval_chart`] compares means.
//!
//! ```
//! use damzero_lab::charts::{Axis, LineChart, Point, Series};
//!
//! let loss = Series::new("training", 0, [Point::new(1.0, 0.9), Point::new(2.0, 0.5)]);
//! let chart = LineChart::new("Loss", Axis::new("Step", "step"), Axis::new("Loss (nats)", "loss"), vec![loss]);
//! assert!(chart.svg().contains("Loss (nats)"));
//! assert_eq!(chart.csv(), "series,step,loss\ntraining,1,0.9\ntraining,2,0.5\n");
//! ```

mod axis;
mod canvas;
mod cells;
mod intervals;
mod legend;
mod lines;
mod series;
#[cfg(test)]
mod tests;
mod tree;

pub use axis::Axis;
pub use canvas::{STYLES, css_colour};
pub use cells::{csv, csv_number};
pub use intervals::{IntervalRow, interval_chart};
pub use lines::{Guide, LineChart};
pub use series::{MAX_POINTS, Point, Series};
pub use tree::{BoardSquare, TreeChart, TreeNode};
