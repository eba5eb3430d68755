//! The forms of the crate's functions that give a [`ModelError`](crate::ModelError) as text.

use damzero_env::{Board, Rules};

#[cfg(feature = "burn")]
use crate::Learner;
use crate::{Architecture, Bot, Device, Network, Origin, SearchDefaults, Weights};

impl Architecture {
    /// [`validate`](Self::validate), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn check(&self) -> Result<(), String> {
        self.validate().map_err(|error| error.to_string())
    }
}

impl SearchDefaults {
    /// [`validate`](Self::validate), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn check(&self) -> Result<(), String> {
        self.validate().map_err(|error| error.to_string())
    }
}

impl Bot {
    /// [`try_encode`](Self::try_encode), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn encode(
        rules: &Rules,
        architecture: &Architecture,
        weights: &Weights,
        search: SearchDefaults,
        origin: Origin,
    ) -> Result<Vec<u8>, String> {
        Self::try_encode(rules, architecture, weights, search, origin).map_err(|error| error.to_string())
    }

    /// [`try_network_on`](Self::try_network_on), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn network_on(&self, device: &Device) -> Result<Network, String> {
        self.try_network_on(device).map_err(|error| error.to_string())
    }
}

impl Network {
    /// [`try_new`](Self::try_new), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn new(board: Board, architecture: &Architecture, weights: &Weights) -> Result<Self, String> {
        Self::try_new(board, architecture, weights).map_err(|error| error.to_string())
    }
}

impl Device {
    /// [`try_open`](Self::try_open), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn open(name: &str) -> Result<Self, String> {
        Self::try_open(name).map_err(|error| error.to_string())
    }

    /// [`validate`](Self::validate), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn check(&self, architecture: &Architecture) -> Result<(), String> {
        self.validate(architecture).map_err(|error| error.to_string())
    }
}

#[cfg(feature = "burn")]
impl Learner {
    /// [`try_new`](Self::try_new), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn new(rules: &Rules, architecture: &Architecture, weights: Weights) -> Result<Self, String> {
        Self::try_new(rules, architecture, weights).map_err(|error| error.to_string())
    }

    /// [`try_resume`](Self::try_resume), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn resume(rules: &Rules, architecture: &Architecture, state: &Weights, steps: u64) -> Result<Self, String> {
        Self::try_resume(rules, architecture, state, steps).map_err(|error| error.to_string())
    }

    /// [`try_on`](Self::try_on), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn on(self, device: &Device) -> Result<Self, String> {
        self.try_on(device).map_err(|error| error.to_string())
    }

    /// [`validate`](Self::validate), with its error as text.
    ///
    /// # Errors
    /// Where that fails.
    pub fn check(&self) -> Result<(), String> {
        self.validate().map_err(|error| error.to_string())
    }
}
