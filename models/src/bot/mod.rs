//! A trained bot, and its file.

#[cfg(feature = "builtin")]
mod builtin;
#[cfg(feature = "onnx")]
mod onnx;
mod skill;

use std::path::Path;
use std::sync::Arc;

use damzero_env::Rules;
use damzero_env::input::check_range;
use damzero_search::{Calibration, Engine, EngineSettings, Level, Limits, TreeSettings};
use serde::{Deserialize, Serialize};

use self::skill::Skill;
use crate::archive::{self, ArchiveError, Format};
use crate::features::ENCODING_VERSION;
use crate::weights::Checked;
use crate::{Architecture, ModelError, Network, Weights};

const FORMAT: Format = Format { name: "bot", version: 6, half_precision: true };

/// How a bot searches unless it is told otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SearchDefaults {
    /// Simulations for each move.
    pub simulations: u64,
    /// The constants of MCTS.
    pub tree: TreeSettings,
}

impl Default for SearchDefaults {
    fn default() -> Self {
        Self { simulations: 800, tree: TreeSettings::default() }
    }
}

impl SearchDefaults {
    /// What these meant up to version 3 of the bot file, when play took only a share of two settings.
    #[must_use]
    pub fn upgraded(mut self) -> Self {
        self.tree.minimax *= 0.72;
        self.tree.exploration_growth *= 0.66;
        self
    }

    /// Checks every range.
    ///
    /// # Errors
    /// With the key, its value and its range.
    pub fn validate(&self) -> Result<(), ModelError> {
        check_range("simulations", self.simulations, 0..=1_000_000_000).map_err(ModelError::Setting)?;
        self.tree.validate().map_err(|problem| ModelError::Setting(format!("tree.{problem}")))
    }
}

/// The training that made a bot. It holds no time, budget, thread count, host or path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The run's seed.
    pub seed: u64,
    /// The generation of these weights.
    pub generation: u32,
    /// Self-play games up to then.
    pub games: u64,
    /// The settings that shaped the weights.
    pub config: serde_json::Value,
    /// The [`id`](Bot::id) of the bot that training started from, if any.
    pub parent: Option<String>,
    /// All training in this game, the parent's included.
    pub experience: Experience,
}

/// An amount of training. A run that starts from a bot takes up its schedules from here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Experience {
    /// Generations.
    pub generations: u32,
    /// Self-play positions.
    pub positions: u64,
    /// Optimiser steps.
    pub steps: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Header {
    rules: Rules,
    network: Architecture,
    feature_encoding: u32,
    search: SearchDefaults,
    origin: Origin,
    #[serde(default, rename = "manner")]
    skill: Skill,
}

/// A network with all that it needs to play.
#[derive(Clone, Debug)]
pub struct Bot {
    header: Header,
    weights: Weights,
    /// As it was read, so that a file of an older version keeps its id when it is copied.
    file: Arc<[u8]>,
    id: String,
}

impl Bot {
    /// The bot that a file with these contents holds, so its weights are rounded to half precision.
    ///
    /// # Errors
    /// If the weights do not fit the architecture or are not finite, or a setting is out of range.
    pub fn new(
        rules: &Rules,
        architecture: &Architecture,
        weights: &Weights,
        search: SearchDefaults,
        origin: Origin,
    ) -> Result<Self, ModelError> {
        architecture.check_weights(rules.board(), weights)?;
        let network = architecture.clone();
        let skill = Skill::default();
        let header =
            Header { rules: rules.clone(), network, feature_encoding: ENCODING_VERSION, search, origin, skill };
        let file = FORMAT.encode(&header, weights);
        Self::from_bytes(&file).map_err(|error| ModelError::Unavailable(format!("the new bot {error}")))
    }

    /// Reads a bot file that is already in memory.
    ///
    /// # Errors
    /// If it is not a bot, is damaged, comes from a later release, or has a network that needs the `burn` feature.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ArchiveError> {
        let (mut header, weights, version) = FORMAT.decode::<Header>(bytes)?;
        if version < 4 {
            header.search = header.search.upgraded();
        }
        // Up to version 5, a variety of 0 was also stored if none was chosen.
        header.skill.variety.take_if(|variety| version < 6 && *variety == 0.0);
        if header.feature_encoding != ENCODING_VERSION {
            let found = header.feature_encoding;
            return Err(ArchiveError::Invalid(format!("its feature encoding {found} is unknown: upgrade damzero")));
        }
        let checked = header.network.check_weights(header.rules.board(), &weights).and(header.search.validate());
        checked
            .and(header.skill.settings(header.rules.board()))
            .map_err(|error| ArchiveError::Invalid(error.to_string()))?;
        Ok(Self { header, weights, file: bytes.into(), id: archive::digest(&[bytes]) })
    }

    /// The same network under other draw counts, or with other defaults for its play. Of `settings` it keeps the
    /// constants of MCTS, the level and the variety.
    ///
    /// # Errors
    /// If one of them is out of range.
    pub fn changed(
        &self,
        rules: &Rules,
        (simulations, settings): (u64, EngineSettings),
        calibration: Option<Calibration>,
    ) -> Result<Self, ArchiveError> {
        let search = SearchDefaults { simulations, tree: settings.tree };
        let skill = Skill::new(settings, calibration);
        let header = Header { rules: rules.clone(), search, skill, ..self.header.clone() };
        Self::from_bytes(&FORMAT.encode(&header, &self.weights))
    }

    /// Reads a bot file.
    ///
    /// # Errors
    /// As [`from_bytes`](Self::from_bytes), or if the file cannot be read.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ArchiveError> {
        Self::from_bytes(&archive::read(path.as_ref())?)
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.file.to_vec()
    }

    /// The SHA-256 of its file, as `sha256sum` prints it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The rules that it was trained on.
    pub fn rules(&self) -> &Rules {
        &self.header.rules
    }

    /// The shape of its network.
    pub fn architecture(&self) -> &Architecture {
        &self.header.network
    }

    /// Its network's weights.
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// The training that made it.
    pub fn origin(&self) -> &Origin {
        &self.header.origin
    }

    /// Its default limits.
    pub fn limits(&self) -> Limits {
        Limits::simulations(self.header.search.simulations)
    }

    /// Its default engine settings, with the level and variety that it was exported with.
    pub fn settings(&self) -> EngineSettings {
        let mut settings = self.header.skill.settings(self.rules().board()).unwrap_or_default();
        settings.tree = self.header.search.tree;
        settings
    }

    /// The ratings that it can play at, if they were measured.
    pub fn calibration(&self) -> Option<&Calibration> {
        self.header.skill.calibration.as_ref()
    }

    /// Its level with this number. The levels are even steps, as far as its [`calibration`](Self::calibration) tells.
    ///
    /// # Errors
    /// If the number is not from 1 to 10.
    pub fn level(&self, number: i64) -> Result<Level, ModelError> {
        self.header.skill.level(number, self.rules().board())
    }

    /// The level at which it has this rating, where `alphabeta:4` is 0.
    ///
    /// # Errors
    /// If it has no [`calibration`](Self::calibration), or the rating is outside it.
    pub fn level_at(&self, elo: i32) -> Result<Level, ModelError> {
        self.header.skill.level_at(elo)
    }

    /// Its network, ready to evaluate on the CPU. Clones of the result share their weights. A model in Python that cannot
    /// be loaded gives a network that has [failed](damzero_search::Evaluator::failure).
    pub fn network(&self) -> Network {
        #[cfg(feature = "burn")]
        if self.architecture().is_python() {
            return self
                .network_on(&crate::Device::default())
                .unwrap_or_else(|error| Network::batched(Arc::new(error)));
        }
        Network::of(self.model())
    }

    /// Its network on `device`, unless the integer kernel runs it.
    ///
    /// # Errors
    /// If the device has failed, or its model in Python cannot be loaded.
    #[cfg(feature = "burn")]
    pub fn network_on(&self, device: &crate::Device) -> Result<Network, ModelError> {
        let settings = (&self.origin().config, self.origin().seed);
        match crate::python::open(&self.architecture().kind, self.rules(), settings, &self.weights)? {
            Some(model) => Ok(Network::batched(model)),
            None => Network::on(self.model(), device),
        }
    }

    /// An engine with its network and default settings.
    pub fn engine(&self) -> Engine<Network> {
        Engine::new(self.network(), self.settings())
    }

    pub(crate) fn model(&self) -> Checked<'_> {
        Checked { board: self.rules().board(), architecture: self.architecture(), weights: &self.weights }
    }
}
