//! Published vectors, and simulations with known strengths.

use damzero_arena::{Estimate, Hypothesis, PairCounts, Sprt, difference_interval, mean_interval, share_interval};
use damzero_env::seeded;
use rand::RngExt;

use crate::simulation::{pair_chances, sample};

const USUAL_RATES: [f64; 2] = [0.05, 0.05];

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

/// The first two rows are from the tests of fastchess.
#[test]
fn elo_matches_the_vectors() {
    for (counts, expected) in [
        ([34, 54, 63, 64, 75], [55.58, 27.65, 57.94, 28.28, 100.0]),
        ([332, 433, 498, 333, 334], [-8.64, 10.33, -9.17, 10.96, 5.05]),
        ([1, 12, 60, 24, 3], [27.85, 24.135, 55.90, 48.15, 98.86]),
    ] {
        let pairs = PairCounts(counts);
        let elo = pairs.elo();
        let normalised = pairs.normalised_elo();
        let found = [
            elo.value.unwrap(),
            elo.margin().unwrap(),
            normalised.value.unwrap(),
            normalised.margin().unwrap(),
            100.0 * pairs.superiority(),
        ];
        found.into_iter().zip(expected).for_each(|(found, expected)| assert_near(found, expected, 0.006));
    }
    assert_eq!(format!("{:.2}", PairCounts([1, 12, 60, 24, 3]).elo()), "+27.85 (+3.85 to +52.12)");
}

/// The first row is from the tests of fastchess.
#[test]
fn llr_matches_the_vectors() {
    use Hypothesis::H0;
    for (counts, elo0, elo1, llr, verdict) in [
        ([223, 9863, 21279, 10037, 246], 0.5, 2.5, -3.07, Some(H0)),
        ([1, 12, 60, 24, 3], 0.0, 20.0, 2.305, None),
        ([0, 0, 50, 0, 0], 0.0, 20.0, -2.953, Some(H0)),
    ] {
        let sprt = Sprt::new([elo0, elo1], USUAL_RATES).unwrap();
        assert_near(sprt.llr(&PairCounts(counts)), llr, 0.01);
        assert_near(sprt.thresholds().1, 2.944, 0.001);
        assert_eq!(sprt.verdict(&PairCounts(counts)), verdict);
    }
}

#[test]
fn results_without_spread_give_bounds() {
    // Clopper and Pearson's bound for 100 wins in 100 games is a score of 0.96378.
    assert_eq!(PairCounts([0, 0, 0, 0, 50]).elo().to_string(), "at least +570.0");
    assert_eq!(PairCounts([50, 0, 0, 0, 0]).elo().to_string(), "at most -570.0");
    assert_eq!(PairCounts([0, 0, 50, 0, 0]).elo().to_string(), "+0.0 (-12.6 to +12.6)");
    assert!(PairCounts([0, 0, 0, 0, 1]).elo().contains(0.0));
    assert_eq!(PairCounts::default().elo(), Estimate::default());
}

#[test]
fn no_counts_give_nan_or_an_empty_interval() {
    let sprt = Sprt::new([-1000.0, 1000.0], USUAL_RATES).unwrap();
    for code in 0..4usize.pow(5) {
        let pairs = PairCounts(std::array::from_fn(|class| [0, 1, 3, 100_000][code >> (2 * class) & 3]));
        for estimate in [pairs.elo(), pairs.normalised_elo()] {
            let parts: Vec<f64> = [estimate.low, estimate.value, estimate.high].into_iter().flatten().collect();
            assert!(parts.iter().all(|part| part.is_finite()) && parts.is_sorted_by(|a, b| a < b), "{pairs:?}");
        }
        assert_near(pairs.superiority() + pairs.reversed().superiority(), 1.0, 1e-9);
        let llr = sprt.llr(&pairs);
        assert!(llr.is_finite(), "{pairs:?}");
        assert!((pairs.score() - 0.5).abs() < 0.2 || (llr > 0.0) == (pairs.score() > 0.5), "{pairs:?} {llr}");
    }
}

#[test]
fn intervals_cover_the_truth() {
    // With only a handful of decisive games, an honest interval has to err on the wide side.
    for (pairs, elo, draws, bias, most) in [
        (200, 30.0, 0.3, 0.0, 0.965),
        (200, 10.0, 0.9, 0.0, 0.965),
        (100, 50.0, 0.5, 0.7, 0.965),
        (100, 300.0, 0.5, 0.0, 0.965),
        (30, 0.0, 0.6, 0.2, 0.965),
        (10, 60.0, 0.3, 0.0, 0.975),
        (4, 0.0, 0.3, 0.0, 1.0),
        (10, 20.0, 0.9, 0.0, 1.0),
        (50, 8.0, 0.98, 0.0, 1.0),
        (25, 600.0, 0.5, 0.0, 1.0),
    ] {
        let chances = pair_chances(elo, draws, bias);
        let mut random = seeded(&[pairs]);
        let covered = (0..4000).filter(|_| sample(&chances, pairs, &mut random).elo().contains(elo)).count();
        let coverage = covered as f64 / 4000.0;
        println!("{pairs} pairs at {elo} Elo, draws {draws}: {coverage}");
        assert!((0.925..=most).contains(&coverage));
    }
}

#[test]
fn sprt_errs_at_its_stated_rates() {
    let even = pair_chances(0.0, 0.6, 0.3);
    let ahead = pair_chances(40.0, 0.6, 0.3);
    let runs = 1000;
    for rates in [USUAL_RATES, [0.2, 0.1]] {
        let sprt = Sprt::new([0.0, 40.0], rates).unwrap();
        for (chances, wrong, rate) in [(even, Hypothesis::H1, rates[0]), (ahead, Hypothesis::H0, rates[1])] {
            let mut random = seeded(&[runs]);
            let errs = |_: &u64| {
                let mut pairs = PairCounts::default();
                let step = |()| {
                    pairs += sample(&chances, 1, &mut random);
                    sprt.verdict(&pairs)
                };
                std::iter::repeat(()).find_map(step) == Some(wrong)
            };
            let found = (0..runs).filter(errs).count() as f64 / runs as f64;
            println!("{sprt:?} wrongly accepts {wrong:?}: {found}");
            // Overshooting a threshold makes a test a little safer than stated.
            assert_near(found, 0.9 * rate, 3.0 * (rate * (1.0 - rate) / runs as f64).sqrt());
        }
    }
}

#[test]
fn impossible_tests_are_refused() {
    for (elo0, elo1) in [(5.0, 5.0), (10.0, 0.0), (f64::NAN, 1.0), (0.0, f64::INFINITY)] {
        assert!(Sprt::new([elo0, elo1], USUAL_RATES).is_err());
    }
    assert!(Sprt::new([0.0, 5.0], [0.0, 0.05]).is_err());
}

#[test]
fn means_use_students_t() {
    for (count, table) in [(2, 12.706), (3, 4.303), (4, 3.182), (5, 2.776), (10, 2.262), (31, 2.042), (121, 1.980)] {
        // One 1 among zeros has a standard error of 1 / count.
        let samples: Vec<f64> = (0..count).map(|index| f64::from(index == 0)).collect();
        assert_near(mean_interval(&samples).margin().unwrap() * f64::from(count), table, 0.001);
    }
    assert_eq!(mean_interval(&[]), Estimate::default());
    assert_eq!(mean_interval(&[3.0, 3.0]), Estimate { value: Some(3.0), low: None, high: None });
    let mut random = seeded(&[]);
    let mut bell = || (0..12).map(|_| random.random::<f64>()).sum::<f64>();
    let covered = (0..4000).filter(|_| mean_interval(&[bell(), bell(), bell()]).contains(6.0)).count();
    assert_near(covered as f64 / 4000.0, 0.95, 0.012);
}

#[test]
fn differences_of_means_follow_welch_and_cover_the_truth() {
    let margin = |estimate: Estimate| estimate.margin().unwrap();
    // Equal spreads and sizes give the pooled degrees of freedom, here 4. A constant baseline gives those of the rest.
    assert_near(margin(difference_interval(&[4.0, 5.0, 6.0], &[1.0, 2.0, 3.0])), 2.776 * (2.0f64 / 3.0).sqrt(), 0.001);
    assert_near(margin(difference_interval(&[4.0, 5.0, 6.0], &[1.0, 1.0])), 4.303 / 3f64.sqrt(), 0.001);
    assert_eq!(difference_interval(&[5.0], &[1.0, 3.0]), Estimate { value: Some(3.0), low: None, high: None });
    let mut random = seeded(&[]);
    let mut bells = |spread: f64| [(); 4].map(|()| spread * (0..12).map(|_| random.random::<f64>() - 0.5).sum::<f64>());
    let covered = (0..4000).filter(|_| difference_interval(&bells(1.0), &bells(3.0)).contains(0.0)).count();
    assert_near(covered as f64 / 4000.0, 0.95, 0.015);
}

/// Each end is the chance from which the observed share lies 1.96 standard errors away.
#[test]
fn shares_have_wilsons_interval() {
    let Estimate { value: Some(share), low: Some(low), high: Some(high) } = share_interval(81, 263) else { panic!() };
    for (end, errors) in [(low, 1.96), (high, -1.96)] {
        assert_near((share - end) / (end * (1.0 - end) / 263.0).sqrt(), errors, 0.001);
    }
    let perfect = share_interval(20, 20);
    assert!(perfect.contains(1.0) && perfect.contains(0.84) && !perfect.contains(0.83));
    assert_eq!(share_interval(0, 0), Estimate::default());
}
