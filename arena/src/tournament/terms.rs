//! The terms of a tournament.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use crate::{Entrant, Openings};

/// The terms on which a list of entrants is rated, on the current rayon pool.
///
/// A first round pairs entrants near and far in the list, so list checkpoints in the order of training. A second pairs
/// those that turned out close in strength. By default that makes at most four pairings for each entrant.
/// Entrants with the same identity are one player.
#[derive(Clone, Copy)]
#[must_use]
pub struct Tournament<'a> {
    pub(super) entrants: &'a [&'a dyn Entrant],
    pub(super) openings: &'a Openings,
    pub(super) pairs: u64,
    pub(super) seed: u64,
    pub(super) anchor: usize,
    pub(super) neighbours: usize,
    pub(super) store: Option<&'a Path>,
    pub(super) other_stores: &'a [PathBuf],
    pub(super) stop: Option<&'a AtomicBool>,
}

impl<'a> Tournament<'a> {
    /// A tournament of 40 games a pairing, with seed 0 and the first entrant as the anchor.
    pub fn new(entrants: &'a [&'a dyn Entrant], openings: &'a Openings) -> Self {
        Self {
            entrants,
            openings,
            pairs: 20,
            seed: 0,
            anchor: 0,
            neighbours: 1,
            store: None,
            other_stores: &[],
            stop: None,
        }
    }

    /// Sets the games of each pairing, rounded up to at least one whole pair.
    pub fn games(self, games: u64) -> Self {
        Self { pairs: games.div_ceil(2).max(1), ..self }
    }

    /// Sets the seed, from which each pairing gets openings of its own.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the entrant, counted from 0, that is rated 0.
    pub fn anchor(self, anchor: usize) -> Self {
        Self { anchor, ..self }
    }

    /// Lets each entrant meet this many of those listed before it, instead of one. With enough, all meet all.
    pub fn neighbours(self, neighbours: usize) -> Self {
        Self { neighbours: neighbours.max(1), ..self }
    }

    /// Keeps results in this file, which several processes may share. All its games among these entrants, with these
    /// openings and this seed, count, and only the missing ones are played. A kill loses a second or so of results.
    pub fn store(self, path: &'a Path) -> Self {
        Self { store: Some(path), ..self }
    }

    /// Also counts the games in these stores, without writing to them.
    pub fn also_read(self, paths: &'a [PathBuf]) -> Self {
        Self { other_stores: paths, ..self }
    }

    /// Ends the tournament within a move once `flag` is set.
    pub fn stop_on(self, flag: &'a AtomicBool) -> Self {
        Self { stop: Some(flag), ..self }
    }
}
