use damzero_arena::{Hypothesis, MatchResult, Sprt};
use serde_json::{Value, json};

/// The log-likelihood ratio, its bounds and any verdict.
pub fn sprt_json(sprt: Sprt, result: &MatchResult) -> Value {
    let verdict = result.verdict.map(|verdict| if verdict == Hypothesis::H1 { "H1" } else { "H0" });
    json!({ "llr": sprt.llr(&result.distinct_pairs), "bounds": sprt.thresholds(), "accepted": verdict })
}
