use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::*;

use super::canvas::{Area, Drawn, GREY, GRID, MARGIN, TEXT_SIZE, font, px};

/// The room under a plot for its ticks and their label.
pub(super) const X_AXIS_HEIGHT: i32 = 40;
/// The share of the data's range that is left free at each end.
const PADDING: f64 = 0.04;

#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) label: String,
    pub(super) column: &'static str,
    unit: f64,
    is_logarithmic: bool,
    shows: &'static [f64],
}

impl Axis {
    /// A linear axis. The label includes the unit, as in `CPU time (minutes)`, and `column` heads its CSV column.
    pub fn new(label: impl Into<String>, column: &'static str) -> Self {
        Self { label: label.into(), column, unit: 1.0, is_logarithmic: false, shows: &[] }
    }

    /// The picture shows values divided by `unit`. The CSV holds them as they are.
    #[must_use]
    pub fn in_units_of(self, unit: f64) -> Self {
        Self { unit, ..self }
    }

    /// Keeps these values in view whatever the data.
    #[must_use]
    pub fn showing(self, shows: &'static [f64]) -> Self {
        Self { shows, ..self }
    }

    /// A logarithmic axis, which needs values above zero.
    #[must_use]
    pub fn logarithmic(self) -> Self {
        Self { is_logarithmic: true, ..self }
    }

    /// A scale that holds `values`, with at most about `ticks` ticks.
    pub(super) fn scale(&self, values: impl Iterator<Item = f64>, ticks: i32) -> Scale {
        let mut scale = Scale { unit: self.unit, is_logarithmic: self.is_logarithmic, ..Scale::default() };
        let places = values.chain(self.shows.iter().copied()).map(|value| scale.place(value));
        let ends = places.filter(|place| place.is_finite()).map(|place| (place, place));
        let (low, high) = ends.reduce(|all, next| (all.0.min(next.0), all.1.max(next.1))).unwrap_or((0.0, 1.0));
        let is_flat = high - low <= 1e-6 * high.abs().max(1.0);
        let padding = if is_flat { 0.1 * high.abs().max(1.0) } else { PADDING * (high - low) };
        let starts_at_zero = low == 0.0 && !self.is_logarithmic;
        scale.low = if starts_at_zero { 0.0 } else { low - padding };
        scale.high = high + padding;
        scale.ticks = if self.is_logarithmic {
            logarithmic_ticks(scale.low, scale.high, ticks)
        } else {
            linear_ticks(scale.low, scale.high, ticks)
        };
        scale
    }
}

fn linear_ticks(low: f64, high: f64, most: i32) -> Vec<(f64, String)> {
    let least_step = (high - low) / f64::from(most.max(3));
    let decade = 10f64.powf(least_step.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|digit| digit * decade).into_iter().find(|&step| step >= least_step);
    let step = step.unwrap_or(10.0 * decade);
    let places = ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|index| index as f64 * step);
    places.map(|place| (place, tick_label(place, step))).collect()
}

fn logarithmic_ticks(low: f64, high: f64, most: i32) -> Vec<(f64, String)> {
    let digits: &[f64] = match high - low {
        ..0.8 => &[1.0, 2.0, 3.0, 4.0, 5.0, 7.0],
        decades if 3.0 * decades <= f64::from(most + 2) => &[1.0, 2.0, 5.0],
        _ => &[1.0],
    };
    let decades = (low.floor() as i32..=high.ceil() as i32).map(|power| 10f64.powi(power));
    let values = decades.flat_map(|decade| digits.iter().map(move |digit| digit * decade));
    values
        .map(|value| (value.log10(), tick_label(value, value)))
        .filter(|tick| (low..=high).contains(&tick.0))
        .collect()
}

fn tick_label(value: f64, step: f64) -> String {
    let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
    format!("{value:.decimals$}").replace('-', "−")
}

/// An axis fitted to its data. A place is a value in the axis's unit, or the logarithm of that.
#[derive(Clone, Default)]
pub(super) struct Scale {
    unit: f64,
    is_logarithmic: bool,
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) ticks: Vec<(f64, String)>,
}

impl Scale {
    /// A scale without ticks that has room for this many rows, the first at the top.
    pub(super) fn rows(count: usize) -> Self {
        Self { unit: 1.0, low: count.max(1) as f64 - 0.5, high: -0.5, ..Self::default() }
    }

    fn place(&self, value: f64) -> f64 {
        if self.is_logarithmic { (value / self.unit).log10() } else { value / self.unit }
    }

    fn label(&self, place: f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == place).map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, (from, to): (i32, i32)) -> i32 {
        from + (((place - self.low) / (self.high - self.low)).clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.iter().map(|tick| tick.0).collect() }
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}

/// Where the values of two scales lie in an area.
pub(super) struct Frame {
    pub(super) x: Scale,
    pub(super) y: Scale,
    pub(super) across: (i32, i32),
    up: (i32, i32),
}

impl Frame {
    /// Draws the grid, the axes and their labels, with `left` and `top` units kept free of the plot.
    pub(super) fn draw(area: &Area<'_>, x: (Scale, &str), y: (Scale, &str), (left, top): (i32, i32)) -> Drawn<Self> {
        let mut chart = ChartBuilder::on(area)
            .margin(px(MARGIN))
            .margin_top(top)
            .margin_right(px(2 * MARGIN))
            .x_label_area_size(px(X_AXIS_HEIGHT))
            .y_label_area_size(left - px(MARGIN))
            .build_cartesian_2d(x.0.clone(), y.0.clone())?;
        chart
            .configure_mesh()
            .bold_line_style(GRID.stroke_width(3))
            .axis_style(GREY.stroke_width(4))
            .set_all_tick_mark_size(px(3))
            .label_style(font(TEXT_SIZE - 1))
            .axis_desc_style(font(TEXT_SIZE))
            .x_label_formatter(&|&place| x.0.label(place))
            .y_label_formatter(&|&place| y.0.label(place))
            .x_desc(x.1)
            .y_desc(y.1)
            .draw()?;
        let (columns, rows) = chart.plotting_area().get_pixel_range();
        let (left, top) = area.get_base_pixel();
        let across = (columns.start - left, columns.end - 1 - left);
        let up = (rows.end - 1 - top, rows.start - top);
        Ok(Self { x: x.0, y: y.0, across, up })
    }

    pub(super) fn at(&self, x: f64, y: f64) -> (i32, i32) {
        (self.x.map(&self.x.place(x), self.across), self.y.map(&self.y.place(y), self.up))
    }
}
