//! Endgame tables in a search. The tables know nothing of the counts that draw a game, so a long win is played out.

use std::cmp::Reverse;
use std::collections::HashMap;

use damzero_env::endgame::{Tables, Value};
use damzero_env::{Game, Move, Position, Rules};

use crate::{Analysis, Effort, Evaluation, Line, Proof};

const LONGEST_LINE: usize = 16;
/// The most positions that one analysis plays out in every way. It bounds the memory, too.
const MOST_POSITIONS: usize = 50_000;
/// What a win is worth if the tables' own line comes too late. Another line may be in time, or the defender may err.
const LATE_WIN: f32 = 0.1;

/// What the tables and the counts say of a game, for its side to move.
pub(crate) struct Verdict {
    pub(crate) forecast: Evaluation,
    pub(crate) proof: Option<Proof>,
}

impl Verdict {
    /// `None` if the position has too many pieces. The game ends as it began.
    #[inline]
    pub(crate) fn at(tables: &Tables, game: &mut Game) -> Option<Self> {
        let value = tables.probe(game.position())?;
        let is_certain = value == Value::Draw || is_in_time(value, game) == Some(true);
        Some(Self::of(value, is_certain || tables_line_wins(tables, game), is_certain))
    }

    fn of(value: Value, is_in_time: bool, is_certain: bool) -> Self {
        let proof = match value {
            Value::Win(plies) => Proof::Win(plies),
            Value::Draw => Proof::Draw,
            Value::Loss(plies) => Proof::Loss(plies),
        };
        let size = if is_in_time { 1.0 } else { LATE_WIN } - f32::from(value.plies().unwrap_or(0).min(500)) * 1e-4;
        let value = f32::from(value.sign()) * size;
        Self { forecast: Evaluation { value, draw: 1.0 - value.abs() }, proof: is_certain.then_some(proof) }
    }
}

/// Whether a decided position is won before a count runs out, if that needs no more moves to tell.
fn is_in_time(value: Value, game: &Game) -> Option<bool> {
    match value.plies() {
        None => Some(false),
        Some(0) => Some(true),
        Some(_) if game.draw().is_some() => Some(false),
        Some(plies) => (plies <= game.plies_before_draw()).then_some(true),
    }
}

/// Whether the game is won when the winner hurries and the loser delays.
fn tables_line_wins(tables: &Tables, game: &mut Game) -> bool {
    let plies = game.moves().len();
    let is_won = loop {
        if let Some(answer) = tables.probe(game.position()).map_or(Some(false), |value| is_in_time(value, game)) {
            break answer;
        }
        game.play(ranked_moves(tables, game.rules(), game.position())[0].0);
    };
    game.truncate(plies);
    is_won
}

/// Tries every defence, those that play for a count included, against every move that keeps the win.
struct Prover<'a> {
    tables: &'a Tables,
    known: HashMap<u64, bool>,
    goes_on: &'a mut dyn FnMut() -> bool,
}

impl Prover<'_> {
    /// Whether the side that the tables favour wins in time. `None` if that takes too long to tell.
    fn wins(&mut self, game: &mut Game) -> Option<bool> {
        let value = self.tables.probe(game.position())?;
        if let Some(answer) = is_in_time(value, game).or_else(|| self.known.get(&game.key()).copied()) {
            return Some(answer);
        }
        (self.known.len() < MOST_POSITIONS && !game.is_stalled() && (self.goes_on)()).then_some(())?;
        let plies = game.moves().len();
        let is_winner = value.sign() > 0;
        let mut answer = !is_winner;
        for (next, worth) in ranked_moves(self.tables, game.rules(), game.position()) {
            if answer != is_winner && worth.sign() == value.sign() {
                game.play(next);
                let found = self.wins(game);
                game.truncate(plies);
                answer = found?;
            }
        }
        self.known.insert(game.key(), answer);
        Some(answer)
    }
}

/// Every move with its value under the running counts, if the tables hold the position.
pub(crate) fn analyze(
    tables: &Tables,
    game: &Game,
    watch: &mut dyn FnMut(&dyn Fn() -> Analysis) -> bool,
) -> Option<Analysis> {
    tables.probe(game.position())?;
    let goes_on = &mut || watch(&|| judge_moves(tables, game, |_| None));
    let mut prover = Prover { tables, known: HashMap::new(), goes_on };
    Some(judge_moves(tables, game, |game| prover.wins(game)))
}

fn judge_moves(tables: &Tables, game: &Game, mut is_won: impl FnMut(&mut Game) -> Option<bool>) -> Analysis {
    let rules = game.rules();
    let plies = game.moves().len();
    let path = &mut game.clone();
    let mut moves = ranked_moves(tables, rules, game.position());
    moves.sort_by_cached_key(|&(next, value)| Reverse((value, traps(tables, rules, &game.position().after(next)))));
    let mut lines = Vec::new();
    for (first, value) in moves {
        path.play(first);
        let is_certain = Verdict::at(tables, path).is_some_and(|verdict| verdict.proof.is_some());
        let proven = is_won(path);
        let Verdict { forecast, proof } = match proven {
            Some(false) => Verdict::of(Value::Draw, true, true),
            _ => Verdict::of(value, proven.is_some() || tables_line_wins(tables, path), is_certain),
        };
        while value != Value::Draw
            && path.moves().len() < plies + LONGEST_LINE
            && path.draw().is_none()
            && let Some(&(next, _)) = ranked_moves(tables, rules, path.position()).first()
        {
            path.play(next);
        }
        let line = Line { moves: path.moves()[plies..].to_vec(), forecast: Some(forecast), proof, visits: 0 };
        path.truncate(plies);
        // A win that is proven to beat the draw counts ranks first, then a likely one, then an unlikely one.
        let weight = proven.map_or(1 + i8::from(forecast.draw < 0.5), |is_won| 3 * i8::from(is_won));
        lines.push((Reverse(value.sign() * weight), line));
    }
    lines.sort_by_key(|&(rank, _)| rank);
    Analysis::of_lines(lines.into_iter().map(|(_, line)| line).collect(), Effort::default())
}

/// Orders moves of equal value: by offering no piece, and then by the share of replies that lose.
fn traps(tables: &Tables, rules: &Rules, position: &Position) -> (bool, usize) {
    let replies = ranked_moves(tables, rules, position);
    let losing = replies.iter().filter(|(_, value)| value.sign() < 0).count();
    (!rules.can_capture(position), 1000 * losing / replies.len().max(1))
}

fn ranked_moves(tables: &Tables, rules: &Rules, position: &Position) -> Vec<(Move, Value)> {
    let mut moves = tables.valued_moves(rules, position);
    moves.sort_by_key(|&(_, value)| Reverse(value));
    moves
}
