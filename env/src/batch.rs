//! Many games stepped together, for reinforcement learning.

use crate::{Game, Move, Outcome, Random, Rules, seeded};

/// What one action did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    /// For the side that acted: 1 if it won, -1 if it lost, else 0.
    pub reward: f32,
    /// Set if the game ended, or [stalled](Game::is_stalled). Its slot then already holds a new game.
    pub outcome: Option<Outcome>,
}

/// Why a step was refused. No game has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StepError {
    /// There is not one action for each game.
    #[error("got {actions} actions for {games} games: give one for each")]
    WrongCount {
        /// Actions given.
        actions: usize,
        /// Games in the batch.
        games: usize,
    },
    /// An action is past the end of its game's move list.
    #[error("action {action} is illegal in game {game}: use an index below {legal}, its number of legal moves")]
    IllegalAction {
        /// The game's slot.
        game: usize,
        /// The action given.
        action: usize,
        /// The number of legal moves.
        legal: usize,
    },
}

struct Slot {
    game: Game,
    legal: Vec<Move>,
    random: Random,
    last: Transition,
}

impl Slot {
    fn refresh_moves(&mut self) {
        self.legal.clear();
        self.game.rules().append_moves(self.game.position(), &mut self.legal);
    }
}

/// A fixed number of games that restart as they end. An action is an index into a game's list of legal moves.
///
/// ```
/// use damzero_env::{BatchEnv, Rules};
///
/// let mut env = BatchEnv::new(&Rules::named("english")?, 64, 7);
/// let mut observations = Vec::new();
/// for _ in 0..100 {
///     env.observe(&mut observations);
///     let actions: Vec<usize> = (0..64).map(|game| env.legal_moves(game).len() - 1).collect();
///     let rewards: Vec<f32> = env.step(&actions)?.map(|transition| transition.reward).collect();
///     assert_eq!((observations.len(), rewards.len()), (64 * 4 * 32, 64));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct BatchEnv {
    rules: Rules,
    slots: Vec<Slot>,
}

impl BatchEnv {
    /// Starts `games` games. The seed draws ballots, in rule sets that have them.
    pub fn new(rules: &Rules, games: usize, seed: u64) -> Self {
        let start = |index: usize| {
            let mut random = seeded(&[seed, index as u64]);
            let game = rules.new_game(&mut random);
            Slot { legal: game.legal_moves(), game, random, last: Transition { reward: 0.0, outcome: None } }
        };
        Self { rules: rules.clone(), slots: (0..games).map(start).collect() }
    }

    /// Starts every game again, as [`new`](Self::new) does.
    pub fn reset(&mut self, seed: u64) {
        *self = Self::new(&self.rules, self.slots.len(), seed);
    }

    /// The games, in slot order.
    pub fn games(&self) -> impl ExactSizeIterator<Item = &Game> {
        self.slots.iter().map(|slot| &slot.game)
    }

    /// The legal moves of one game. There is always at least one.
    ///
    /// # Panics
    /// If there is no such slot.
    pub fn legal_moves(&self, game: usize) -> &[Move] {
        &self.slots[game].legal
    }

    /// Fills `out` with zeros and ones in the shape `[games, 4, squares]`. The planes are those of
    /// [`Position::planes`](crate::Position::planes), and the squares are [indexed](crate::Board::index) as
    /// [seen by](crate::Board::seen_by) the side to move.
    pub fn observe(&self, out: &mut Vec<f32>) {
        let board = self.rules.board();
        let squares = self.rules.board().square_count();
        out.clear();
        out.resize(self.slots.len() * 4 * squares, 0.0);
        for (game, observation) in self.games().zip(out.chunks_exact_mut(4 * squares)) {
            let position = game.position();
            for (pieces, plane) in position.planes().into_iter().zip(observation.chunks_exact_mut(squares)) {
                pieces.for_each(|square| plane[board.index(board.seen_by(position.turn(), square))] = 1.0);
            }
        }
    }

    /// Plays one move in every game, and tells what each did.
    ///
    /// # Errors
    /// If any action is illegal, or their number is wrong.
    pub fn step(
        &mut self,
        actions: &[usize],
    ) -> Result<impl ExactSizeIterator<Item = Transition> + use<'_>, StepError> {
        if actions.len() != self.slots.len() {
            return Err(StepError::WrongCount { actions: actions.len(), games: self.slots.len() });
        }
        if let Some(game) = self.slots.iter().zip(actions).position(|(slot, &action)| action >= slot.legal.len()) {
            return Err(StepError::IllegalAction { game, action: actions[game], legal: self.slots[game].legal.len() });
        }
        for (slot, &action) in self.slots.iter_mut().zip(actions) {
            let mover = slot.game.position().turn();
            slot.game.play(slot.legal[action]);
            let outcome = slot.game.bounded_outcome();
            slot.last = Transition { reward: outcome.map_or(0.0, |outcome| outcome.value_for(mover)), outcome };
            if outcome.is_some() {
                slot.game = self.rules.new_game(&mut slot.random);
            }
            slot.refresh_moves();
        }
        Ok(self.slots.iter().map(|slot| slot.last))
    }
}
