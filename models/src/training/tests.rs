//! What the learner of every family must do.

use damzero_env::RULE_SETS;
use damzero_search::{Evaluator, Request};

use super::cases::{Case, STEP};
use crate::{Gradients, Learner, Losses, Network, StepSettings};

/// AdamW as Loshchilov and Hutter state it. A step's gradient is read from the first moment of a twin that starts from
/// the same weights with no history, and the other tests hold that moment to burn's gradient.
#[test]
fn each_step_is_adamw_with_its_momentum_and_weight_decay() {
    let settings = StepSettings { weight_decay: 2.0, ..STEP };
    for case in [Case::new(1, 60), Case::new(4, 60), Case::resnet(1, 12)] {
        let samples = case.samples();
        let mut learner = case.learner();
        for (step, batch) in (1..).zip(samples.chunks(samples.len() / 3)) {
            let before = learner.state();
            let part = |name: &str| format!("weights/{name}");
            let weights = case.weights.keys().map(|name| (name.clone(), before[&part(name)].clone())).collect();
            let mut twin = Learner::new(&case.rules, &case.architecture, weights).unwrap();
            twin.step(batch, &settings);
            learner.step(batch, &settings);
            let (twin, after) = (twin.state(), learner.state());
            for name in case.weights.keys() {
                let [old, new] = [&before, &after]
                    .map(|state| ["weights", "mean", "square"].map(|part| &state[&format!("{part}/{name}")].values));
                let gradients = twin[&format!("mean/{name}")].values.iter().map(|&mean| 10.0 * f64::from(mean));
                let paces = [("value.", 0.5), ("moves", 1.3), ("gains", 2.0)];
                let pace = paces.iter().find(|pace| case.architecture.mirrored && name.starts_with(pace.0));
                let rate = 0.003 * pace.map_or(1.0, |pace| pace.1);
                let mut checked = 0;
                // A row of a table that the batch did not use takes no step.
                for (at, gradient) in gradients.enumerate().filter(|(_, gradient)| gradient.abs() > 1e-6) {
                    let [weight, mean, square] = old.map(|values| f64::from(values[at]));
                    let mean = 0.9 * mean + 0.1 * gradient;
                    let square = 0.999 * square + 0.001 * gradient * gradient;
                    let change =
                        mean / (1.0 - 0.9f64.powi(step)) / ((square / (1.0 - 0.999f64.powi(step))).sqrt() + 1e-6);
                    let expected = [weight - rate * (change + 2.0 * weight), mean, square];
                    let tolerances = [2e-6, 1e-5 * gradient.abs() + 1e-5 * mean.abs(), 1e-4 * square];
                    for ((found, expected), tolerance) in new.iter().zip(expected).zip(tolerances) {
                        let error = (f64::from(found[at]) - expected).abs();
                        assert!(error < tolerance, "step {step} of {name}: {} is not {expected}", found[at]);
                    }
                    checked += 1;
                }
                assert!(checked > 0, "{name} has no gradient");
            }
        }
    }
}

#[test]
fn the_order_of_a_steps_tasks_changes_no_byte() {
    for case in [Case::new(0, 300), Case::resnet(1, 40)] {
        let mut forwards = case.learner().with_gradients(Gradients::Direct);
        let mut backwards =
            case.learner().with_gradients(Gradients::Direct).with_fork(|count, task| (0..count).rev().for_each(task));
        for _ in 0..2 {
            assert_eq!(forwards.step(&case.samples(), &STEP), backwards.step(&case.samples(), &STEP));
        }
        assert!(forwards.state() == backwards.state());
    }
}

#[test]
fn a_resumed_learner_goes_on_identically_and_learns() {
    resume_and_learn(&Case::new(0, 300), 30, 0.2);
    resume_and_learn(&Case::resnet(1, 24), 150, 0.1);
}

fn resume_and_learn(case: &Case, steps: usize, gain: f32) {
    let (samples, mut learner) = (case.samples(), case.learner());
    let before = learner.step(&samples, &STEP);
    learner.pull_average(0.5);
    let mut resumed = Learner::resume(&case.rules, &case.architecture, &learner.state(), learner.steps()).unwrap();
    for _ in 0..steps {
        assert_eq!(learner.step(&samples, &STEP), resumed.step(&samples, &STEP));
    }
    assert_eq!(learner.state(), resumed.state());
    let after = learner.losses(&samples);
    assert!(after.policy < before.policy - gain && after.value < before.value - gain, "{before:?} to {after:?}");
}

#[test]
fn a_resnet_is_trained_on_the_answers_that_it_gives_alone_or_in_a_batch() {
    for case in (0..RULE_SETS.len()).map(|index| Case::resnet(index, 150)) {
        let mut network = Network::new(case.rules.board(), &case.architecture, &case.weights).unwrap();
        let mut moves: Vec<_> = case.rows.iter().map(|row| case.rules.legal_moves(&row.0)).collect();
        moves.iter_mut().for_each(|moves| moves.sort());
        let mut logits: Vec<_> = moves.iter().map(|moves| vec![0.0; moves.len()]).collect();
        let rows = case.rows.iter().zip(&moves).zip(&mut logits);
        let mut requests: Vec<_> =
            rows.map(|((row, moves), logits)| Request { position: &row.0, moves, logits }).collect();
        let forecasts = network.evaluate_batch(&mut requests);

        let (samples, mut expected) = (case.samples(), Losses::default());
        for ((sample, request), forecast) in samples.iter().zip(requests).zip(forecasts) {
            let mut logits = vec![0.0; request.moves.len()];
            let alone = network.evaluate(Request { logits: &mut logits, ..request });
            assert!((alone.value - forecast.value).abs() + (alone.draw - forecast.draw).abs() < 1e-4);
            assert!(logits.iter().zip(&*request.logits).all(|(alone, batched)| (alone - batched).abs() < 1e-4));
            let normaliser = logits.iter().map(|logit| logit.exp()).sum::<f32>().ln();
            let shares = || sample.policy.iter().map(|&root| f32::from(root).powi(2));
            let surprise = shares().zip(logits).map(|(share, logit)| share * (normaliser - logit));
            expected.policy += surprise.sum::<f32>() / shares().sum::<f32>() / samples.len() as f32;
            let surprise = sample.chances.iter().zip(alone.chances()).map(|(target, chance)| -target * chance.ln());
            expected.value += surprise.sum::<f32>() / samples.len() as f32;
        }
        let found = case.learner().losses(&samples);
        let error = (found.policy - expected.policy).abs() + (found.value - expected.value).abs();
        assert!(error < 1e-4, "{}: {found:?} is not {expected:?}", case.rules.name());
    }
}
