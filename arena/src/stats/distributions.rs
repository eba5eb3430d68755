use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, SQRT_2};

use super::bisect::bisect;

/// A normal variable lies within this many standard deviations of its mean 95% of the time.
pub(crate) const Z_95: f64 = 1.959_964;

pub(super) fn normal_cdf(deviations: f64) -> f64 {
    libm::erfc(-deviations / SQRT_2) / 2.0
}

/// What takes the place of [`Z_95`] when the variance is estimated with `freedom` degrees of freedom, at least 1.
pub(crate) fn student_95(freedom: u64) -> f64 {
    // The series grows with the degrees of freedom, and past this many the answer moves by less than 0.003.
    let freedom = freedom.clamp(1, 1000);
    let angle = bisect(0.0, FRAC_PI_2, |angle| student_central(freedom, angle) < 0.95);
    (freedom as f64).sqrt() * libm::tan(angle)
}

/// The chance that |t| is below √freedom · tan(angle): Abramowitz and Stegun, 26.7.3 and 26.7.4.
fn student_central(freedom: u64, angle: f64) -> f64 {
    let (sin, cos) = libm::sincos(angle);
    let is_odd = freedom % 2 == 1;
    let mut sum = 0.0;
    let mut term = if is_odd { cos } else { 1.0 };
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    if is_odd { FRAC_2_PI * (angle + sin * sum) } else { sin * sum }
}
