use std::sync::Arc;

use damzero::shared::TreeRequest;
use damzero::{Player, common_rules};
use damzero_env::{Encoding, Game, Position, Side, SquareSet};
use damzero_models::{Architecture, Network, NetworkKind, Origin, SearchDefaults, Weights};
use damzero_play::BotPlayer;
use damzero_search::{Evaluation, Request};
use numpy::{PyArrayMethods, PyReadonlyArray3};
use pyo3::prelude::*;

use crate::arrays::array;
use crate::board::Board;
use crate::caller::{Caller, run_long};
use crate::error::{bad_value, raised};
use crate::model::Model;
use crate::replay::Replay;
use crate::rules::{Rules, Variant, check_same_moves};
use crate::search::{Found, limits, search};
use crate::self_play;

#[pyclass(frozen, module = "damzero._native")]
pub(crate) struct Bot {
    player: Player,
    pub(crate) rules: damzero_env::Rules,
    loaded: BotPlayer,
    /// A model in Python is loaded for each call instead.
    network: Option<Network>,
    pub(crate) function: Option<Function>,
}

/// What an agent has in place of a network.
pub(crate) struct Function {
    object: Arc<Py<PyAny>>,
    pub(crate) batch_size: usize,
    /// Only the user can tell whether a function is the one that played before.
    is_anonymous: bool,
}

impl Bot {
    fn load(player: Player, variant: Option<Variant>) -> damzero::Result<Self> {
        let rules = variant.map_or_else(|| common_rules(None, [&player]), |variant| Ok(variant.0))?;
        let loaded = player.bot(&rules)?;
        let network = (!loaded.bot.architecture().is_python()).then(|| loaded.bot.network());
        Ok(Self { network, player, rules, loaded, function: None })
    }

    /// `batch_size` replaces a function's own.
    fn network(&self, batch_size: Option<usize>) -> Network {
        let Some(Function { object, batch_size: own, .. }) = &self.function else {
            return self.network.clone().unwrap_or_else(|| self.loaded.bot.network());
        };
        Network::batched(Arc::new(Model::new(object.clone(), &self.rules, batch_size.unwrap_or(*own))))
    }

    fn game_of(&self, board: &Bound<'_, Board>) -> PyResult<Game> {
        let game = board.try_borrow()?.0.clone();
        check_same_moves("the player is for", &self.rules, game.rules()).map(|()| game)
    }

    /// As one player, even if a whole run named it.
    pub(crate) fn player(&self) -> PyResult<Player> {
        if !self.player.is_whole_run() {
            let mut player = self.player.clone();
            player.function = self.function.as_ref().map(|function| (self.network(None), function.is_anonymous));
            return Ok(player);
        }
        let bot = self.loaded.bot.clone();
        let (run, options) = self.player.name().split_at(self.player.bare_name().len());
        let name = format!("{run}@{}{options}", bot.origin().generation);
        Player::of_bot(bot, &name, self.options().into_iter().map(|(key, value)| (key, value.into())).collect())
            .map_err(raised)
    }

    /// The chances and the logits for each observation.
    fn evaluate_all(&self, observations: &[f32], caller: &Caller) -> PyResult<(Vec<f32>, Vec<f32>)> {
        let (encoding, mut rows) = (Encoding::new(&self.rules), Vec::new());
        for (index, observation) in observations.chunks_exact(encoding.observation_len()).enumerate() {
            let impossible = |problem| bad_value(format!("observation {index} is no position: {problem}"));
            let position = position_of(&self.rules, observation).map_err(impossible)?;
            let (moves, actions) = encoding.legal(&self.rules, &position).map_err(bad_value)?;
            rows.push((position, vec![0.0; moves.len()], moves, actions));
        }
        let requests = rows.iter_mut().map(|(position, logits, moves, _)| Request { position, moves, logits });
        let (mut requests, mut network) = (requests.collect::<Vec<_>>(), self.network(None));
        let batches = requests.chunks_mut(1024).take_while(|_| !caller.is_stopped());
        let forecasts: Vec<_> = batches.flat_map(|batch| network.evaluate_batch(batch)).collect();
        let mut all = vec![f32::NEG_INFINITY; rows.len() * encoding.action_count()];
        for (row, (_, logits, _, actions)) in all.chunks_mut(encoding.action_count()).zip(rows) {
            actions.into_iter().zip(logits).for_each(|(action, logit)| row[usize::from(action)] = logit);
        }
        Ok((forecasts.into_iter().flat_map(Evaluation::chances).collect(), all))
    }
}

/// The position that an observation shows, with White as the side to move.
fn position_of(rules: &damzero_env::Rules, observation: &[f32]) -> Result<Position, String> {
    if let Some(other) = observation.iter().find(|&&entry| entry != 0.0 && entry != 1.0) {
        return Err(format!("it holds {other}, where only 0 and 1 can be"));
    }
    let board = rules.board();
    let [men, kings, enemy_men, enemy_kings]: [SquareSet; Encoding::PLANES] = std::array::from_fn(|plane| {
        let entries = board.squares().zip(&observation[plane * board.square_count()..]);
        entries.filter(|entry| *entry.1 == 1.0).map(|entry| entry.0).collect()
    });
    if !(men & kings | enemy_men & enemy_kings).is_empty() {
        return Err("it has a man and a king on one square".into());
    }
    rules.position(Side::White, men | kings, enemy_men | enemy_kings, kings | enemy_kings).map_err(|e| e.to_string())
}

#[pymethods]
impl Bot {
    #[new]
    fn new(py: Python<'_>, name: &str, variant: Option<Variant>) -> PyResult<Self> {
        py.detach(|| Self::load(Player::parse(name)?, variant)).map_err(raised)
    }

    #[getter]
    fn rules(&self) -> Rules {
        Rules(self.rules.clone())
    }

    /// The bot whose file and options these are.
    #[staticmethod]
    fn restore(
        py: Python<'_>,
        name: &str,
        variant: Variant,
        file: &[u8],
        options: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let bot =
            damzero_models::Bot::from_bytes(file).map_err(|error| bad_value(format!("the bot {name} {error}")))?;
        py.detach(|| Self::load(Player::of_bot(bot, name, options)?, Some(variant))).map_err(raised)
    }

    /// An agent, as a bot without weights whose kind of network is its `identity`.
    #[staticmethod]
    fn of_function(
        py: Python<'_>,
        name: &str,
        variant: Variant,
        function: (Py<PyAny>, usize, bool),
        identity: String,
        options: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let network = Architecture::of_kind(NetworkKind::Python(identity));
        let search = SearchDefaults::default();
        let bot = damzero_models::Bot::new(&variant.0, &network, &Weights::new(), search, Origin::default());
        let (object, batch_size, is_anonymous) = function;
        let function = Some(Function { object: Arc::new(object), batch_size, is_anonymous });
        Ok(Self { function, ..Self::restore(py, name, variant, &bot.map_err(bad_value)?.to_bytes(), options)? })
    }

    fn options(&self) -> Vec<(String, &str)> {
        self.player.options().collect()
    }

    #[getter]
    fn id(&self) -> &str {
        self.loaded.bot.id()
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.loaded.bot.to_bytes()
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        observations: PyReadonlyArray3<'_, f32>,
    ) -> PyResult<[Bound<'py, PyAny>; 2]> {
        let observations = observations.to_vec()?;
        let (chances, logits) = run_long(py, |caller| self.evaluate_all(&observations, caller))?;
        let (count, actions) = (chances.len() / 3, Encoding::new(&self.rules).action_count());
        Ok([array(py, chances, [count, 3])?, array(py, logits, [count, actions])?])
    }

    fn search(
        &self,
        board: &Bound<'_, Board>,
        simulations: Option<u64>,
        time: Option<f64>,
        seed: u64,
    ) -> PyResult<Found> {
        let game = self.game_of(board)?;
        let limits = limits(simulations, time)?.unwrap_or_else(|| self.loaded.limits(None));
        run_long(board.py(), |caller| {
            let mut engine = self.loaded.engine_over(self.network(None));
            engine.new_game(seed);
            Ok(search(engine, &game, limits, caller))
        })
    }

    fn self_play(&self, py: Python<'_>, terms: self_play::Terms) -> PyResult<Replay> {
        run_long(py, |caller| self_play::play(&self.rules, &self.network(Some(terms.batch_size)), terms, caller))
    }

    /// As JSON, and as SVG.
    fn tree(
        &self,
        board: &Bound<'_, Board>,
        simulations: Option<u64>,
        is_self_play: bool,
        depth: usize,
        seed: u64,
    ) -> PyResult<(String, String)> {
        let game = self.game_of(board)?;
        let mut player = self.loaded.clone();
        player.own_limits = limits(simulations, None)?.or(player.own_limits);
        let request = TreeRequest { is_self_play, limits: None, depth, seed };
        run_long(board.py(), |caller| {
            let tree = request.search(&player, &game, &|| !caller.is_stopped()).map_err(raised)?;
            Ok((tree.json().to_string(), tree.svg()))
        })
    }
}
