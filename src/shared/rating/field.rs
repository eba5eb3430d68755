//! Who is rated: the anchor, then each player, with a whole run replaced by some of its checkpoints.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use crate::{Error, Player, Result};
use damzero_arena::{Entrant, MAX_POOL};
use damzero_env::Rules;
use damzero_search::Limits;
use damzero_train::{RatingConfig, Run};

/// The most checkpoints at round numbers that stand for a run.
const SPREAD: usize = 10;

pub(super) struct Member {
    pub(super) name: String,
    /// Its run and generation.
    pub(super) checkpoint: Option<(Run, u32)>,
    pub(super) entrant: Box<dyn Entrant>,
}

/// A run that was named as a whole.
pub(super) struct WholeRun {
    pub(super) run: Run,
    /// Its checkpoints' places among the members, with their generations.
    pub(super) checkpoints: Vec<(usize, u32)>,
}

#[derive(Default)]
pub(super) struct Field {
    pub(super) members: Vec<Member>,
    pub(super) runs: Vec<WholeRun>,
    /// Earlier checkpoints of the least trained member, which tie the field to a distant anchor.
    pub(super) rungs: Vec<Box<dyn Entrant>>,
    /// The members' places, by their run's real path or else their name, and their identity.
    places: HashMap<(PathBuf, String), usize>,
}

impl Field {
    /// The first of the `players` is the anchor.
    pub(super) fn gather(
        players: &[Player],
        rules: &Rules,
        flags: Option<Limits>,
        all: bool,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Self> {
        let as_in_training = Limits::simulations(RatingConfig::default().simulations.into());
        let enter = |player: &Player| player.entrant(rules, flags.or(player.is_bot().then_some(as_in_training)));
        // The anchor is one player, even if it names a run.
        let expand = |(player, place)| (player, generations(player, all).filter(|_| place > 0));
        let players: Vec<(&Player, Option<Vec<u32>>)> = players.iter().zip(0..).map(expand).collect();
        let expanded = players.iter().filter_map(|(player, chosen)| Some((player.name(), chosen.as_ref()?.len())));
        check_pool_size(expanded.collect::<HashMap<_, _>>().values().sum::<usize>().max(1) + 1)?;
        // No run is written to until every player is known to fit.
        let mut wanted = BTreeMap::<&Path, (&Run, Vec<u32>)>::new();
        for (player, chosen) in &players {
            enter(player)?.start()?;
            if let Some((run, generation)) = checkpoint(player) {
                let of_run = &mut wanted.entry(run.path()).or_insert((run, Vec::new())).1;
                of_run.extend(chosen.as_deref().unwrap_or(&[generation]));
            }
        }
        wanted.values().for_each(|(run, generations)| spare(run, generations, warn));
        let mut field = Self::default();
        let earliest = players.iter().filter_map(|(player, chosen)| {
            let (run, generation) = checkpoint(player)?;
            Some((player, run, chosen.iter().flatten().copied().fold(generation, u32::min)))
        });
        if let Some((player, run, generation)) = earliest.min_by_key(|(.., generation)| *generation) {
            field
                .rungs
                .extend(run.rungs_below(generation).into_iter().flat_map(|rung| enter(&player.at_generation(rung)?)));
        }
        for (player, chosen) in players {
            let Some((run, generations)) = player.run().zip(chosen) else {
                field.add(player, enter(player)?);
                continue;
            };
            let mut checkpoints = Vec::new();
            for generation in generations {
                match player.at_generation(generation) {
                    Ok(player) => checkpoints.push((field.add(&player, enter(&player)?), generation)),
                    // A live trainer deleted this checkpoint before it could be spared, so it is left out.
                    Err(_) if !run.generations().contains(&generation) => {}
                    Err(error) => return Err(error),
                }
            }
            if !checkpoints.is_empty() && field.runs.iter().all(|known| known.checkpoints != checkpoints) {
                field.runs.push(WholeRun { run: run.clone(), checkpoints });
            }
        }
        Ok(field)
    }

    /// Its place. A player that comes again is the same member.
    fn add(&mut self, player: &Player, entrant: Box<dyn Entrant>) -> usize {
        let home = player.run().and_then(|run| run.path().canonicalize().ok());
        let key = (home.unwrap_or_else(|| player.name().into()), entrant.identity());
        *self.places.entry(key).or_insert_with(|| {
            let checkpoint = checkpoint(player).map(|(run, generation)| (run.clone(), generation));
            self.members.push(Member { name: player.name().into(), checkpoint, entrant });
            self.members.len() - 1
        })
    }
}

fn checkpoint(player: &Player) -> Option<(&Run, u32)> {
    Some((player.run()?, player.stored_bot()?.origin().generation))
}

/// The checkpoints that stand for a player, if it is a whole run.
fn generations(player: &Player, all: bool) -> Option<Vec<u32>> {
    let run = player.run().filter(|_| player.is_whole_run())?;
    let mut generations = if all { run.generations() } else { spread(&run.generations()) };
    // The best so far defends its title. A damaged record of it is about to be replaced.
    generations.extend(run.best().ok().flatten().filter(|best| !generations.contains(best)));
    generations.sort_unstable();
    Some(generations)
}

/// Keeps a trainer from deleting these checkpoints.
fn spare(run: &Run, generations: &[u32], warn: &mut dyn FnMut(&str)) {
    if let Err(damage) = run.best() {
        warn(&format!("{damage}. Moving it to damaged/, and starting a new record of rated checkpoints"));
    }
    // Nothing is deleted from a run that cannot be written to.
    let _ = run.mark_rated(generations, None);
}

/// The newest, and those at multiples of a round number. As a run grows these mostly stay, and so do their games.
fn spread(kept: &[u32]) -> Vec<u32> {
    let Some((&newest, earlier)) = kept.split_last() else { return Vec::new() };
    let multiples = |spacing: u64| earlier.iter().copied().filter(move |&it| u64::from(it).is_multiple_of(spacing));
    let mut spacings = (0..10).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    let spacing = spacings.find(|&spacing| multiples(spacing).count() <= SPREAD).unwrap_or(u64::MAX);
    multiples(spacing).chain([newest]).collect()
}

/// Refuses too few or too many players. The anchor is one of them.
pub fn check_pool_size(players: usize) -> Result<()> {
    if (2..=MAX_POOL).contains(&players) {
        return Ok(());
    }
    let most = MAX_POOL - 1;
    let found = players.saturating_sub(1);
    Err(Error::BadInput(format!("that makes {found} players besides the anchor: name 1 to {most}")))
}

#[cfg(test)]
mod tests {
    use super::spread;

    #[test]
    fn a_run_is_spread_over_round_numbers_and_its_newest() {
        assert_eq!(spread(&[1, 2, 3]), [1, 2, 3]);
        assert_eq!(spread(&(1..=29).collect::<Vec<_>>()), [5, 10, 15, 20, 25, 29]);
        let thinned: Vec<u32> = (5..=150).step_by(5).chain(151..=157).collect();
        assert_eq!(spread(&thinned), [20, 40, 60, 80, 100, 120, 140, 157]);
    }
}
