//! Many games stepped together, for reinforcement learning.

#![allow(missing_docs, reason = "only damzero's own programs use this")]

use std::iter::Cycle;
use std::ops::Range;
use std::vec::IntoIter;

use rand::RngExt;

use crate::{Encoding, Game, Move, Position, Random, Rules, TooManyMoves, seeded};

/// Actions that are compared at once.
const LANES: usize = 16;

/// What one step did in each game.
#[derive(Clone, Debug, PartialEq)]
pub struct Transitions {
    /// For the side that acted: 1 if it won, -1 if it lost, else 0.
    pub rewards: Vec<f32>,
    /// Whether the game ended, or [stalled](Game::is_stalled). Its slot then already holds a new game.
    pub dones: Vec<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StepError {
    /// There is not one action for each game. No game has changed.
    #[error("got {actions} actions for {games} games: give one for each")]
    WrongCount { actions: usize, games: usize },
    /// An action is not one of its game's legal moves. No game has changed.
    #[error("action {action} is illegal in game {game}: the legal ones are {legal:?}")]
    IllegalAction { game: usize, action: i64, legal: Vec<u16> },
    /// A game reached a position that the action space cannot hold. The batch is of no more use.
    #[error(transparent)]
    TooManyMoves(#[from] TooManyMoves),
    /// An earlier step failed in that way.
    #[error("the last step failed halfway: reset the environment")]
    Broken,
}

/// A fixed number of games that restart as they end. Observations and actions are those of [`Encoding`].
///
/// ```
/// use damzero_env::{BatchEnv, Rules};
///
/// let mut env = BatchEnv::new(&Rules::named("english")?, 64, 7)?;
/// for _ in 0..100 {
///     let (observations, actions) = (env.observe(), env.sample_actions());
///     let rewards = env.step(&actions)?.rewards;
///     assert_eq!((observations.len(), rewards.len()), (64 * 4 * 32, 64));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct BatchEnv {
    rules: Rules,
    encoding: Encoding,
    games: Vec<Game>,
    positions: Vec<Position>,
    /// All games' legal moves and their actions, one game after another, so that they stay in the cache.
    moves: Vec<Move>,
    actions: Vec<u16>,
    /// Each game's part of those two lists.
    ranges: Vec<Range<usize>>,
    /// New games take these in turn, if there are any.
    starts: Cycle<IntoIter<Game>>,
    ballots: Random,
    sampler: Random,
}

impl BatchEnv {
    /// Starts `count` games. The seed draws ballots, in rule sets that have them, and the sampled actions.
    pub fn new(rules: &Rules, count: usize, seed: u64) -> Result<Self, TooManyMoves> {
        Self::from_starts(rules, Vec::new(), count, seed)
    }

    /// As [`new`](Self::new), where each new game goes on from the next of `starts`. None of those may be over.
    pub fn from_starts(rules: &Rules, starts: Vec<Game>, count: usize, seed: u64) -> Result<Self, TooManyMoves> {
        let (mut starts, mut ballots) = (starts.into_iter().cycle(), seeded(&[seed, 0]));
        let games: Vec<_> = (0..count).map(|_| starts.next().unwrap_or_else(|| rules.new_game(&mut ballots))).collect();
        let mut env = Self {
            rules: rules.clone(),
            encoding: Encoding::new(rules),
            positions: games.iter().map(|game| *game.position()).collect(),
            games,
            moves: Vec::new(),
            actions: Vec::new(),
            ranges: Vec::new(),
            starts,
            ballots,
            sampler: seeded(&[seed, 1]),
        };
        env.advance(&[])?;
        Ok(env)
    }

    /// What its observations and actions mean.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    pub fn games(&self) -> &[Game] {
        &self.games
    }

    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// Each game's [observation](Encoding::append_observation), in the shape `[games, 4, squares]`.
    pub fn observe(&self) -> Vec<f32> {
        let mut observations = Vec::with_capacity(self.positions.len() * self.encoding.observation_len());
        self.positions.iter().for_each(|position| self.encoding.append_observation(position, &mut observations));
        observations
    }

    /// Which actions are legal, in the shape `[games, actions]`. Each game has at least one.
    pub fn action_masks(&self) -> Vec<bool> {
        let width = self.encoding.action_count();
        let mut masks = Vec::with_capacity(self.ranges.len() * width);
        for (game, range) in self.ranges.iter().enumerate() {
            masks.resize((game + 1) * width, false);
            self.actions[range.clone()].iter().for_each(|&action| masks[game * width + usize::from(action)] = true);
        }
        masks
    }

    /// A legal action for each game, each with equal chance.
    pub fn sample_actions(&mut self) -> Vec<i64> {
        let Self { actions, ranges, sampler, .. } = self;
        let sample = |range: &Range<usize>| actions[range.start + sampler.random_range(0..range.len() as u32) as usize];
        ranges.iter().map(sample).map(i64::from).collect()
    }

    /// Plays one action in every game.
    pub fn step(&mut self, actions: &[i64]) -> Result<Transitions, StepError> {
        if self.ranges.len() != self.games.len() {
            return Err(StepError::Broken);
        } else if actions.len() != self.games.len() {
            return Err(StepError::WrongCount { actions: actions.len(), games: self.games.len() });
        }
        let mut chosen = Vec::with_capacity(actions.len());
        for (game, (range, &action)) in self.ranges.iter().zip(actions).enumerate() {
            let illegal = || StepError::IllegalAction { game, action, legal: self.actions[range.clone()].to_vec() };
            chosen.push(self.move_of(range.clone(), action).ok_or_else(illegal)?);
        }
        Ok(self.advance(&chosen)?)
    }

    fn move_of(&self, range: Range<usize>, action: i64) -> Option<Move> {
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

    /// Plays one move in each game, or none at all, and lists the legal moves that follow.
    fn advance(&mut self, chosen: &[Move]) -> Result<Transitions, TooManyMoves> {
        let Self { rules, encoding, games, positions, moves, actions, ranges, starts, ballots, .. } = self;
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
                if let Some(start) = starts.next() {
                    *game = start;
                } else if rules.spec().three_move_ballots {
                    rules.new_game(ballots).moves().iter().for_each(|&played| game.play(played));
                }
                *position = *game.position();
                moves.truncate(first);
                rules.append_moves(position, moves);
            }
            encoding.append_actions(position.turn(), &moves[first..], actions)?;
            ranges.push(first..moves.len());
        }
        Ok(Transitions { rewards, dones })
    }
}
