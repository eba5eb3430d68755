use damzero_arena::{Hypothesis, MatchResult, Sprt};
use serde_json::{Value, json};

/// What `eval --json` and Python's `MatchResult` both hold.
pub fn match_json(result: &MatchResult, sprt: Option<Sprt>) -> Value {
    let verdict = result.verdict.map(|verdict| if verdict == Hypothesis::H1 { "H1" } else { "H0" });
    let sprt = sprt.map(
        |sprt| json!({ "llr": sprt.llr(&result.distinct_pairs), "bounds": sprt.thresholds(), "accepted": verdict }),
    );
    let elo = result.elo();
    let [white_wins, black_wins] = result.wins_by_colour();
    json!({
        "wins": result.wins, "draws": result.draws, "losses": result.losses, "score": result.score(),
        "as_white": result.as_white, "as_black": result.as_black, "white_wins": white_wins, "black_wins": black_wins,
        "elo": elo.value, "elo_low": elo.low, "elo_high": elo.high, "pairs": result.pairs,
        "mean_plies": result.mean_plies(), "distinct_games": result.distinct_games,
        "distinct_openings": result.distinct_openings, "forfeits": result.forfeits.len(), "sprt": sprt,
        "program_version": crate::VERSION,
    })
}
