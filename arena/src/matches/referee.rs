use std::time::Instant;

use damzero_env::{Game, seeded};
use rand::Rng;

use super::semaphore::Semaphore;
use crate::{Fault, Forfeit, Match, PlayedGame, Player, Thought};

/// Plays game `number` of a match to its end, unless `is_cancelled` turns true. A player that keeps a core busy needs
/// a permit from `cores` to think.
pub(super) fn referee(
    players: &mut [Box<dyn Player>; 2],
    opening: Game,
    (terms, number): (&Match<'_>, u64),
    cores: Option<&Semaphore>,
    is_cancelled: impl Fn() -> bool,
) -> Option<PlayedGame> {
    let mut played = PlayedGame::begin(opening, number);
    let forfeit = |entrant, reason| Forfeit { game: number, entrant, reason };
    let cores = terms.entrants.map(|entrant| cores.filter(|_| *entrant.games_at_once().start() == 1));
    played.forfeit = (0..2).find_map(|entrant| {
        let seed = seeded(&[terms.seed, number, entrant as u64]).next_u64();
        let started = players[entrant].new_game(seed, &is_cancelled);
        started.err().map(|reason| forfeit(entrant, reason))
    });
    while !played.is_over() && !is_cancelled() {
        let entrant = usize::from(played.game.position().turn() != played.first_side);
        let turn = played.take_turn(entrant, &mut *players[entrant], cores[entrant], &is_cancelled);
        if turn.is_err()
            && let Some(ruling) = players[entrant].ruling()
        {
            played.ruling = Some(ruling);
            break;
        }
        played.forfeit = turn.err().map(|reason| forfeit(entrant, reason));
        played.ruling = terms.adjudication.filter(|_| !played.is_over()).and_then(|judge| judge.rule(&played));
    }
    players.iter_mut().for_each(|player| player.end_game(&played.game));
    // The signal that cancels a match may also be what made a player fail.
    (!is_cancelled()).then_some(played)
}

impl PlayedGame {
    fn take_turn(
        &mut self,
        entrant: usize,
        player: &mut dyn Player,
        cores: Option<&Semaphore>,
        stop: &dyn Fn() -> bool,
    ) -> Result<(), Fault> {
        let game = &mut self.game;
        let before = player.work();
        let started = Instant::now();
        let _permit = cores.map(Semaphore::acquire);
        let chosen = player.choose(game, stop);
        let time = started.elapsed();
        let work = player.work().saturating_sub(before);
        let moves = game.legal_moves();
        self.work[entrant] = self.work[entrant].saturating_add(work);
        let chosen = chosen?;
        if !moves.contains(&chosen) {
            let text = game.rules().canonical_move(chosen);
            let fen = game.rules().fen(game.position());
            return Err(Fault::new(format!("it played the illegal move {text} in {fen}")));
        }
        if moves.len() > 1 {
            let score = player.score().map(|score| (100.0 * score).round() as i32);
            self.thoughts.push(Thought { ply: game.moves().len(), time, work, score });
        }
        game.play(chosen);
        Ok(())
    }
}
