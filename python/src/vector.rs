//! Many games stepped at once, by actions of the fixed action space.
//!
//! Unlike `BatchEnv`, it keeps all games' moves and actions in flat lists, which stay in the cache.

use std::ops::Range;

use damzero_env::{Game, Move, Position, Random, Rules, seeded};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use rand::RngExt;

use crate::board::Board;
use crate::encoding::{Encoding, PLANES, array};
use crate::error::{bad_value, failure};
use crate::rules::Variant;

/// Actions that are compared at once.
const LANES: usize = 16;

#[pyclass(module = "damzero._native")]
pub(crate) struct VectorEnv {
    rules: Rules,
    encoding: Encoding,
    games: Vec<Game>,
    legal: Legal,
    ballots: Random,
    sampler: Random,
}

/// All games' positions, and their legal moves and actions, one game after another.
#[derive(Default)]
struct Legal {
    positions: Vec<Position>,
    moves: Vec<Move>,
    actions: Vec<u16>,
    ranges: Vec<Range<usize>>,
}

impl Legal {
    fn find(&self, range: Range<usize>, action: i64) -> Option<Move> {
        let action = u16::try_from(action).ok()?;
        // A search that stops at the match would cost a wrong branch prediction for each game.
        let index = match self.actions[range.start..].first_chunk::<LANES>() {
            Some(lanes) if range.len() <= LANES => {
                let lane_if_equal = |lane: usize| if lanes[lane] == action { lane as i16 } else { LANES as i16 };
                (0..LANES).map(lane_if_equal).min()? as usize
            }
            _ => self.actions[range.clone()].iter().position(|&legal| legal == action)?,
        };
        self.moves[range].get(index).copied()
    }
}

impl VectorEnv {
    fn start(rules: Rules, count: usize, seed: u64) -> Self {
        let (mut ballots, sampler) = (seeded(&[seed, 0]), seeded(&[seed, 1]));
        let games: Vec<Game> = (0..count).map(|_| rules.new_game(&mut ballots)).collect();
        let legal = Legal { positions: games.iter().map(|game| *game.position()).collect(), ..Legal::default() };
        Self { encoding: Encoding::new(&rules), rules, games, legal, ballots, sampler }
    }

    fn chosen_moves(&self, actions: &[i64]) -> PyResult<Vec<Move>> {
        if actions.len() != self.legal.ranges.len() {
            return Err(failure("the last step failed halfway: reset the environment"));
        }
        let mut moves = Vec::with_capacity(actions.len());
        for (game, (range, &action)) in self.legal.ranges.iter().zip(actions).enumerate() {
            let illegal = || {
                let legal = &self.legal.actions[range.clone()];
                bad_value(format!("action {action} is illegal in game {game}: the legal ones are {legal:?}"))
            };
            moves.push(self.legal.find(range.clone(), action).ok_or_else(illegal)?);
        }
        Ok(moves)
    }

    /// Plays one move in each game, or none at all. Returns the rewards, and which games ended.
    fn advance(&mut self, chosen: &[Move]) -> PyResult<(Vec<f32>, Vec<bool>)> {
        let Self { rules, encoding, games, legal: Legal { positions, moves, actions, ranges }, ballots, .. } = self;
        let (mut rewards, mut dones) = (vec![0.0; games.len()], vec![false; games.len()]);
        // Only this short loop touches the histories, so that the cache misses of several games overlap.
        for ((game, &played), (position, done)) in
            games.iter_mut().zip(chosen).zip(positions.iter_mut().zip(&mut dones))
        {
            game.play(played);
            (*position, *done) = (*game.position(), game.draw().is_some() || game.is_stalled());
        }
        moves.clear();
        actions.clear();
        ranges.clear();
        for (index, (game, position)) in games.iter_mut().zip(positions).enumerate() {
            let first = moves.len();
            rules.append_moves(position, moves);
            if (moves.len() == first || dones[index])
                && let Some(outcome) = game.bounded_outcome()
            {
                (rewards[index], dones[index]) = (outcome.value_for(!position.turn()), true);
                // Taking the moves back keeps the history's memory.
                game.truncate(0);
                if rules.spec().three_move_ballots {
                    rules.new_game(ballots).moves().iter().for_each(|&played| game.play(played));
                }
                *position = *game.position();
                moves.truncate(first);
                rules.append_moves(position, moves);
            }
            encoding.append_actions(position.turn(), &moves[first..], actions)?;
            ranges.push(first..moves.len());
        }
        Ok((rewards, dones))
    }
}

#[pymethods]
impl VectorEnv {
    #[new]
    fn new(py: Python<'_>, variant: Variant, count: usize, seed: u64) -> PyResult<Self> {
        py.detach(|| {
            let mut env = Self::start(variant.0, count, seed);
            env.advance(&[]).map(|_| env)
        })
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: PyReadonlyArray1<'_, i64>) -> PyResult<[Bound<'py, PyAny>; 2]> {
        // A copy, since another thread may write to the array once the GIL is free.
        let actions = actions.to_vec()?;
        let (rewards, dones) = py.detach(|| self.advance(&self.chosen_moves(&actions)?))?;
        Ok([PyArray1::from_vec(py, rewards).into_any(), PyArray1::from_vec(py, dones).into_any()])
    }

    fn observations<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (encoding, positions) = (&self.encoding, &self.legal.positions);
        let mut observations = Vec::with_capacity(positions.len() * encoding.observation_len());
        py.detach(|| positions.iter().for_each(|position| encoding.append_observation(position, &mut observations)));
        array(py, observations, [positions.len(), PLANES, encoding.squares()])
    }

    fn action_masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (Legal { actions, ranges, .. }, width) = (&self.legal, self.encoding.action_count());
        let mut masks = Vec::with_capacity(ranges.len() * width);
        py.detach(|| {
            for (game, range) in ranges.iter().enumerate() {
                masks.resize((game + 1) * width, false);
                actions[range.clone()].iter().for_each(|&action| masks[game * width + usize::from(action)] = true);
            }
        });
        array(py, masks, [ranges.len(), width])
    }

    fn turns<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_vec(py, self.legal.positions.iter().map(|position| position.turn() as i8).collect())
    }

    fn sample_actions<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        let Self { legal: Legal { actions, ranges, .. }, sampler, .. } = self;
        let sample = |range: &Range<usize>| actions[range.start + sampler.random_range(0..range.len() as u32) as usize];
        PyArray1::from_vec(py, ranges.iter().map(sample).map(i64::from).collect())
    }

    fn board(&self, index: usize) -> Option<Board> {
        self.games.get(index).cloned().map(Board)
    }
}
