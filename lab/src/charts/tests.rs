use super::*;

fn chart(series: Vec<Series>) -> LineChart {
    LineChart::new("Title", Axis::new("Time (s)", "time_s"), Axis::new("Loss", "loss"), series)
}

fn attribute(svg: &str, element: &str, name: &str) -> Vec<f64> {
    let value =
        |line: &str| line.split_once(&format!(" {name}=\"")).unwrap().1.split('"').next().unwrap().parse().unwrap();
    svg.lines().filter(|line| line.starts_with(element)).map(value).collect()
}

#[test]
fn a_long_series_gives_a_small_picture_and_keeps_its_mean() {
    let points = (0..10_000).map(|index| Point::new(index.into(), (index * 7919 % 100).into()));
    let chart = chart(vec![Series::new("a", 0, points)]);
    assert!(chart.svg().len() < 20_000);
    assert_eq!(chart.csv().lines().count(), 10_001);
    let thinned = &chart.thinned().series[0].points;
    assert_eq!(thinned.len(), MAX_POINTS);
    assert!((thinned.iter().map(|point| point.y).sum::<f64>() / MAX_POINTS as f64 - 49.5).abs() < 1e-9);
}

#[test]
fn labels_stay_text() {
    let labels = ["=1+1", "<b>&\"a\",\n\u{1}"];
    let chart = chart(labels.map(|label| Series::new(label, 0, [Point::new(1.0, -2.5)])).to_vec());
    assert_eq!(chart.csv(), "series,time_s,loss\n'=1+1,1,-2.5\n\"<b>&\"\"a\"\",\n\u{1}\",1,-2.5\n");
    let svg = chart.svg();
    assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains("<b>") && !svg.contains('\u{1}'));
}

#[test]
fn every_range_gets_a_few_distinct_ticks() {
    for (low, high) in [(0.0, 0.0), (5.0, 5.0), (-3.0, 1e-3), (0.8301, 0.8304), (-800.0, 1200.0), (0.0, 3e7)] {
        let scale = Axis::new("", "").scale([low, high, f64::NAN].into_iter(), 6);
        let mut labels: Vec<_> = scale.ticks.iter().map(|tick| &tick.1).collect();
        labels.dedup();
        assert!(scale.low <= low && high < scale.high);
        assert!((2..=7).contains(&labels.len()) && labels.len() == scale.ticks.len(), "{labels:?}");
    }
    let minutes = Axis::new("", "").in_units_of(60.0).logarithmic().scale([30.0, 600.0].into_iter(), 8);
    assert_eq!(minutes.ticks.iter().map(|tick| &tick.1).collect::<Vec<_>>(), ["0.5", "1", "2", "5", "10"]);
}

#[test]
fn a_chart_without_finite_points_says_so() {
    assert!(chart(vec![Series::new("a", 0, [Point::new(1.0, f64::NAN)])]).svg().contains("No data yet"));
}

#[test]
fn an_unbounded_point_is_explained_and_has_no_band() {
    let svg = |is_unbounded| {
        let point = |x| Point { interval: Some((1.0, 3.0)), is_unbounded, ..Point::new(x, 2.0) };
        chart(vec![Series::new("a", 0, [point(1.0), point(2.0)])]).svg()
    };
    assert!(svg(true).contains("unbounded") && !svg(true).contains("<polygon"));
    assert!(!svg(false).contains("unbounded") && svg(false).contains("<polygon"));
}

#[test]
fn rows_show_their_means_and_samples_in_order() {
    let row = |label: &str, value, [low, high]: [Option<f64>; 2], samples| IntervalRow {
        label: label.into(),
        mean: damzero_arena::Estimate { value: Some(value), low, high },
        samples,
    };
    let wide = row("-wide", 20.0, [Some(-107.0), Some(147.0)], vec![10.0, 30.0]);
    let rows = vec![wide, row("narrow", 40.0, [None; 2], vec![40.0])];
    let svg = interval_chart("Width", &[(Axis::new("Elo", "elo"), rows)]);

    // The legend's dot, then each row's samples and mean.
    let x = attribute(&svg, "<circle", "cx");
    let y = attribute(&svg, "<circle", "cy");
    assert!(x[1] < x[3] && (x[1].midpoint(x[2]) - x[3]).abs() <= 1.0 && x[2] < x[4] && x[4] == x[5]);
    assert!(y[3] < y[5]);
}
