use damzero_env::Random;
use rand::RngExt;

/// Replaces logits by `softmax(logit / temperature)`. Logits that are not numbers give a uniform result.
#[inline]
pub fn softmax(logits: &mut [f32], temperature: f32) {
    let highest = logits.iter().fold(f32::MIN, |highest, &logit| if logit > highest { logit } else { highest });
    let scale = std::f32::consts::LOG2_E / temperature;
    let mut sum = 0.0;
    for logit in logits.iter_mut() {
        *logit = exp2((*logit - highest) * scale);
        sum += *logit;
    }
    if sum.is_finite() {
        let share = 1.0 / sum;
        logits.iter_mut().for_each(|weight| *weight *= share);
    } else {
        logits.fill(1.0 / logits.len() as f32);
    }
}

/// `2^x` for `x <= 0`, to five digits, and never zero. The library call would be a tenth of self-play's time.
#[inline(always)]
fn exp2(x: f32) -> f32 {
    // Adding this rounds to a whole number, which is left in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = if x < -100.0 { -100.0 } else { x };
    let rounded = x + ROUNDER;
    let part = x - (rounded - ROUNDER);
    let power = 1.0 + part * (0.693_124_2 + part * (0.240_226_5 + part * (0.055_906_42 + part * 0.009_666_37)));
    power * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

/// The logarithm of a positive number, to three decimals, and the same on every platform.
#[inline(always)]
#[expect(clippy::approx_constant, reason = "a fitted polynomial, whose coefficient is near 1/pi by chance")]
pub(crate) fn log2(x: f32) -> f32 {
    let exponent = (x.to_bits() >> 23) as i32 - 127;
    let part = f32::from_bits(x.to_bits() & 0x7f_ffff | 0x3f80_0000) - 1.0;
    exponent as f32 + part * (1.438_07 + part * (-0.674_67 + part * (0.318_0 - part * 0.081_4)))
}

pub(crate) fn sample(weights: &[f32], random: &mut Random) -> usize {
    let mut left = random.random::<f32>() * weights.iter().sum::<f32>();
    let drawn = weights.iter().position(|weight| {
        left -= weight;
        left < 0.0
    });
    drawn.unwrap_or_else(|| best_index(weights.iter().copied()))
}

pub(crate) fn best_index(scores: impl Iterator<Item = f32>) -> usize {
    scores.enumerate().fold((0, f32::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best }).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_library_exponential() {
        for step in 0..5000 {
            let x = -0.013 * step as f32;
            assert!((exp2(x) / x.exp2() - 1.0).abs() < 3e-5, "2^{x}");
        }
    }

    #[test]
    fn agrees_with_the_library_logarithm() {
        for x in (-2000..2000).map(|step| 1.007f32.powi(step)) {
            assert!((log2(x) - x.log2()).abs() < 5e-4, "log2({x})");
        }
    }

    #[test]
    fn survives_broken_logits() {
        for mut logits in [[-1000.0; 4], [f32::NAN; 4], [f32::INFINITY; 4], [f32::NEG_INFINITY; 4]] {
            softmax(&mut logits, 1.2);
            assert_eq!(logits, [0.25; 4]);
        }
    }
}
