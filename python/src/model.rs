//! A Python callable as the evaluator of our search.
//!
//! Each game searches on a thread of its own, and blocks on each position that it needs. Once all the games in which
//! the model is to move are blocked, their positions go to Python as one batch.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use damzero::arena::{EngineEntrant, Entrant, Fault, Player};
use damzero::env::{Game, Move, Position, Rules};
use damzero::models::SearchDefaults;
use damzero::search::{Engine, EngineSettings, Evaluation, Evaluator, Limits, Request};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::board::Board;
use crate::caller::{Caller, run_long};
use crate::encoding::{Encoding, PLANES, array};
use crate::error::bad_value;
use crate::rules::Variant;
use crate::search::{Found, check_same_game, limits, search};

/// Keeps an infinite logit from making the softmax NaN.
const LOGIT_LIMIT: f32 = 1e9;

#[pyclass(frozen, module = "damzero._native")]
pub(crate) struct Model {
    /// Takes observations, and returns float32 values and logits.
    function: Arc<Py<PyAny>>,
    pub(crate) rules: Rules,
    own_limits: Option<Limits>,
    pub(crate) batch_size: usize,
}

impl Model {
    fn evaluator(&self, caller: &Caller) -> Batching {
        let (function, encoding) = (self.function.clone(), Encoding::new(&self.rules));
        Batching(Arc::new(Batcher {
            function,
            rules: self.rules.clone(),
            encoding,
            caller: caller.clone(),
            queue: Mutex::default(),
        }))
    }

    fn limits(&self, flags: Option<Limits>) -> Limits {
        self.own_limits.or(flags).unwrap_or(Limits::simulations(SearchDefaults::default().simulations))
    }

    pub(crate) fn entrant(&self, rules: &Rules, flags: Option<Limits>, caller: &Caller) -> PyResult<Box<dyn Entrant>> {
        check_same_game(&self.rules, rules)?;
        let (batching, settings) = (self.evaluator(caller), EngineSettings::default());
        let engines = EngineEntrant::new("model", "model", batching.clone(), settings, self.limits(flags));
        Ok(Box::new(Counted { inner: engines, batcher: batching.0 }))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(function: Py<PyAny>, variant: Variant, simulations: Option<u64>, batch_size: usize) -> Self {
        Self {
            function: Arc::new(function),
            rules: variant.0,
            own_limits: simulations.map(Limits::simulations),
            batch_size,
        }
    }

    fn search(&self, board: &Bound<'_, Board>, simulations: Option<u64>, time: Option<f64>) -> PyResult<Found> {
        let game = board.try_borrow()?.0.clone();
        check_same_game(&self.rules, game.rules())?;
        let limits = limits(simulations, time)?.unwrap_or_else(|| self.limits(None));
        run_long(board.py(), |caller| {
            Ok(search(Engine::new(self.evaluator(caller), EngineSettings::default()), &game, limits, caller))
        })
    }
}

struct Query {
    position: Position,
    moves: Vec<Move>,
    /// Takes the value, and a logit for each move.
    reply: Sender<(f32, Vec<f32>)>,
}

#[derive(Default)]
struct Queue {
    /// Games of a match in which the model is to move.
    thinking: usize,
    waiting: Vec<Query>,
}

struct Batcher {
    function: Arc<Py<PyAny>>,
    rules: Rules,
    encoding: Encoding,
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
        let (encoding, mut observations) = (&self.encoding, Vec::new());
        batch.iter().for_each(|query| encoding.append_observation(&query.position, &mut observations));
        let observations = array(py, observations, [batch.len(), PLANES, encoding.squares()])?;
        let outputs = self.function.bind(py).call1((observations,))?;
        let (values, logits): (PyReadonlyArray1<'_, f32>, PyReadonlyArray2<'_, f32>) = outputs.extract()?;
        let (values, logits) = (values.as_array(), logits.as_array());
        for ((query, &value), row) in batch.into_iter().zip(values).zip(logits.rows()) {
            let (moves, actions) = encoding.legal(&self.rules, &query.position)?;
            let action = |played: &Move| &actions[moves.partition_point(|other| other < played)];
            let logit =
                |&action: &u16| row.get(usize::from(action)).map_or(f32::NAN, |it| it.clamp(-LOGIT_LIMIT, LOGIT_LIMIT));
            let own: Vec<f32> = query.moves.iter().map(action).map(logit).collect();
            if !value.is_finite() || own.iter().any(|logit| logit.is_nan()) {
                return Err(bad_value("the model gave a value that is not finite, or NaN for a legal move's logit"));
            }
            let _ = query.reply.send((value, own));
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
        let (value, logits) = answer.recv().unwrap_or_else(|_| (0.0, vec![0.0; request.logits.len()]));
        request.logits.copy_from_slice(&logits);
        Evaluation { value, draw: 0.0 }
    }
}

/// An entrant or a player that keeps the batcher's count of the games that are thinking.
struct Counted<T> {
    inner: T,
    batcher: Arc<Batcher>,
}

impl Entrant for Counted<EngineEntrant<Batching>> {
    fn name(&self) -> String {
        self.inner.name()
    }

    fn identity(&self) -> String {
        self.inner.identity()
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault> {
        Ok(Box::new(Counted { inner: self.inner.spawn()?, batcher: self.batcher.clone() }))
    }
}

impl Player for Counted<Box<dyn Player>> {
    fn new_game(&mut self, seed: u64) -> Result<(), Fault> {
        self.inner.new_game(seed)
    }

    fn choose(&mut self, game: &Game) -> Result<Move, Fault> {
        self.choose_unless(game, &|| false)
    }

    fn choose_unless(&mut self, game: &Game, is_cancelled: &dyn Fn() -> bool) -> Result<Move, Fault> {
        self.batcher.update(|queue| queue.thinking += 1);
        let chosen = self.inner.choose_unless(game, is_cancelled);
        self.batcher.update(|queue| queue.thinking -= 1);
        chosen
    }
}
