//! A Python callable as the evaluator of our search.
//!
//! Each game searches on a thread of its own, and blocks on each position that it needs. Once all the games in which
//! the model is to move are blocked, their positions go to Python as one batch.

use std::ops::RangeInclusive;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use damzero_arena::{EngineEntrant, Entrant, Fault, Player};
use damzero_env::{Game, Move, Position, Rules};
use damzero_models::SearchDefaults;
use damzero_search::{Engine, EngineSettings, Evaluation, Evaluator, Limits, Request};
use pyo3::prelude::*;

use crate::board::Board;
use crate::caller::{Caller, run_long};
use crate::function::{Function, Question};
use crate::rules::Variant;
use crate::run::Replay;
use crate::search::{Found, check_same_game, limits, search};
use crate::self_play;

#[pyclass(frozen, module = "damzero._native")]
pub(crate) struct Model {
    pub(crate) function: Function,
    own_limits: Option<Limits>,
    pub(crate) batch_size: usize,
    name: Option<String>,
    /// Only the user can tell whether a function is the one that played before.
    pub(crate) id: Option<String>,
}

impl Model {
    fn evaluator(&self, caller: &Caller) -> Batching {
        Batching(Arc::new(Batcher { function: self.function.clone(), caller: caller.clone(), queue: Mutex::default() }))
    }

    fn limits(&self, flags: Option<Limits>) -> Limits {
        self.own_limits.or(flags).unwrap_or(Limits::simulations(SearchDefaults::default().simulations))
    }

    /// `label` stands in for a name or an id that it lacks.
    pub(crate) fn entrant(
        &self,
        rules: &Rules,
        flags: Option<Limits>,
        label: &str,
        caller: &Caller,
    ) -> PyResult<Box<dyn Entrant>> {
        check_same_game(&self.function.rules, rules)?;
        let name = self.name.as_deref().unwrap_or(label);
        let identity = self.id.as_ref().map_or_else(|| label.to_owned(), |id| format!("agent {id:?}"));
        let (batching, settings) = (self.evaluator(caller), EngineSettings::default());
        let engines = EngineEntrant::new(name, identity, batching.clone(), settings, self.limits(flags));
        Ok(Box::new(ModelEntrant {
            engines: engines.with_build(damzero::VERSION),
            batcher: batching.0,
            batch_size: self.batch_size,
            is_anonymous: self.id.is_none(),
        }))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(
        function: Py<PyAny>,
        variant: Variant,
        simulations: Option<u64>,
        batch_size: usize,
        name: Option<String>,
        id: Option<String>,
    ) -> Self {
        Self {
            function: Function::new(function, variant.0),
            own_limits: simulations.map(Limits::simulations),
            batch_size,
            name,
            id,
        }
    }

    fn search(&self, board: &Bound<'_, Board>, simulations: Option<u64>, time: Option<f64>) -> PyResult<Found> {
        let game = board.try_borrow()?.0.clone();
        check_same_game(&self.function.rules, game.rules())?;
        let limits = limits(simulations, time)?.unwrap_or_else(|| self.limits(None));
        run_long(board.py(), |caller| {
            Ok(search(Engine::new(self.evaluator(caller), EngineSettings::default()), &game, limits, caller))
        })
    }

    fn self_play(&self, py: Python<'_>, terms: self_play::Terms) -> PyResult<Replay> {
        run_long(py, |caller| self_play::play(&self.function, terms, caller))
    }
}

struct Query {
    position: Position,
    moves: Vec<Move>,
    /// Takes the forecast, and a logit for each move.
    reply: Sender<(Evaluation, Vec<f32>)>,
}

#[derive(Default)]
struct Queue {
    /// Games of a match in which the model is to move.
    thinking: usize,
    waiting: Vec<Query>,
}

struct Batcher {
    function: Function,
    caller: Caller,
    queue: Mutex<Queue>,
}

impl Batcher {
    /// Changes the queue, and sends it off if no game is left that could add to it.
    fn update(self: &Arc<Self>, change: impl FnOnce(&mut Queue)) {
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut queue);
        if queue.waiting.len() >= queue.thinking.max(1) {
            let (batcher, batch) = (self.clone(), std::mem::take(&mut queue.waiting));
            self.caller.send(move |py| batcher.answer(py, batch));
        }
    }

    fn answer(&self, py: Python<'_>, batch: Vec<Query>) -> PyResult<()> {
        let mut question = Question::default();
        batch.iter().try_for_each(|query| self.function.add(&mut question, &query.position, &query.moves))?;
        let (forecasts, logits) = self.function.ask(py, question)?;
        let mut logits = logits.into_iter();
        for (query, forecast) in batch.into_iter().zip(forecasts) {
            let _ = query.reply.send((forecast, logits.by_ref().take(query.moves.len()).collect()));
        }
        Ok(())
    }
}

#[derive(Clone)]
struct Batching(Arc<Batcher>);

impl Evaluator for Batching {
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation {
        let (reply, answer) = mpsc::channel();
        let query = Query { position: *request.position, moves: request.moves.to_vec(), reply };
        self.0.update(|queue| queue.waiting.push(query));
        // No reply means that the job was stopped, so a neutral evaluation will do.
        let (forecast, logits) =
            answer.recv().unwrap_or_else(|_| (Evaluation::default(), vec![0.0; request.logits.len()]));
        request.logits.copy_from_slice(&logits);
        forecast
    }
}

struct ModelEntrant {
    engines: EngineEntrant<Batching>,
    batcher: Arc<Batcher>,
    batch_size: usize,
    is_anonymous: bool,
}

impl Entrant for ModelEntrant {
    fn name(&self) -> String {
        self.engines.name()
    }

    fn identity(&self) -> String {
        self.engines.identity()
    }

    fn is_anonymous(&self) -> bool {
        self.is_anonymous
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault> {
        Ok(Box::new(Counted { inner: self.engines.spawn()?, batcher: self.batcher.clone() }))
    }

    /// A batch has a position from each game.
    fn games_at_once(&self) -> RangeInclusive<usize> {
        let games = self.batch_size.min(*self.engines.games_at_once().end());
        games..=games
    }
}

/// A player that keeps the batcher's count of the games that are thinking.
struct Counted {
    inner: Box<dyn Player>,
    batcher: Arc<Batcher>,
}

impl Player for Counted {
    fn new_game(&mut self, seed: u64, is_cancelled: &dyn Fn() -> bool) -> Result<(), Fault> {
        self.inner.new_game(seed, is_cancelled)
    }

    fn choose(&mut self, game: &Game, is_cancelled: &dyn Fn() -> bool) -> Result<Move, Fault> {
        self.batcher.update(|queue| queue.thinking += 1);
        let chosen = self.inner.choose(game, is_cancelled);
        self.batcher.update(|queue| queue.thinking -= 1);
        chosen
    }
}
