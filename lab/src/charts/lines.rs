use damzero_train::csv_text;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::{Frame, X_AXIS_HEIGHT};
use super::canvas::{Area, Drawn, GREY, MARGIN, Pen, TITLE_HEIGHT, picture, px, text_width, write, write_title};
use super::legend::{Key, Legend};
use super::{Axis, Point, Series, csv, csv_number};

const WIDTH: i32 = 440;
/// Without the legend.
const HEIGHT: i32 = 280;
/// The size of each smaller chart beside a main one, without its legend, and the width of that main one.
const SIDE_SIZE: (i32, i32) = (370, 190);
const MAIN_WIDTH: i32 = 490;
/// A series this short, or one with intervals, shows its points.
const MARKED_POINTS: usize = 12;
const BAND_OPACITY: f64 = 0.18;

/// A dashed line to compare with, and its name in the legend.
#[derive(Clone, Debug)]
pub enum Guide {
    Zero(String),
    Diagonal(String),
}

#[derive(Clone, Debug)]
pub struct LineChart {
    /// The line above the plot. Without one, the picture is less high.
    pub title: String,
    x: Axis,
    y: Axis,
    /// The first is drawn on top.
    pub series: Vec<Series>,
    pub guide: Option<Guide>,
    /// What a chart without points says instead.
    pub if_empty: &'static str,
}

impl LineChart {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { title: title.into(), x, y, series, guide: None, if_empty: "No data yet" }
    }

    /// The chart as it is drawn, with long series averaged down.
    pub fn thinned(&self) -> Self {
        Self { series: self.series.iter().map(Series::thinned).collect(), ..self.clone() }
    }

    pub fn svg(&self) -> String {
        let height = HEIGHT - TITLE_HEIGHT + self.title_height() + self.legend(px(WIDTH)).height() / px(1);
        let name = if self.title.is_empty() { &self.y.label } else { &self.title };
        picture(name, (WIDTH, height), |area| self.draw(area))
    }

    /// One picture of this chart, with smaller ones stacked on its right.
    pub fn svg_beside(&self, others: &[Self]) -> String {
        let legend = others.iter().map(|chart| chart.legend(px(SIDE_SIZE.0)).height() / px(1)).max().unwrap_or(0);
        let height = HEIGHT.max(others.len() as i32 * (SIDE_SIZE.1 + legend));
        picture(&self.title, (MAIN_WIDTH + SIDE_SIZE.0, height), |area| {
            let (left, right) = area.split_horizontally(px(MAIN_WIDTH));
            self.draw(&left)?;
            others
                .iter()
                .zip(right.split_evenly((others.len().max(1), 1)))
                .try_for_each(|(chart, area)| chart.draw(&area))
        })
    }

    /// One row for each point. Columns that no point has are left out.
    pub fn csv(&self) -> String {
        let has_generations = self.points().any(|point| point.generation.is_some());
        let has_intervals = self.points().any(|point| point.interval.is_some());
        let is_shown = [true, has_generations, true, true, has_intervals, has_intervals, has_intervals];
        let shown = |row: [String; 7]| row.into_iter().zip(is_shown).filter(|cell| cell.1).map(|cell| cell.0).collect();
        let row = |series: &Series, point: &Point| {
            [
                csv_text(&series.label),
                point.generation.map(|generation| generation.to_string()).unwrap_or_default(),
                csv_number(Some(point.x)),
                csv_number(Some(point.y)),
                csv_number(point.interval.map(|ends| ends.0)),
                csv_number(point.interval.map(|ends| ends.1)),
                (!point.is_unbounded).to_string(),
            ]
        };
        let heading =
            ["series", "generation", self.x.column, self.y.column, "low", "high", "bounded"].map(String::from);
        let rows = self.series.iter().flat_map(|series| series.points.iter().map(|point| row(series, point)));
        csv([heading].into_iter().chain(rows).map(shown))
    }

    fn title_height(&self) -> i32 {
        if self.title.is_empty() { MARGIN } else { TITLE_HEIGHT }
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(|series| &series.points)
    }

    fn legend(&self, width: i32) -> Legend {
        let named = self.series.iter().filter(|series| self.series.len() > 1 && !series.points.is_empty());
        let lines = named.map(|series| (Key::Line(Pen::numbered(series.style)), series.label.as_str()));
        let guide =
            self.guide.iter().map(|(Guide::Zero(label) | Guide::Diagonal(label))| (Key::Line(Pen::GUIDE), &**label));
        let hollow = (Key::Marker(Pen::GUIDE, false), "unbounded: only perfect scores");
        Legend::new(lines.chain(guide).chain(self.points().any(|point| point.is_unbounded).then_some(hollow)), width)
    }

    fn draw(&self, area: &Area<'_>) -> Drawn {
        let width = area.dim_in_pixel().0 as i32;
        let height = area.dim_in_pixel().1 as i32;
        write_title(area, &self.title)?;
        if self.points().next().is_none() {
            let corners = [(px(MARGIN), px(TITLE_HEIGHT)), (width - px(MARGIN), height - px(MARGIN))];
            area.draw(&Rectangle::new(corners, GREY.mix(0.08).filled()))?;
            return write(area, self.if_empty, (width / 2, height / 2), HPos::Center);
        }
        let chart = self.thinned();
        let legend = self.legend(width);
        legend.draw(area, px(self.title_height()))?;
        let top = px(self.title_height()) + legend.height();
        let heights = chart.points().flat_map(|point| point.band().map_or([point.y; 2], Into::into));
        let zero = matches!(self.guide, Some(Guide::Zero(_))).then_some(0.0);
        let y = self.y.scale(heights.chain(zero), ((height - top - px(X_AXIS_HEIGHT)) / px(20)).min(8));
        let x = self.x.scale(chart.points().map(|point| point.x), width / px(55));
        let left = px(MARGIN + 24) + y.ticks.iter().map(|tick| text_width(&tick.1)).fold(px(24), i32::max);
        let frame = Frame::draw(area, (x, &self.x.label), (y, &self.y.label), (left, top))?;

        if let Some(guide) = &self.guide {
            let from = frame.x.low.max(frame.y.low);
            let to = frame.x.high.min(frame.y.high);
            let (left, right) = frame.across;
            let level = frame.at(1.0, 0.0).1;
            let ends = match guide {
                Guide::Zero(_) => vec![(left, level), (right, level)],
                Guide::Diagonal(_) => vec![frame.at(from, from), frame.at(to, to)],
            };
            Pen::GUIDE.line(area, ends)?;
        }
        chart.series.iter().try_for_each(|series| draw_band(area, &frame, series))?;
        // The first series is the main one, and goes on top.
        chart.series.iter().rev().try_for_each(|series| draw_line(area, &frame, series))
    }
}

fn draw_band(area: &Area<'_>, frame: &Frame, series: &Series) -> Drawn {
    let colour = Pen::numbered(series.style).colour;
    for stretch in series.points.split(|point| point.band().is_none()) {
        let ends = |point: &Point| point.band().map(|(low, high)| (frame.at(point.x, low), frame.at(point.x, high)));
        let (mut outline, upper): (Vec<_>, Vec<_>) = stretch.iter().filter_map(ends).unzip();
        outline.extend(upper.into_iter().rev());
        match stretch.len() {
            0 => {}
            1 => area.draw(&PathElement::new(outline, colour.mix(2.0 * BAND_OPACITY).stroke_width(px(3) as u32)))?,
            _ => area.draw(&Polygon::new(outline, colour.mix(BAND_OPACITY)))?,
        }
    }
    Ok(())
}

fn draw_line(area: &Area<'_>, frame: &Frame, series: &Series) -> Drawn {
    let is_marked = series.points.len() <= MARKED_POINTS || series.points.iter().any(|point| point.interval.is_some());
    let pen = Pen { width: if is_marked { 7 } else { 5 }, ..Pen::numbered(series.style) };
    pen.line(area, series.points.iter().map(|point| frame.at(point.x, point.y)).collect())?;
    let mut marked = series.points.iter().filter(|point| is_marked || point.is_unbounded);
    marked.try_for_each(|point| pen.marker(area, frame.at(point.x, point.y), !point.is_unbounded))
}
