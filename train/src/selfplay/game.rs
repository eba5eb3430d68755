//! One game of self-play, which stops wherever it needs an evaluation.

use damzero_arena::Player;
use damzero_env::{Game, Move, Random, Side};
use damzero_models::{Note, Rows};
use damzero_search::{Evaluation, Request, SelfPlaySearch, softmax};
use rand::RngExt;

use super::Starts;
use super::ending::{self, random_ending};
use super::episodes::{CALIBRATION_BINS, Episode, WholeGame, result_of};
use super::setup::{Purpose, SelfPlay};
use crate::CalibrationBin;
use crate::replay::{as_stored, result_for};
use crate::seeds::Stream;

const OPENING_PLY: usize = 20;
/// A draw is clear only after this many plies of king moves.
const QUIET_PLIES_FOR_DRAW: usize = 4;

/// What a search said about a position.
struct Verdict {
    turn: Side,
    forecast: Evaluation,
    estimate: f32,
    /// Where it is stored, if it is trained on, and the note so far.
    row: Option<(usize, Note)>,
}

/// A game that is in the middle of a search, or over.
pub(super) struct Ongoing<'a> {
    play: &'a SelfPlay<'a>,
    index: u32,
    random: Random,
    search: SelfPlaySearch,
    is_random_ending: bool,
    may_stop_early: bool,
    /// For White, from the first search that found the result clear.
    early_verdict: Option<Evaluation>,
    /// Such a game is played out, since it would otherwise give no rows.
    began_in_tables: bool,
    rows: Rows,
    /// The side that the network leaves to another player, and that player.
    opponent: Option<(Side, Box<dyn Player>)>,
    verdicts: Vec<Verdict>,
    entropy: f32,
    /// For White, once the game is over.
    ending: Option<Evaluation>,
    is_adjudicated: bool,
    /// The legal moves at the root of the search.
    moves: Vec<Move>,
}

/// What is drawn for a game before its first search.
pub(super) struct Start {
    random: Random,
    opening: Game,
    is_random_ending: bool,
    pub(super) may_stop_early: bool,
}

impl Start {
    pub(super) fn new(play: &SelfPlay<'_>, index: u32) -> Self {
        let settings = &play.config.selfplay;
        let mut random = Stream::SelfPlay { generation: play.generation, game: index }.of(play.config.seed);
        let mut is_random_ending = false;
        let opening = if play.purpose == Purpose::Reanalysis {
            Starts::game(&play.starts[index as usize], play.rules).expect("positions are checked as they are given")
        } else if !play.starts.is_empty() && random.random::<f32>() < settings.starts_share {
            let row = &play.starts[random.random_range(0..play.starts.len() as u32) as usize];
            Starts::game(row, play.rules).expect("starts are checked as they are read")
        } else if random.random::<f32>() < settings.random_endings
            && let Some(ending) = random_ending(play.rules, &mut random)
        {
            is_random_ending = true;
            ending
        } else {
            random_opening(play, &mut random)
        };
        let may_stop_early = random.random::<f32>() < settings.early_stop_share;
        Self { random, opening, is_random_ending, may_stop_early }
    }
}

fn random_opening(play: &SelfPlay<'_>, random: &mut Random) -> Game {
    let mut opening = play.rules.new_game(random);
    for _ in 0..random.random_range(0..=play.config.selfplay.random_plies) {
        let moves = opening.legal_moves();
        if opening.outcome().is_none() {
            opening.play(moves[random.random_range(0..moves.len() as u32) as usize]);
        }
    }
    opening
}

/// What each of these games waits for, after [`Ongoing::search_on`].
pub(super) fn requests_of<'a>(games: &'a mut [Ongoing<'_>]) -> Vec<Request<'a>> {
    games.iter_mut().map(|game| game.request().expect("a game that goes on has a request")).collect()
}

impl<'a> Ongoing<'a> {
    pub(super) fn new(play: &'a SelfPlay<'a>, index: u32) -> Self {
        let settings = &play.config.selfplay;
        let Start { mut random, opening, is_random_ending, may_stop_early } = Start::new(play, index);
        let opponent = play.opponent.filter(|_| random.random::<f32>() < settings.opponent_share).map(|entrant| {
            let mut player = entrant.spawn().expect("an opponent has a limit");
            player.new_game(random.random(), &|| false).expect("an opponent is no outside program");
            (if random.random() { Side::White } else { Side::Black }, player)
        });
        let mut game = Self {
            play,
            index,
            random,
            search: SelfPlaySearch::new(settings.tree, settings.root_rule(), &opening),
            is_random_ending,
            may_stop_early,
            early_verdict: None,
            began_in_tables: false,
            rows: Rows::default(),
            opponent,
            verdicts: Vec::new(),
            entropy: 0.0,
            ending: None,
            is_adjudicated: false,
            moves: Vec::new(),
        };
        game.begin_search();
        game
    }

    /// What the search waits for, which stays the same until it is answered. `None` once the search is over.
    #[inline]
    pub(super) fn request(&mut self) -> Option<Request<'_>> {
        self.search.request(&mut self.random)
    }

    #[inline]
    pub(super) fn answer(&mut self, evaluation: Evaluation) {
        if self.play.purpose == Purpose::Lesson {
            self.copy_answer(evaluation);
        }
        self.search.answer(evaluation);
    }

    fn copy_answer(&mut self, evaluation: Evaluation) {
        let Some(request) = self.search.request(&mut self.random) else { return };
        let mut policy = request.logits.to_vec();
        softmax(&mut policy, 1.0);
        self.rows.push(*request.position, request.moves.iter().copied().zip(policy), evaluation);
    }

    pub(super) fn is_over(&self) -> bool {
        self.ending.is_some()
    }

    /// Goes on until it has a request, or is over.
    pub(super) fn search_on(&mut self) {
        while !self.is_over() && self.request().is_none() {
            self.make_move();
        }
    }

    /// Plays through forced moves, up to a choice or the end of the game.
    fn begin_search(&mut self) {
        let Self { play, search, moves, .. } = self;
        loop {
            if let Some(outcome) = search.game().bounded_outcome() {
                let draw = f32::from(outcome.winner().is_none());
                self.ending = Some(Evaluation { value: outcome.value_for(Side::White), draw });
                return;
            }
            moves.clear();
            play.rules.append_moves(search.game().position(), moves);
            if moves.len() > 1 || play.purpose == Purpose::Reanalysis {
                break;
            }
            search.play(moves[0]);
        }
        let factor = if self.is_random_ending { ending::SEARCH_FACTOR } else { 1 };
        search.begin(factor * play.config.selfplay.simulations_after(play.earlier), play.config.selfplay.reuse_tree);
    }

    /// Stores what a finished search found, plays its move and begins the next.
    fn make_move(&mut self) {
        let Self { play, random, search, rows, verdicts, moves, opponent, .. } = self;
        let settings = &play.config.selfplay;
        let position = *search.game().position();
        let quiet_plies = search.game().quiet_plies();
        let ply = search.game().moves().len();
        // The network searches the opponent's positions too. With rows from one side alone, it would take that side's
        // luck for the worth of having the move.
        let to_move = opponent.as_mut().filter(|(side, _)| *side == position.turn());
        let imposed = to_move.and_then(|(_, player)| player.choose(search.game(), &|| play.is_stopped()).ok());
        let decision = search.decision(random).expect("a game that goes on has a move");
        let (played, forecast) = (imposed.unwrap_or(decision.played), decision.forecast);
        let has_few_pieces = settings.taught_pieces(play.rules).is_some_and(|most| position.occupied().len() <= most);
        if verdicts.is_empty() {
            self.began_in_tables = has_few_pieces;
        }
        let is_in_tables = has_few_pieces && !self.began_in_tables;
        let is_kept = match play.purpose {
            Purpose::Games if !is_in_tables => {
                random.random::<f32>() < settings.tactical_share
                    || !moves[0].is_capture() && play.rules.find_shot(&position, moves).is_none()
            }
            Purpose::Games | Purpose::Lesson => false,
            Purpose::Reanalysis => true,
        };
        let note = Note {
            ply: ply.try_into().unwrap_or(u16::MAX),
            played: moves.iter().filter(|&&other| other < played).count() as u32,
            search_value: as_stored(forecast.value),
            ..Note::default()
        };
        let row = is_kept.then_some((rows.len(), note));
        if is_kept {
            rows.push(position, decision.moves.iter().copied().zip(decision.policy.iter().copied()), forecast);
            self.entropy -=
                decision.policy.iter().filter(|&&share| share > 1e-4).map(|share| share * share.ln()).sum::<f32>();
        }
        verdicts.push(Verdict { turn: position.turn(), forecast, estimate: decision.estimate, row });
        search.play(played);
        let patience = if self.is_random_ending { ending::QUIET_PLIES_FOR_DRAW } else { QUIET_PLIES_FOR_DRAW };
        let is_clear = forecast.value.abs() > settings.early_stop_value
            || forecast.draw > settings.early_stop_draw && quiet_plies >= patience;
        if is_clear && !is_in_tables {
            self.early_verdict.get_or_insert(for_side(position.turn(), forecast));
        }
        if self.may_stop_early && is_clear || is_in_tables || play.purpose == Purpose::Reanalysis {
            self.ending = Some(for_side(position.turn(), forecast));
            self.is_adjudicated = true;
        } else {
            self.begin_search();
        }
    }

    pub(super) fn finish(self) -> Episode {
        let Self { play, index, search, may_stop_early, mut rows, verdicts, entropy, is_adjudicated, .. } = self;
        let ending = self.ending.expect("the game is over");
        set_targets(&mut rows, &verdicts, ending, play.config.selfplay.td_lambda_after(play.earlier));
        let (game, winner) = (search.game(), likeliest_winner(ending));
        let length = game.moves().len().try_into().unwrap_or(u16::MAX);
        let kept = verdicts.iter().filter_map(|verdict| Some((verdict.turn, verdict.row?.1)));
        for (place, (turn, note)) in rows.notes_mut().zip(kept) {
            let (plies_left, result) = (Some(length - note.ply), result_for(turn, result_of(winner)));
            *place = Some(Note { game: u64::from(index) + 1, plies_left, result, is_adjudicated, ..note });
        }
        let whole = (!may_stop_early && !self.is_random_ending).then(|| WholeGame {
            plies: game.moves().len(),
            early_result: self.early_verdict.map(|verdict| result_of(likeliest_winner(verdict))),
            table_position: if is_adjudicated { game.history().last().map(|ply| play.rules.fen(ply.0)) } else { None },
        });
        let opening = game.history().nth(OPENING_PLY).map_or(game.position(), |ply| ply.0).key();
        Episode {
            index,
            rows,
            opponent: self.opponent.map(|(side, _)| side),
            game: (index < play.config.storage.sample_games).then(|| game.clone()),
            winner,
            whole,
            effort: search.effort(),
            opening: (!self.is_random_ending).then_some(opening),
            entropy,
            // Games that may stop early are left out, since only the close ones finish and would bias the figures.
            calibration: calibration(if may_stop_early { &[] } else { &verdicts }, ending),
        }
    }
}

fn likeliest_winner(for_white: Evaluation) -> Option<Side> {
    let [white, draw, black] = for_white.chances();
    (white.max(black) > draw).then_some(if white > black { Side::White } else { Side::Black })
}

/// Turns White's forecast into that of `side`, or back.
fn for_side(side: Side, forecast: Evaluation) -> Evaluation {
    if side == Side::White { forecast } else { forecast.flipped() }
}

/// TD(λ): each target mixes the position's own search with the target of the next searched position.
fn set_targets(rows: &mut Rows, verdicts: &[Verdict], ending: Evaluation, lambda: f32) {
    let mut target = ending;
    for verdict in verdicts.iter().rev() {
        let own = for_side(verdict.turn, verdict.forecast);
        target.value = own.value + lambda * (target.value - own.value);
        target.draw = own.draw + lambda * (target.draw - own.draw);
        if let Some((row, _)) = verdict.row {
            rows.set_value(row, for_side(verdict.turn, target));
        }
    }
}

fn calibration(verdicts: &[Verdict], ending: Evaluation) -> [CalibrationBin; CALIBRATION_BINS] {
    let mut bins = [CalibrationBin::default(); CALIBRATION_BINS];
    for verdict in verdicts {
        let bin =
            &mut bins[(((verdict.estimate + 1.0) / 2.0 * CALIBRATION_BINS as f32) as usize).min(CALIBRATION_BINS - 1)];
        bin.count += 1;
        bin.forecast += verdict.estimate;
        bin.result += for_side(verdict.turn, ending).value;
    }
    bins
}
