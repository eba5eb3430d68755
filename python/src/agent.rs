//! A Python function as the evaluator of our search.

use std::sync::Arc;

use damzero_arena::{EngineEntrant, Entrant};
use damzero_env::Rules;
use damzero_models::{Network, SearchDefaults};
use damzero_search::{Engine, EngineSettings, Limits};
use pyo3::prelude::*;

use crate::board::Board;
use crate::caller::run_long;
use crate::model::Model;
use crate::replay::Replay;
use crate::rules::Variant;
use crate::search::{Found, check_same_game, limits, search};
use crate::self_play;

#[pyclass(frozen, module = "damzero._native")]
pub(crate) struct Agent {
    model: Arc<Py<PyAny>>,
    pub(crate) rules: Rules,
    own_limits: Option<Limits>,
    pub(crate) batch_size: usize,
    name: Option<String>,
    /// Only the user can tell whether a function is the one that played before.
    pub(crate) id: Option<String>,
}

impl Agent {
    fn network(&self, batch_size: usize) -> Network {
        Network::batched(Arc::new(Model::new(self.model.clone(), &self.rules, batch_size)))
    }

    fn limits(&self, flags: Option<Limits>) -> Limits {
        self.own_limits.or(flags).unwrap_or(Limits::simulations(SearchDefaults::default().simulations))
    }

    /// `label` stands in for a name or an id that it lacks.
    pub(crate) fn entrant(&self, rules: &Rules, flags: Option<Limits>, label: &str) -> PyResult<Box<dyn Entrant>> {
        check_same_game(&self.rules, rules)?;
        let name = self.name.as_deref().unwrap_or(label);
        let identity = self.id.as_ref().map_or_else(|| label.to_owned(), |id| format!("agent {id:?}"));
        let network = self.network(self.batch_size);
        let entrant = EngineEntrant::new(name, identity, network, EngineSettings::default(), self.limits(flags));
        Ok(Box::new(entrant.with_build(damzero::VERSION).anonymous(self.id.is_none())))
    }
}

#[pymethods]
impl Agent {
    #[new]
    fn new(
        model: Py<PyAny>,
        variant: Variant,
        simulations: Option<u64>,
        batch_size: usize,
        name: Option<String>,
        id: Option<String>,
    ) -> Self {
        let own_limits = simulations.map(Limits::simulations);
        Self { model: Arc::new(model), rules: variant.0, own_limits, batch_size, name, id }
    }

    fn search(&self, board: &Bound<'_, Board>, simulations: Option<u64>, time: Option<f64>) -> PyResult<Found> {
        let game = board.try_borrow()?.0.clone();
        check_same_game(&self.rules, game.rules())?;
        let limits = limits(simulations, time)?.unwrap_or_else(|| self.limits(None));
        run_long(board.py(), |caller| {
            Ok(search(Engine::new(self.network(1), EngineSettings::default()), &game, limits, caller))
        })
    }

    fn self_play(&self, py: Python<'_>, terms: self_play::Terms) -> PyResult<Replay> {
        run_long(py, |caller| self_play::play(&self.rules, &self.network(terms.batch_size), terms, caller))
    }
}
