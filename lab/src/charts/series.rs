/// A longer series is drawn as this many means.
pub const MAX_POINTS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// The ends of the interval of `y`.
    pub interval: Option<(f64, f64)>,
    /// The true value may be any amount further from zero. Such a point is hollow, and has no band.
    pub is_unbounded: bool,
    /// A label that only the CSV shows.
    pub generation: Option<u32>,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, interval: None, is_unbounded: false, generation: None }
    }

    pub(super) fn band(&self) -> Option<(f64, f64)> {
        self.interval.filter(|(low, high)| !self.is_unbounded && low.is_finite() && high.is_finite())
    }

    /// It has the generation of the last of them.
    fn mean(points: &[Self]) -> Self {
        let mean =
            |of: fn(&Self) -> Option<f64>| Some(points.iter().map(of).sum::<Option<f64>>()? / points.len() as f64);
        Self {
            x: mean(|point| Some(point.x)).unwrap_or_default(),
            y: mean(|point| Some(point.y)).unwrap_or_default(),
            interval: mean(|point| Some(point.interval?.0)).zip(mean(|point| Some(point.interval?.1))),
            is_unbounded: points.iter().any(|point| point.is_unbounded),
            generation: points.last().and_then(|point| point.generation),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Series {
    pub label: String,
    /// Its colour and dashes, counted from 0.
    pub style: usize,
    /// In the order in which they are joined.
    pub points: Vec<Point>,
}

impl Series {
    /// Points that are not finite are left out.
    pub fn new(label: impl Into<String>, style: usize, points: impl IntoIterator<Item = Point>) -> Self {
        let points = points.into_iter().filter(|point| point.x.is_finite() && point.y.is_finite()).collect();
        Self { label: label.into(), style, points }
    }

    /// At most [`MAX_POINTS`] means of neighbouring points.
    pub(super) fn thinned(&self) -> Self {
        let group = self.points.len().div_ceil(MAX_POINTS).max(1);
        Self::new(&self.label, self.style, self.points.chunks(group).map(Point::mean))
    }
}
